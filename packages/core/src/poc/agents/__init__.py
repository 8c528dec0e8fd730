"""Agents that play a seat: engines, policies, the registry, and arms (the contestants of a run)."""
