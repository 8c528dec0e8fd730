"""Verifies that an engine, simulator, source, provider or pack keeps its contract. `poc check` runs this."""

from poc.conformance.checks import Finding
from poc.conformance.run import check, suite

__all__ = ["Finding", "check", "suite"]
