"""Reads an agent's free text by cue classes. `poc_sales.money` reads its figures."""
