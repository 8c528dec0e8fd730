"""The simulator contract and the values of a game: luck, moves, steps, episode state and records."""
