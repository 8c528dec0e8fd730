"""Turns an export of past conversations into a benchmark pack."""
