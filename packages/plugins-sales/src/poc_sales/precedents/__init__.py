"""The precedent store: what agents did in which situation, and how it ended."""
