"""Plans a tournament: one run for each seat and opponent, all on the same seeds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs

from poc.agents.arms import Arm, ArmLike, literal, opponents, resolve_arm, split_label
from poc.agents.registry import ENGINES
from poc.errors import BadInput, Unknown
from poc.files.keys import without_keys
from poc.files.pairs import parse_list
from poc.game.simulator import AnySimulator
from poc.runner.config import RunConfig
from poc.runner.plan import Plan, make_plan, unique_labels
from poc.scenarios.resolve import Target
from poc.store.design import Design
from poc.store.filenames import Names
from poc.store.manifest import Match

DEFAULT = "default"
"""The opponent that a plain run meets."""
_FIRST_NAME = re.compile(r"\s*(\w+)\s*=")

Entrants = Iterable[ArmLike] | Mapping[str, ArmLike]
Vet = Callable[[str, AnySimulator, str], str]
"""Checks an arm's text for a simulator and a seat, and returns what to build."""


@attrs.frozen
class PlannedMatch:
    match: Match
    plan: Plan
    arms: list[Arm]


@attrs.frozen
class Tournament:
    matches: Sequence[PlannedMatch]
    design: Design = attrs.field(factory=Design)

    @property
    def plan(self) -> Plan:
        """The first match's plan. They share their title, metric, scenarios and settings."""
        return self.matches[0].plan

    def gated(self, one: PlannedMatch) -> Plan:
        """A match's plan with the tournament's gates, to check them before play. No match stores them."""
        return attrs.evolve(one.plan, design=self.design)

    @property
    def labels(self) -> list[str]:
        return [arm.label for arm in self.matches[0].arms]

    @property
    def episodes(self) -> int:
        """The number of episodes that each arm plays."""
        return sum(planned.plan.episodes for planned in self.matches)


def plan_tournament(
    target_with: Callable[[Mapping[str, Any]], Target],
    arms: Entrants,
    against: Entrants | None,
    config: RunConfig,
    vet: Vet = lambda text, simulator, seat: text,
) -> Tournament:
    """Check everything and plan every match. `target_with` builds the target from the simulator's options."""
    if config.others is not None:
        raise BadInput("A tournament fills the other seats itself. Name its opponents with --against.")
    if config.until_decided:
        raise BadInput("A tournament cannot stop once decided: its ratings need a fixed size. Use --limit.")
    base = make_plan(target_with(config.options), config)
    rules = base.simulator
    free = [seat for seat in rules.seats if seat not in rules.house_players()]
    seats = [base.seat] if config.seat or not free else free

    def built(label: str, given: ArmLike, simulator: AnySimulator, seat: str) -> Arm:
        checked = vet(given, simulator, seat) if isinstance(given, str) else given
        return attrs.evolve(resolve_arm(checked, simulator, seat), label=label)

    players = _labelled(arms.items() if isinstance(arms, Mapping) else map(split_label, arms), base)
    if len(players) < 2:
        raise BadInput("A tournament needs two or more arms. `poc run` scores a single one.")
    matches: list[PlannedMatch] = []
    names = Names()
    for name, rival in _rivals(against, players, base, contested=len(free) > 1).items():
        is_arm = not isinstance(rival, Mapping)
        varied = config.model_copy(update={"options": {**config.options, **({} if is_arm else rival)}})
        plan = base if is_arm or not rival else make_plan(target_with(varied.options), varied)
        if (
            not against
            and not is_arm
            and plan.simulator.options in (m.plan.simulator.options for m in matches)
        ):
            continue  # The tournament's own options made two default opponents the same.
        for seat in seats:
            rest = [other for other in free if other != seat] or [s for s in rules.seats if s != seat]
            if is_arm:
                others = {other: built(name, rival, plan.simulator, other) for other in rest}
            else:
                others = opponents(plan.simulator, [seat], None)
            match = Match(seat=seat, opponent=name, is_arm=is_arm, folder=names.of(f"{seat}-vs-{name}"))
            seated = [built(label, given, plan.simulator, seat) for label, given in players.items()]
            matches.append(PlannedMatch(match, attrs.evolve(plan, seat=seat, others=others), seated))
    return Tournament(matches)


def _rivals(
    against: Entrants | None, players: Mapping[str, ArmLike], base: Plan, *, contested: bool
) -> Mapping[str, Any]:
    """By name, each opponent: an arm for the other seats, or a mapping of the simulator's options."""
    rules = base.simulator
    named: dict[str, Any] = {DEFAULT: {}, **rules.tournament_opponents()}
    pairs = list(
        against.items() if isinstance(against, Mapping) else (_split(one, rules) for one in against or ())
    )
    if not pairs:
        return players if contested else named
    rivals = {}
    once = [pair for index, pair in enumerate(pairs) if pair not in pairs[:index]]
    for label, given in _labelled(once, base).items():
        rival = given
        if isinstance(given, str) and _sets_options(given, rules):
            rival = {name: literal(value) for name, value in parse_list(given).items()}
        elif isinstance(given, str):
            rival = {**named, **(players if contested else {})}.get(given.strip(), given)
        if isinstance(rival, str) and not contested:
            _require_an_arm(rival, label, named, rules)
        elif not isinstance(rival, Mapping) and len(rules.seats) == 1:
            raise BadInput(f"{rules.id} has one seat, so its opponents are dicts of options, and not arms.")
        if contested and label in players and players[label] != rival:
            raise BadInput(f"{label!r} labels both an arm and another opponent. Give each its own label.")
        rivals[label] = rival
    return rivals


def _require_an_arm(text: str, label: str, named: Mapping[str, Any], rules: AnySimulator) -> None:
    """Where opponents are usually options, a mistyped one should not be reported as an unknown engine."""
    is_arm = text in rules.policies or ENGINES.has(text) or "[" in text or ".py:" in text
    if len(rules.seats) == 1 or not is_arm:
        options = rules.options_model.model_fields
        wrong = Unknown.among("opponent", text, named)
        if label != text and "/" not in text:
            wrong = Unknown(f"{wrong} {Unknown.among(f'{rules.id} option', label, options)}")
        elif options:
            wrong = Unknown(f"{wrong} Or set options, as OPTION=VALUE: {', '.join(options)}.")
        raise wrong


def _sets_options(text: str, rules: AnySimulator) -> bool:
    first = _FIRST_NAME.match(text)
    return bool(first and first[1] in rules.options_model.model_fields)


def _split(given: ArmLike, rules: AnySimulator) -> tuple[str | None, ArmLike]:
    return (None, given) if isinstance(given, str) and _sets_options(given, rules) else split_label(given)


def _labelled(pairs: Iterable[tuple[str | None, ArmLike]], plan: Plan) -> dict[str, ArmLike]:
    """Text is labelled without being built, since it may not have been vetted yet."""

    def own_label(given: ArmLike) -> str:
        if isinstance(given, Mapping):
            return ",".join(f"{name}={value}" for name, value in given.items()) or DEFAULT
        if isinstance(given, str):
            return without_keys(given.strip())
        return resolve_arm(given, plan.simulator, plan.seat).label

    listed = list(pairs)
    labels = unique_labels([(chosen, own_label(given)) for chosen, given in listed])
    return {label: given for label, (_, given) in zip(labels, listed, strict=True)}
