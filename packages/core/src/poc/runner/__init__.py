"""Plays arms on scenarios, stores each result, and resumes where an earlier run stopped."""

from poc.runner.batch import run_plan as run_plan
from poc.runner.comparison import compare
from poc.runner.plan import make_plan as make_plan
from poc.runner.stored_runs import load_report

__all__ = ["compare", "load_report"]
