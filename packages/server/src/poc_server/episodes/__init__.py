"""Stored episodes, and the service through which every route plays them."""
