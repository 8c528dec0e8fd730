"""Models of the theatre, replay and tuning files."""

from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
