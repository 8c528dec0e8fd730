"""Runs a calibration: loads a pack, samples its conversations and scores them."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

from poc import BadInput, Luck
from poc.providers import check_model
from poc.scenarios import resolve_target, scenario_id
from poc_sales.calibration.customer import exchanges_of, score_customer
from poc_sales.calibration.detectors import on_conversations
from poc_sales.calibration.stored import Calibration, CalibrationKey, calibrations_in
from poc_sales.rules.options import MOST_TURNS
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.scenario import Scenario
from poc_sales.sources.records import checked


class Calibrated(NamedTuple):
    calibration: Calibration
    folder: Path | None
    """The pack's folder. None for a scenario file or a source."""
    left_out: Counter[str]
    failures: list[str]


def check_reader(simulator: SalesSimulator) -> None:
    """Raise now if the simulator's reader cannot be used."""
    if model := simulator.chosen_reader.model:
        check_model(model)
    simulator.chosen_reader.load()


def calibrate_pack(
    name: str, options: Mapping[str, Any], *, seed: int = 0, repeats: int = 1, limit: int | None = None
) -> Calibrated:
    """Calibrate on a pack. `limit` takes a random sample, since exports are often sorted by outcome."""
    target = resolve_target(name, "sales", {**options, "reference": False, "max_turns": MOST_TURNS})
    simulator = cast(SalesSimulator, target.simulator)
    rows = checked([dict(row) for row in target.scenarios()], target.name)
    [(repeated, count)] = Counter(scenario_id(row, n) for n, row in enumerate(rows)).most_common(1)
    if count > 1:
        raise BadInput(f"{target.name}: the scenario_id {repeated[:80]!r} is a duplicate. Ids must differ.")
    folder = Path(target.pack["_dir"]) if target.pack else None
    if folder:
        calibrations_in(folder)  # a damaged file should not cost a whole run
    known = [scenario for scenario in map(Scenario.model_validate, rows) if scenario.real_outcome]
    usable = list(filter(exchanges_of, known))
    if not usable:
        raise BadInput(
            f"{target.name} has no conversation with both a real_outcome and a reply from the customer. "
            "Import one with outcomes: see `poc import --help`."
        )
    sample = sorted(usable, key=lambda scenario: Luck(seed).seed(scenario.opp_id))[:limit]
    left_out = Counter({"with no outcome": len(rows) - len(known), "with no reply": len(known) - len(usable)})

    for model in simulator.models():
        check_model(model)
    check_reader(simulator)
    customer, failures = asyncio.run(score_customer(simulator, sample, seed=seed, repeats=repeats))
    calibration = Calibration(
        setup=CalibrationKey.of(simulator, rows),
        seed=seed,
        repeats=repeats,
        customer=customer,
        detectors=on_conversations(sample, simulator),
    )
    return Calibrated(calibration, folder, +left_out, failures)
