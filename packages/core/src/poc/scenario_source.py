"""Scenario sources."""

from poc.facades import from_sales
from poc.scenarios.sources import ScenarioSource, SourceSpec, get_scenario_source, set_scenario_source

__all__ = ["ScenarioSource", "SourceSpec", "get_scenario_source", "set_scenario_source"]

__getattr__ = from_sales(__name__, "JsonScenarioSource")
