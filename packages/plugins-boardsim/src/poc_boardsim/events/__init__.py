"""Event families: their format, the bundled ones, and how a round's event is chosen and drawn."""
