"""The OpenEnv protocol, served for every simulator."""
