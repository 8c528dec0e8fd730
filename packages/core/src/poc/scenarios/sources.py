"""Scenario sources: stores that supply scenarios when no file or pack is named."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from poc.plugins import manager
from poc.plugins.catalog import Catalog

DEFAULT_SOURCE = "json"


@runtime_checkable
class ScenarioSource(Protocol):
    """A store of recorded opportunities."""

    def load_scenarios(self) -> list[dict[str, Any]]:
        """Every scenario, as new JSON objects and in the same order each time."""
        ...

    def fetch_opp_meta(self, opp_id: str) -> dict[str, Any] | None:
        """The opportunity's id, company, attributes and anchors, never its outcome. None if unknown."""
        ...

    def fetch_messages(self, opp_id: str) -> list[dict[str, Any]]:
        """The recorded conversation. Empty for an unknown id."""
        ...

    def fetch_business_rules(self, company: str) -> str:
        """The company's rules as text for a prompt. Empty if it has none."""
        ...

    def fetch_anchors(self, opp_id: str, opp_meta: dict[str, Any] | None = None) -> dict[str, Any]:
        """The opportunity's reference figures, such as its prices. Empty for an unknown id."""
        ...


@dataclass(frozen=True)
class SourceSpec:
    """A source that `poc run <id>` can name. It is the default while `preferred()` is true."""

    id: str
    factory: Callable[[], ScenarioSource]
    description: str = ""
    preferred: Callable[[], bool] = lambda: False


SOURCES: Catalog[SourceSpec] = Catalog(
    "poc_scenario_sources", "scenario source", key=lambda s: s.id, accepts=lambda x: isinstance(x, SourceSpec)
)


def get_scenario_source() -> ScenarioSource:
    """The source that was set, else one the environment selects, else the bundled JSON."""
    chosen: ScenarioSource | None = manager.current().active.get("source")
    if chosen is not None:
        return chosen
    preferred = [spec for spec in SOURCES.all() if spec.preferred()]
    return (preferred[0] if preferred else SOURCES.get(DEFAULT_SOURCE)).factory()


def set_scenario_source(source: ScenarioSource | None) -> None:
    """Use this source from now on. None restores the default."""
    if source is not None and not callable(getattr(source, "load_scenarios", None)):
        raise TypeError(f"A scenario source needs a load_scenarios() method; {source!r} has none.")
    manager.current().active["source"] = source
