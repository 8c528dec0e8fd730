"""Checks of a scenario source."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import attrs

from poc.conformance.checks import CheckOptions, Failed, located, require_json
from poc.conformance.cross_process import Origin, compare_processes
from poc.conformance.packs import require_playable
from poc.conformance.values import difference, mutables, plain, shared
from poc.scenarios.resolve import resolve_target
from poc.scenarios.sources import ScenarioSource

_METHODS = ("load_scenarios", "fetch_opp_meta", "fetch_messages", "fetch_business_rules", "fetch_anchors")
_NO_SUCH_ID = "no-such-id-0"


@attrs.define(slots=False)
class SourceCase:
    factory: Callable[[], ScenarioSource]
    settings: CheckOptions
    origin: Origin

    @cached_property
    def source(self) -> ScenarioSource:
        return self.factory()

    def transcripts(self) -> list[dict[str, Any]]:
        return self.source.load_scenarios()


def builds(case: SourceCase) -> None:
    """It can be built, and has the five methods of ScenarioSource."""
    if missing := [name for name in _METHODS if not callable(getattr(case.source, name, None))]:
        raise Failed(f"{type(case.source).__name__} lacks {', '.join(missing)}.")


def loads(case: SourceCase) -> str:
    """load_scenarios() gives a list of JSON objects."""
    rows: object = case.source.load_scenarios()
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) for row in rows):
        raise Failed(f"It returned {rows!r:.80}. Return a list with one dict for each scenario.")
    require_json(rows, "Records hold scenarios as JSON: convert dates, decimals and NaN.")
    return f"{len(rows):,} scenarios"


def scenarios(case: SourceCase) -> None:
    """The simulator can play every scenario."""
    target = resolve_target(case.source.load_scenarios(), case.settings.simulator, case.settings.options)
    require_playable(target)


def same_scenarios(case: SourceCase) -> None:
    """A second load gives the same scenarios, as new objects."""
    first = case.source.load_scenarios()
    before, second = plain(first), case.source.load_scenarios()
    if found := difference(before, plain(second), "scenarios"):
        raise Failed(f"Two loads differ at {found}. Fix their order, and take no id from a clock or a uuid.")
    if where := shared(first, mutables(second), "scenarios"):
        raise Failed(f"Both loads share the object {where}, so a caller's edit would persist. Return copies.")


def same_scenarios_across_processes(case: SourceCase) -> None:
    """Two processes with different PYTHONHASHSEED load the same scenarios."""
    compare_processes(case.origin, "scenarios", "It uses hash(), id() or the order of a set. Sort the set.")


def lookups(case: SourceCase) -> None:
    """The fetch methods find a loaded scenario, and give nothing for an unknown id."""
    source, scenario = case.source, case.source.load_scenarios()[0]
    known, company = str(scenario.get("opp_id", "")), str(scenario.get("tenant", ""))
    expected: dict[str, tuple[str, type, object]] = {
        "fetch_opp_meta": (known, dict, None),
        "fetch_messages": (known, list, []),
        "fetch_anchors": (known, dict, {}),
        "fetch_business_rules": (company, str, ""),
    }
    for name, (key, kind, nothing) in expected.items():
        fetch = getattr(source, name)
        if key and not isinstance(found := fetch(key), kind):
            raise Failed(f"{name}({key!r}) gave {found!r:.60}, not a {kind.__name__}. Ids arrive as text.")
        try:
            found = fetch(_NO_SUCH_ID)
        except Exception as error:
            raise Failed(f"{name} raised {located(error)} for an unknown id. Return {nothing!r}.") from error
        if found and kind is not str:
            raise Failed(f"{name} gave {found!r:.60} for an unknown id. Return {nothing!r}.")


GATES = (builds, loads)
CHECKS = (scenarios, same_scenarios, same_scenarios_across_processes, lookups)
