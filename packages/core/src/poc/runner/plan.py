"""`Plan`: the units, seat and opponents that every arm of a run plays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from poc.agents.arms import Arm, ArmLike, opponents, resolve_arm, split_label
from poc.errors import BadInput
from poc.files.json_values import clean_text, digest, strict_json
from poc.game.luck import Luck
from poc.game.reading_simulator import ReadingSimulator
from poc.game.simulator import AnySimulator, known_seat
from poc.reading.scores import known_scores
from poc.runner.config import RunConfig
from poc.scenarios.files import check_scenarios, scenario_id
from poc.scenarios.resolve import Target
from poc.scenarios.warnings import warn_before_playing
from poc.store.attributes import attributes
from poc.store.design import Design
from poc.store.result import ReadBy

MAX_EPISODES = 10_000_000
"""The most episodes that one arm may play in a run."""


@attrs.frozen
class Unit:
    """What arms are paired on: one scenario, or one generated world of it, with its seed."""

    id: str
    scenario: Mapping[str, Any]
    seed: int
    digest: str


@attrs.frozen
class Plan:
    title: str
    simulator: AnySimulator
    units: Sequence[Unit]
    """Shuffled, if the run may stop early."""
    seat: str
    others: Mapping[str, Arm]
    """The opponents, keyed by seat. The simulator's house players fill the remaining seats."""
    config: RunConfig
    notes: Sequence[str] = ()
    """The simulator's notes on the pack, for the report."""

    read_by: ReadBy | None = None
    design: Design = attrs.field(factory=Design, kw_only=True)

    @property
    def metric(self) -> str:
        return self.config.metric or self.simulator.metric

    @property
    def episodes(self) -> int:
        """The number of episodes that each arm plays."""
        return len(self.units) * self.config.repeats

    def check_attributes(self, fields: Sequence[str]) -> None:
        """Raise `BadInput` now, and not after the run, if its report cannot be sliced by these."""
        if fields:
            attributes(((u.id, self.simulator.segments(u.scenario), u.scenario) for u in self.units), fields)

    def arms(self, given: Iterable[ArmLike] | Mapping[str, ArmLike]) -> list[Arm]:
        """Resolve and label the arms. A mapping or `LABEL=ARM` gives labels. A repeated arm is `label#2`."""
        pairs = list(given.items() if isinstance(given, Mapping) else map(split_label, given))
        arms = [(chosen, resolve_arm(arm, self.simulator, self.seat)) for chosen, arm in pairs]
        labels = unique_labels([(chosen, arm.label) for chosen, arm in arms])
        return [attrs.evolve(arm, label=label) for label, (_, arm) in zip(labels, arms, strict=True)]


def unique_labels(names: Sequence[tuple[str | None, str]]) -> list[str]:
    """A label for each `(label chosen, arm's own name)`."""
    taken = [chosen for chosen, _ in names if chosen is not None]
    if twice := [label for label in taken if taken.count(label) > 1]:
        raise BadInput(f"Two arms are labelled {twice[0]!r}. Give each its own label.")
    labels: list[str] = []
    for chosen, own in names:
        label = first = own if chosen is None else clean_text(str(chosen))
        number = 1
        while label in labels or (chosen is None and label in taken):
            number += 1
            label = f"{first}#{number}"
        labels.append(label)
    if not labels or "" in labels:
        raise BadInput("Name at least one arm, and give each a label that is not empty.")
    return labels


def make_plan(target: Target, config: RunConfig) -> Plan:
    """Check the target and the settings, and build the plan. Raises `BadInput` if it cannot be played."""
    simulator, seed, repeats = target.simulator, config.seed, config.repeats
    seat = known_seat(simulator, config.seat or simulator.seats[0])
    scenarios = target.scenarios()
    check_scenarios(simulator, scenarios, target.name)
    count = config.limit or max(len(scenarios), simulator.worlds)
    count = count if simulator.worlds else min(count, len(scenarios))
    if count * repeats > MAX_EPISODES:
        raise BadInput(f"That is {count * repeats:,} episodes per arm. The limit is {MAX_EPISODES:,}.")
    units = _units(scenarios[:count], count, Luck(seed), generated=bool(simulator.worlds))
    if config.until_decided:
        units.sort(key=lambda unit: Luck(seed).seed("order", unit.id))
    seated = opponents(simulator, [seat], config.others)
    notes = [*warn_before_playing(target, scenarios[:count])]
    notes += simulator.pack_notes(target.pack, scenarios) if target.pack else ()
    return Plan(target.name, simulator, units, seat, seated, config, notes, _read_by(simulator))


def _read_by(simulator: AnySimulator) -> ReadBy | None:
    if not isinstance(simulator, ReadingSimulator):
        return None
    reader = simulator.chosen_reader
    exam = known_scores(reader, simulator.questions)
    return ReadBy(name=reader.name, version=reader.version, reads_moves=simulator.reads_moves, exam=exam)


def require_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and not (isinstance(count, int) and count >= 1):
            raise BadInput(f"{name} must be a whole number from 1 up, not {count!r}.")


def _units(scenarios: Sequence[Mapping[str, Any]], count: int, luck: Luck, *, generated: bool) -> list[Unit]:
    """Build `count` units. A unit's seed comes from its id, so extending or reordering a run keeps it."""
    copies = [strict_json(scenario) for scenario in scenarios]
    named = [(scenario_id(copy, index), copy, digest(copy)) for index, copy in enumerate(copies)]
    units = []
    for number in range(count):
        world, index = divmod(number, len(named))
        name, scenario, content = named[index]
        name = f"{name}-w{world}" if generated else name
        units.append(Unit(name, scenario, luck.seed("unit", name), content))
    return units
