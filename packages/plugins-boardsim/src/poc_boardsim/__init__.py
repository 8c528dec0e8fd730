"""The BoardSim simulator for Strategist: win a boardroom."""
