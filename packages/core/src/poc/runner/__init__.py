"""Plays arms on scenarios, stores each result, and resumes where an earlier run stopped."""

from poc.runner.compare import compare
from poc.runner.load import load_report
from poc.runner.tournaments import tournament
from poc.runner.two_runs import compare_runs

__all__ = ["compare", "compare_runs", "load_report", "tournament"]
