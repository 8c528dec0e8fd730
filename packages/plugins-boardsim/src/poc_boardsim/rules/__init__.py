"""The rules of BoardSim. Start with `rounds`."""
