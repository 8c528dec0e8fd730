"""Conformance checks for engines, simulators, sources, providers and packs. `poc check` runs them."""

from poc.conformance.checks import Finding
from poc.conformance.run import check, suite

__all__ = ["Finding", "check", "suite"]
