"""The sales benchmark's Python API."""

from poc.facades import from_sales
from poc.runner.benchmark import Benchmark as Benchmark
from poc.stats.paired import paired_summary as paired_summary

__getattr__ = from_sales(__name__, "load_scenarios")
