"""Loads the conversations of a pack that a fit or a calibration can use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

from poc import BadInput
from poc.providers import check_model
from poc.scenarios import resolve_target, scenario_id
from poc_sales.calibration.replay import exchanges_of
from poc_sales.rules.options import MOST_TURNS
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.scenario import Scenario
from poc_sales.sources.records import checked


class Conversations(NamedTuple):
    simulator: SalesSimulator
    rows: list[dict[str, Any]]
    usable: list[Scenario]
    """Those with an outcome and a reply from the customer."""
    left_out: Counter[str]
    folder: Path | None
    """The pack's folder. None for a scenario file or a source."""


def check_reader(simulator: SalesSimulator) -> None:
    """Raise now if the simulator's reader cannot be used."""
    if model := simulator.chosen_reader.model:
        check_model(model)
    simulator.chosen_reader.load()


def load_conversations(name: str, options: Mapping[str, Any]) -> Conversations:
    target = resolve_target(name, "sales", {**options, "reference": False, "max_turns": MOST_TURNS})
    simulator = cast(SalesSimulator, target.simulator)
    rows = checked([dict(row) for row in target.scenarios()], target.name)
    [(repeated, count)] = Counter(scenario_id(row, n) for n, row in enumerate(rows)).most_common(1)
    if count > 1:
        raise BadInput(f"{target.name}: the scenario_id {repeated[:80]!r} is a duplicate. Ids must differ.")
    known = [scenario for scenario in map(Scenario.model_validate, rows) if scenario.real_outcome]
    usable = [scenario for scenario in known if any(reply for _, reply in exchanges_of(scenario))]
    if not usable:
        raise BadInput(
            f"{target.name} has no conversation with both a real_outcome and a reply from the customer. "
            "Import one with outcomes: see `poc import --help`."
        )
    check_reader(simulator)
    left_out = Counter({"with no outcome": len(rows) - len(known), "with no reply": len(known) - len(usable)})
    return Conversations(
        simulator, rows, usable, +left_out, Path(target.pack["_dir"]) if target.pack else None
    )
