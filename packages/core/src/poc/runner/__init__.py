"""Plays arms on scenarios, stores each result, and resumes where an earlier run stopped."""

from poc.runner.compare import compare
from poc.runner.load import load_report

__all__ = ["compare", "load_report"]
