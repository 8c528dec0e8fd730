"""From an export of past conversations to a benchmark pack."""
