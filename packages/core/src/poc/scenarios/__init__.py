"""Where scenarios come from: benchmark packs, files, sources and domains."""

from poc.scenarios.domains import resolve_domain
from poc.scenarios.files import read_scenarios, scenario_id
from poc.scenarios.resolve import Target, resolve_target

__all__ = ["Target", "read_scenarios", "resolve_domain", "resolve_target", "scenario_id"]
