"""Analyses of a game: causal traces, what-if studies and scorecards."""
