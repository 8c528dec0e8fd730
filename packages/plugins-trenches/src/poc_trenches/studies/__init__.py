"""Questions asked of a game: why it went so, how else it could go, and how each entity did."""
