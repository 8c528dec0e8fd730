"""Measures how well the simulated customer and the detectors agree with real conversations."""
