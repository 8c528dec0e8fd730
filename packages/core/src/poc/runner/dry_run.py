"""Estimates a run's size, cost and power. It calls no model or agent, and writes nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

from poc.agents.arms import Arm
from poc.agents.llm import LlmEngine
from poc.agents.outside.conversation import OutsideAgent
from poc.errors import BadInput
from poc.game.reading_simulator import reader_of
from poc.judges.checks import Check, load_checks
from poc.providers.session import ModelSession, current_session, default_model
from poc.report import Report
from poc.report.report import findings_of
from poc.report.text import PERCENT, Units, count, listed
from poc.runner.batch import models_of
from poc.runner.config import RunConfig
from poc.runner.early_checks import check_before_play
from poc.runner.load import load_report
from poc.runner.matches import Tournament
from poc.runner.plan import Plan
from poc.runner.rehearsal import CHARACTERS_PER_TOKEN, LEAST_REPLY_TOKENS, Rehearsal, rehearse
from poc.runner.resume import ArmRun
from poc.stats import power
from poc.stats.inference import ALPHA, Sample
from poc.store.folder import arm_folders
from poc.store.judgements import JudgementStore, episode_key
from poc.store.result import Score, Usage

DRY_RUN_FORMAT = 1
USUAL_SPLIT = 0.3
"""The share of scenarios on which two arms are assumed to differ in winning, until some are played."""
RUBRIC_TOKENS = 300
"""Roughly what a judge reads besides the transcript."""
LEAST_PILOT = 10
"""Fewer paired scenarios say too little about the spread."""
_VISIBLE_SHARE = 5e-4
"""Shares are printed to a tenth of a point, so a smaller difference would not show."""
_PILOT = f"For measured figures, run with --limit {LEAST_PILOT} first."


@attrs.frozen
class Spend:
    """Expected model use. `cost` is None if a model has no price."""

    calls: float = 0.0
    input_tokens: float = 0.0
    output_tokens: float = 0.0
    cost: float | None = 0.0

    @classmethod
    def on(cls, model: str, calls: float, input_tokens: float, output_tokens: float) -> Spend:
        price = None
        with suppress(BadInput):
            price = current_session().price(model)
        cost = price.cost(round(input_tokens), round(output_tokens)) if price else None
        return cls(calls, input_tokens, output_tokens, cost if calls else 0.0)

    @classmethod
    def total(cls, parts: Sequence[Spend], times: float = 1) -> Spend:
        calls, read, written, cost = (
            times * math.fsum(getattr(part, name) or 0 for part in parts) for name in attrs.fields_dict(cls)
        )
        return cls(calls, read, written, None if times and any(part.cost is None for part in parts) else cost)

    def as_dict(self) -> dict[str, Any]:
        """The fields, with the counts rounded."""
        return {name: n if name == "cost" else round(n) for name, n in attrs.asdict(self).items()}


class _Unchecked(ModelSession):
    """Lets checks load without their keys. A missing key becomes a note."""

    def check(self, model: object) -> None:
        pass


def of_run(plan: Plan, arms: Sequence[Arm], directory: Path) -> dict[str, Any]:
    """The estimate, as docs/experiments.md lists it."""
    return _with_cap_notes(_DryRun(plan, arms, directory).as_dict(), plan.config)


def of_tournament(planned: Tournament, directory: Path) -> dict[str, Any]:
    """The sum of the matches' estimates."""
    parts = [
        _DryRun(planned.gated(one), one.arms, directory / one.match.folder).as_dict()
        for one in planned.matches
    ]

    def summed(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        columns = {key: [row[key] for row in rows] for key in ("episodes", "to_play", *Spend().as_dict())}
        return {key: None if None in column else sum(column) for key, column in columns.items()}

    arms = {}
    for label in planned.labels:
        rows = [part["arms"][label] for part in parts]
        arms[label] = summed(rows) | {"basis": ", ".join(sorted({row["basis"] for row in rows}))}
    estimate = {
        **parts[0],
        **summed(parts),
        "directory": str(directory),
        "arms": arms,
        "detectable_diff": None,
        "power": f"Each arm plays every scenario in {len(parts):,} pairings of a seat and an opponent.",
        "notes": list(dict.fromkeys(note for part in parts for note in part["notes"])),
    }
    return _with_cap_notes(estimate, planned.plan.config)


def _with_cap_notes(estimate: dict[str, Any], config: RunConfig) -> dict[str, Any]:
    tokens = estimate["input_tokens"] + estimate["output_tokens"]
    caps = (("cost", config.max_cost, estimate["cost"]), ("token", config.max_tokens, tokens))
    notes = [
        f"The {what} cap of {cap:,.10g} would stop the run about {cap / needed:.0%} of the way."
        for what, cap, needed in caps
        if cap is not None and needed and needed > cap
    ]
    return estimate | {"notes": estimate["notes"] + notes}


class _DryRun:
    def __init__(self, plan: Plan, arms: Sequence[Arm], directory: Path) -> None:
        self._plan, self._directory = plan, directory
        folders = arm_folders(directory, [arm.label for arm in arms])
        self._parts = [ArmRun(plan, a, f, default_model()) for a, f in zip(arms, folders, strict=True)]
        self._notes = [note for arm in (*arms, *plan.others.values()) for note in arm.warnings]

    def as_dict(self) -> dict[str, Any]:
        plan, arms, spends = self._plan, {}, []
        for part in self._parts:
            done = part.reused
            left = plan.episodes - len(done)
            each, basis = self._per_episode(part.arm, done)
            spends.append(Spend.total([Spend.total([each], left), *self._judging(done)]))
            arms[part.arm.label] = {
                "episodes": plan.episodes,
                "to_play": left,
                **spends[-1].as_dict(),
                "basis": basis,
            }
        total = Spend.total(spends)
        detectable, sentence = self._detectable()
        return {
            "format_version": DRY_RUN_FORMAT,
            "title": plan.title,
            "directory": str(self._directory),
            "metric": plan.metric,
            "scenarios": len(plan.units),
            "repeats": plan.config.repeats,
            "episodes": plan.episodes * len(arms),
            "to_play": sum(arm["to_play"] for arm in arms.values()),
            **total.as_dict(),
            "arms": arms,
            "detectable_diff": detectable,
            "power": sentence,
            "notes": list(dict.fromkeys([*self._notes, *self._obstacles(total)])),
        }

    @cached_property
    def _rehearsal(self) -> Rehearsal | None:
        return rehearse(self._plan)

    def _per_episode(self, arm: Arm, done: Sequence[Score]) -> tuple[Spend, str]:
        """An episode's spend in all seats, and how it is known: measured, estimated, unknown or no models."""
        models = sorted(models_of(self._plan, [arm], default_model()))
        used = Usage.total([score.usage for score in done])
        if used.calls and not used.cached_calls:
            spend = Spend(used.calls, used.input_tokens, used.output_tokens, used.cost)
            # Today's prices beat the stored cost, but the usage is not split by model.
            if len(models) == 1:
                priced = Spend.on(models[0], used.calls, used.input_tokens, used.output_tokens)
                spend = spend if priced.cost is None else priced
            return Spend.total([spend], 1 / len(done)), "measured"
        seated = {**self._plan.others, self._plan.seat: arm}
        own = [player.label for player in seated.values() if _calls_by_itself(player)]
        if own:
            self._notes.append(
                f"Not counted: any model that {listed(list(dict.fromkeys(own)))} calls by itself."
            )
        if not models:
            return Spend(), "unknown" if own else "no models"
        if not self._rehearsal:
            self._notes.append(f"Calls cannot be estimated for this simulator. {_PILOT}")
            return Spend(cost=None), "unknown"
        moves, most = self._rehearsal.moves.get(self._plan.seat, 0), self._rehearsal.most_moves
        self._notes.append(
            f"Estimates assume one call a move, and {moves:.1f} moves an episode, as built-in policies make "
            f"(at most {most}). An arm that plays or writes longer costs more. {_PILOT}"
        )
        return Spend.total(list(self._by_seat(seated, self._rehearsal))), "estimated"

    def _by_seat(self, seated: dict[str, Arm], played: Rehearsal) -> Iterator[Spend]:
        simulator = self._plan.simulator
        for seat, moves in played.moves.items():
            arm = seated.get(seat)
            models = _models_in(arm) if arm else simulator.models()
            engine = arm.engine if arm else None
            prompt = engine.fingerprint["instructions"] if isinstance(engine, LlmEngine) else ""
            read = played.input_tokens[seat] + moves * len(prompt) / CHARACTERS_PER_TOKEN
            for model in models:
                yield Spend.on(model, moves, read, played.output_tokens[seat])
        if (reader := reader_of(simulator)) and reader.model:
            seat = self._plan.seat
            self._notes.append(
                "The reader is counted at a call a move, but may be asked several questions a move."
            )
            use = (played.moves, played.input_tokens, played.output_tokens)
            yield Spend.on(reader.model, *(by_seat.get(seat, 0) for by_seat in use))

    @cached_property
    def _checks(self) -> list[Check]:
        with _Unchecked(default_model()).active():
            return [] if self._plan.config.checks is None else load_checks(self._plan.config.checks)

    def _judging(self, done: Sequence[Score]) -> Iterator[Spend]:
        """For each rubric, one call on each episode that it has not judged yet."""
        for check in self._checks:
            if check.model:
                lines = JudgementStore(self._directory).judgements(check.info)
                judged = [lines.get(episode_key(score.path)) for score in done if score.path]
                calls = self._plan.episodes - sum(bool(line and not line.error) for line in judged)
                said = sum(self._rehearsal.output_tokens.values()) if self._rehearsal else 0
                self._notes.append(f"The figures include {check.info.name}, at an estimated call an episode.")
                yield Spend.on(check.model, calls, calls * (RUBRIC_TOKENS + said), calls * LEAST_REPLY_TOKENS)

    def _detectable(self) -> tuple[float | None, str]:
        """The smallest difference that the run finds with 80% power, and a sentence on what that assumes."""
        plan, size = self._plan, len(self._plan.units)
        if len(self._parts) < 2:
            return None, "There is one arm, so there is no difference to detect."
        alpha = ALPHA / math.comb(len(self._parts), 2)
        if found := self._from_scores(self._pilot(), alpha):
            detectable, units, basis = *found, "going by the stored results"
        elif plan.metric == "wins" or any(
            c.info.name == plan.metric and not c.runs_code for c in self._checks
        ):
            detectable, units = power.detectable_wins(size, USUAL_SPLIT, alpha), PERCENT
            split = max(USUAL_SPLIT, detectable or 0)
            basis = f"if two arms end differently on {split:.0%} of scenarios"
            worst = power.detectable_wins(size, 0.5, alpha)
            if worst and detectable and worst > detectable + _VISIBLE_SHARE:
                basis += f" ({units.size(worst)} if on half)"
            basis += ". Repeats are not counted here, and make it smaller" if plan.config.repeats > 1 else ""
        elif found := self._from_scores(self._rehearsed(), alpha):
            detectable, units, basis = *found, "if the arms differ as unevenly as heuristic and random do"
        else:
            return (
                None,
                f"The spread of {plan.metric} is not known yet, so neither is the run's power. {_PILOT}",
            )
        if detectable is None:
            return None, f"{count(size, 'scenario')} cannot reliably detect a difference of any size."
        stop = " A run that may stop once decided detects less." if plan.config.until_decided else ""
        return detectable, (
            f"It detects a true difference of {units.size(detectable)} in {plan.metric} "
            f"{power.POWER:.0%} of the time, {basis}.{stop}"
        )

    def _pilot(self) -> Report | None:
        labels = [part.arm.label for part in self._parts if part.stored and not part.outdated]
        with suppress(BadInput):
            return load_report(self._directory, arms=labels, metric=self._plan.metric) if labels[1:] else None
        return None

    def _rehearsed(self) -> Report | None:
        with suppress(BadInput):
            if self._rehearsal:
                return Report(self._rehearsal.scores, arms=["heuristic", "random"], metric=self._plan.metric)
        return None

    def _from_scores(self, report: Report | None, alpha: float) -> tuple[float | None, Units] | None:
        """What the noisiest pair could detect at the planned size. None if no pair shows a spread."""
        if not report:
            return None
        findings, size = findings_of(report), len(self._plan.units)
        found = [
            power.detectable_at(size, pair.sample, alpha, wins=pair.mcnemar)
            for pair in findings.comparisons
            if isinstance(pair.sample, Sample)
            and pair.sample.n >= min(LEAST_PILOT, size)
            and (pair.mcnemar or len(pair.sample.values) > 1)
        ]
        return (max(found, key=lambda d: d or math.inf), Units.of(findings.metric)) if found else None

    def _wrong_metric(self) -> Iterator[str]:
        try:
            doubtful = check_before_play(self._plan, len(self._parts), self._checks, self._directory)
        except BadInput as error:
            yield f"The run would not start: {error}"
            return
        if doubtful.names and self._rehearsal:
            try:
                doubtful.require_in(self._rehearsal.scores)
            except BadInput as error:
                yield f"The run may stop early: {error}"

    def _obstacles(self, total: Spend) -> Iterator[str]:
        config, session = self._plan.config, current_session()
        if total.calls and total.cost is None:
            yield "For the cost, give --prices FILE with a price for every model."
        yield from self._wrong_metric()
        models = models_of(self._plan, [part.arm for part in self._parts], default_model())
        for model in sorted(models | {check.model for check in self._checks if check.model}):
            try:
                session.check(model)
            except BadInput as error:
                yield str(error) if config.scheduler else f"The run would not start: {error}"
        for part in self._parts:
            if part.outdated:
                then = "They would be replaced." if config.overwrite else "The run would not start."
                yield f"{part.refusal()} {then}"


def _models_in(arm: Arm) -> list[str]:
    """The models that play this arm's moves. An engine that does not say is taken to use the run's."""
    if arm.engine is None or isinstance(arm.engine, OutsideAgent):
        return []
    named = list(getattr(arm.engine, "models_used", tuple)())
    return named or ([model] if (model := default_model()) else [])


def _calls_by_itself(arm: Arm) -> bool:
    return isinstance(arm.engine, OutsideAgent) or bool(arm.engine and arm.module and not _models_in(arm))
