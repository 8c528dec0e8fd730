"""OpenEnv's protocol, spoken for every simulator."""
