"""Reads sales messages: the questions put to a reader, the `words` grammar that answers them, and prices."""
