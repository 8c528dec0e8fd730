"""The numbers in a report, for each arm and for the whole run. Each is computed on first use."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

import attrs

from poc.errors import BadInput
from poc.report.checks import CheckFindings, check_findings
from poc.report.gates import GateResult, check_gates
from poc.report.settings import settings_of, stored_config
from poc.stats import breakdown
from poc.stats.comparison import Comparison, compare
from poc.stats.corrected import Corrected, arm_sample
from poc.stats.effects import Effect, main_effects
from poc.stats.inference import Range, Sample
from poc.stats.losses import LossCause, loss_causes
from poc.stats.metric import Episodes, Metric, by_scenario
from poc.stats.paired import Slot, slots
from poc.stats.slices import Slice, slices
from poc.store.design import Design
from poc.store.judgements import with_judgements
from poc.store.result import ReadBy, Score, Usage


@attrs.frozen
class ErrorCause:
    """The errors of one kind in one seat, with the first one's message."""

    kind: str
    seat: str | None
    count: int
    example: str


@attrs.frozen(eq=False)
class ArmSummary:
    name: str
    episodes: Episodes
    metric: Metric

    @cached_property
    def values(self) -> dict[Slot, float]:
        return self.metric.values(self.episodes)

    @cached_property
    def sample(self) -> Sample | Corrected | None:
        return arm_sample(self.episodes, self.metric)

    @property
    def mean(self) -> float | None:
        return self.sample.mean if self.sample else None

    @cached_property
    def ci(self) -> Range | None:
        return self.sample.interval() if self.sample else None

    @cached_property
    def finished(self) -> list[Score]:
        return [score for score in self.episodes.values() if score.outcome != "error"]

    @property
    def errors(self) -> int:
        return len(self.episodes) - len(self.finished)

    @property
    def attempts(self) -> int:
        return sum(score.attempts for score in self.episodes.values())

    @property
    def forfeits(self) -> int:
        return sum(score.forfeit for score in self.finished)

    @cached_property
    def causes(self) -> list[ErrorCause]:
        messages = defaultdict(list)
        for score in self.episodes.values():
            if score.outcome == "error":
                error = score.error
                cause = (error.kind, error.seat) if error else (score.end_reason or "unknown", None)
                messages[cause].append(error.message if error else "")
        causes = [ErrorCause(kind, seat, len(texts), texts[0]) for (kind, seat), texts in messages.items()]
        return sorted(causes, key=lambda cause: -cause.count)

    @cached_property
    def endings(self) -> dict[str, int]:
        return dict(Counter(score.end_reason or score.outcome for score in self.finished).most_common())

    @cached_property
    def played_by(self) -> dict[str, list[str]]:
        seats: dict[str, dict[str, None]] = defaultdict(dict)
        for score in self.episodes.values():
            for seat, player in score.played_by.items():
                seats[seat][player] = None
        return {seat: list(players) for seat, players in seats.items()}

    @cached_property
    def model_notes(self) -> dict[str, int]:
        """Each note on the model calls, with the number of episodes that have it."""
        return dict(Counter(note for score in self.episodes.values() for note in score.model_notes))

    @cached_property
    def measures(self) -> dict[str, float]:
        """The mean of each measure, over the episodes that have it."""
        names = dict.fromkeys(name for score in self.finished for name in score.measures)
        return {name: mean for name in names if (mean := self.mean_of(name)) is not None}

    def mean_of(self, name: str) -> float | None:
        values = attrs.evolve(self.metric, name=name).values(self.episodes)
        return fmean(by_scenario(values.items()).values()) if values else None

    @cached_property
    def config(self) -> Mapping[str, Any]:
        return stored_config(self.episodes.values())

    @cached_property
    def settings(self) -> dict[str, Any]:
        repeats = max(Counter(slot[0] for slot in self.episodes).values(), default=None)
        return {**settings_of(self.episodes.values(), self.config), "repeats": repeats}

    @cached_property
    def pass_k(self) -> dict[int, float]:
        return breakdown.pass_k(self.episodes) if self.metric.winnable else {}

    @cached_property
    def usage(self) -> Usage:
        """Total model usage, errored episodes included. `cost` is None if any call was unpriced."""
        return Usage.total([score.usage for score in self.episodes.values()])

    @cached_property
    def usage_by_seat(self) -> dict[str, Usage]:
        seats = defaultdict(list)
        for score in self.episodes.values():
            for seat, used in score.usage_by_seat.items():
                seats[seat].append(used)
        return {seat: Usage.total(used) for seat, used in seats.items()}


@attrs.frozen(eq=False)
class Findings:
    arms: Mapping[str, ArmSummary]
    metric: Metric
    title: str
    directory: Path | None
    planned: int | None
    notes: tuple[str, ...]
    attributes: Mapping[str, Mapping[str, Any]] = attrs.field(factory=dict, kw_only=True)
    """What to slice by, as `{field: {scenario id: value}}`."""
    design: Design = attrs.field(factory=Design, kw_only=True)
    matched: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    """For a report on two runs: the old arm that each new arm is compared with. No other pair is tested."""
    earlier_gates: Sequence[GateResult] = attrs.field(default=(), kw_only=True)
    """For a report on two runs: how the new run did on its own gates."""

    def on(self, metric: str) -> Findings:
        """The same run, judged on another metric."""
        arms, other = group(self.scores, list(self.arms), metric, anytime=self.metric.anytime)
        return attrs.evolve(self, arms=arms, metric=other)

    @property
    def episodes(self) -> dict[str, Episodes]:
        return {name: arm.episodes for name, arm in self.arms.items()}

    @property
    def references(self) -> Mapping[str, str]:
        """For each arm under test, the arm that it must not be worse than."""
        first, *others = self.arms
        return self.matched or dict.fromkeys(others, first)

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        return [(old, new) for new, old in self.matched.items()]

    @cached_property
    def gates(self) -> list[GateResult]:
        return check_gates(self)

    @cached_property
    def effects(self) -> list[Effect]:
        return main_effects(self.design.grid, self.episodes, self.metric)

    @cached_property
    def scores(self) -> list[Score]:
        return [score for arm in self.arms.values() for score in arm.episodes.values()]

    @cached_property
    def scenarios(self) -> int:
        return len({score.scenario_id for score in self.scores})

    @cached_property
    def repeats(self) -> int:
        """The most times that an arm played one scenario."""
        counts = Counter((score.arm, score.scenario_id) for score in self.scores)
        return max(counts.values(), default=0)

    @property
    def errors(self) -> int:
        return sum(arm.errors for arm in self.arms.values())

    @property
    def unplayed(self) -> int:
        return sum(map(self.unplayed_by, self.matched or self.arms))

    def unplayed_by(self, arm: str) -> int:
        return max(0, (self.planned or 0) - len(self.arms[arm].episodes))

    @cached_property
    def caveats(self) -> list[str]:
        return list(dict.fromkeys(caveat for score in self.scores for caveat in score.caveats))

    @cached_property
    def read_by(self) -> ReadBy | None:
        """The reader, with the fullest exam score that any result holds."""
        readers = [score.read_by for score in self.scores if score.read_by and score.outcome != "error"]
        return max(readers, key=lambda reader: sum(cases for _, cases in reader.exam.values()), default=None)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare(self.episodes, self.metric, self._pairs)

    @cached_property
    def checks(self) -> list[CheckFindings]:
        return list(check_findings(self.episodes, anytime=self.metric.anytime, pairs=self._pairs))

    @cached_property
    def segments(self) -> list[breakdown.Segment]:
        if len(self.matched) > 1:
            return []  # Segments compare with the first arm, which is the reference of only one new arm.
        return breakdown.segments(self.episodes, self.metric)

    @cached_property
    def slices(self) -> list[Slice]:
        return slices(self.episodes, self.metric, self.attributes, self.references) if self.attributes else []

    @cached_property
    def loss_causes(self) -> list[LossCause]:
        return loss_causes(self.episodes)

    @cached_property
    def dimensions(self) -> dict[str, list[breakdown.Segment]]:
        """The segments, grouped by their dimension."""
        return {name: list(found) for name, found in groupby(self.segments, lambda s: s.dimension)}


def group(
    scores: Iterable[Score], names: Sequence[str], metric_name: str, *, anytime: bool = False
) -> tuple[dict[str, ArmSummary], Metric]:
    """Group scores by arm, and resolve the metric. Episodes are sorted, so finishing order has no effect."""
    if isinstance(names, str) or not names or len(set(names)) < len(names):
        raise BadInput(f"A report needs a list of one or more different arms, not {names!r}.")
    played: dict[str, list[Score]] = {name: [] for name in names}
    for score in with_judgements(score for score in scores if score.arm in played):
        played[score.arm].append(score)
    _require_one_reader(played)
    metric = Metric.of(metric_name, [score for arm in played.values() for score in arm], anytime=anytime)
    arms = {}
    for name, episodes in played.items():
        episodes.sort(key=lambda score: (score.scenario_id, score.repeat))
        keys = slots((score.scenario_id, score.repeat) for score in episodes)
        arms[name] = ArmSummary(name, dict(zip(keys, episodes, strict=True)), metric)
    return arms, metric


def _require_one_reader(played: Mapping[str, Sequence[Score]]) -> None:
    """Results that were read in two ways measure two different games, so they are never paired."""
    arms: dict[str, dict[str, None]] = defaultdict(dict)
    for name, scores in played.items():
        for reader in (score.read_by for score in scores if score.outcome != "error"):
            if reader:
                arms[f"{reader.name} (version {reader.version})"][name] = None
    if len(arms) > 1:
        ways = "; ".join(f"{', '.join(names)} by {reader}" for reader, names in arms.items())
        raise BadInput(
            f"These results were read in different ways, so they cannot be compared: {ways}. "
            "Pick arms that share a reader, or play them again with one."
        )
