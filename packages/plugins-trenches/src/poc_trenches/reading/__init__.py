"""Reads news headlines."""
