"""The model of a theatre file: actors, metrics, event topics, causal links, sources and scenarios."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from poc.errors import Unknown
from poc.files import Content
from poc_trenches.content import DATA
from poc_trenches.moves import ACTIONS, Action, Name, Share, Text
from poc_trenches.state import ESCALATING, GAUGES, Visibility

# Sums must not depend on the order in which a file, or a database, lists keys.
_SORTED = AfterValidator(lambda table: dict(sorted(table.items())))

Id = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Level = Annotated[float, Field(ge=0, le=100)]
Push = Annotated[float, Field(ge=-50, le=50)]
Gauge = Literal["tension", "market_stress", "oil_pressure"]
Setback = Literal["strike", "sanction", "exposure", "override"]
Words = Annotated[tuple[Name, ...], Field(max_length=300)]
DIRECT, INTEL = "direct", "intel"
"""Sources that every theatre has: what an entity witnesses, and what `intel_query` finds."""
NEWS = "news:"
"""What a signal's source is prefixed with, so that it cannot pass for one of the theatre's."""
GOAL = "goal:"
"""The prefix of the reward terms for an entity's own metrics."""


class GaugeSpec(Content):
    start: Level
    rest: Level


class MetricSpec(Content):
    id: Id
    start: Level
    lower_is_better: bool = False
    topics: Annotated[dict[Id, Push], _SORTED] = Field(default_factory=dict)
    moves: Annotated[dict[Action, Push], _SORTED] = Field(default_factory=dict)
    suffers: Annotated[dict[Setback, Push], _SORTED] = Field(default_factory=dict)
    gauges: Annotated[dict[Gauge, Annotated[float, Field(ge=-1, le=1)]], _SORTED] = Field(
        default_factory=dict
    )


class AssetSpec(Content):
    id: Id
    name: Name
    category: Name = "infrastructure"
    topic: Id
    supports: Id


class Actor(Content):
    id: Id
    name: Name
    aliases: Words = ()
    doctrine: Text = ""
    actions: tuple[Action, ...] = (
        "hold", "negotiate", "defend", "intel_query", "sanction", "strike", "mobilize", "deceive"
    )  # fmt: skip
    prefers: Annotated[dict[Action, Annotated[float, Field(ge=-1, le=1)]], _SORTED] = Field(
        default_factory=dict
    )
    priors: Annotated[dict[Id, Annotated[float, Field(gt=0, lt=1)]], _SORTED] = Field(default_factory=dict)
    allies: tuple[Id, ...] = ()
    rivals: tuple[Id, ...] = ()
    metrics: tuple[MetricSpec, ...] = Field(min_length=1, max_length=12)
    assets: tuple[AssetSpec, ...] = Field((), max_length=20)

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each metric's level key, such as `iran.regime_stability`."""
        return {metric.id: f"{self.id}.{metric.id}" for metric in self.metrics}

    @cached_property
    def signs(self) -> dict[str, int]:
        """For each level key, 1 if higher is better and -1 if lower is."""
        return {self.keys[metric.id]: -1 if metric.lower_is_better else 1 for metric in self.metrics}

    @cached_property
    def goals(self) -> list[tuple[str, str, str, bool]]:
        """Each metric's id, reward term and level key, and whether lower is better."""
        return [(m.id, GOAL + m.id, self.keys[m.id], m.lower_is_better) for m in self.metrics]

    @cached_property
    def costs(self) -> dict[str, list[tuple[str, float]]]:
        """What each action adds to the actor's own levels."""
        return {
            a: [(self.keys[m.id], m.moves[a]) for m in self.metrics if a in m.moves] for a in self.actions
        }

    @cached_property
    def exposures(self) -> dict[str, list[tuple[str, float]]]:
        """What a threat of severity 1 adds to the actor's levels each turn, for each topic."""
        topics = sorted({topic for metric in self.metrics for topic in metric.topics})
        return {t: [(self.keys[m.id], m.topics[t]) for m in self.metrics if t in m.topics] for t in topics}

    @cached_property
    def wounds(self) -> dict[str, list[tuple[str, float]]]:
        """What a strike, sanction, exposure or override adds to the actor's levels."""
        kinds: tuple[Setback, ...] = get_args(Setback)
        return {b: [(self.keys[m.id], m.suffers[b]) for m in self.metrics if b in m.suffers] for b in kinds}

    @cached_property
    def stakes(self) -> dict[str, float]:
        """The points that a threat of severity 1 costs the actor each turn, for each harmful topic."""
        stakes: Counter[str] = Counter()
        for metric in self.metrics:
            stakes.update({t: push if metric.lower_is_better else -push for t, push in metric.topics.items()})
        return {topic: stake for topic, stake in stakes.items() if stake > 0}


class Topic(Content):
    id: Id
    escalating: Text
    calming: Text
    words: Words = ()
    hints: Words = ()
    gauges: Annotated[dict[Gauge, Push], _SORTED] = Field(default_factory=dict)
    answers: Annotated[dict[Action, Share], _SORTED] = Field(default_factory=dict)
    decay: float = Field(0.15, ge=0.02, le=1)
    rate: Share = 0.15
    authored: Share = 0.8
    covert: Share = 0.2
    physical: bool = False

    def wording(self, direction: int) -> str:
        return self.escalating if direction == ESCALATING else self.calming


class Link(Content):
    cause: Id
    effect: Id
    delay: int = Field(1, ge=1, le=20)
    chance: Share = 0.4
    strength: float = Field(0.7, gt=0, lt=1)


class SourceSpec(Content):
    id: Id
    name: Name
    kind: Literal["rss", "api", "scrape", "telegram", "structured", "video"] = "structured"
    readers: tuple[Id, ...] = ()
    topics: tuple[Id, ...] = ()
    covert: bool = False
    lag: int = Field(0, ge=0, le=10)
    bias: float = Field(0, ge=-0.9, le=1)
    reliability: float = Field(0.75, gt=0.5, lt=1)


class ScriptedEvent(Content):
    turn: int = Field(0, ge=0)
    topic: Id
    direction: Literal["escalating", "calming"] = "escalating"
    severity: Share = 0.5
    chance: Share = 1
    visibility: Visibility = "public"
    summary: Text = ""
    author: Id | None = None
    targets: tuple[Id, ...] = ()
    damages: bool = False


class Scenario(Content):
    scenario_id: Name = Field(min_length=1)
    name: Name = ""
    description: Text = ""
    tags: tuple[Name, ...] = ()
    benchmark_turns: int = Field(6, ge=1, le=1000)
    benchmark_enabled: bool = True
    shifts: Annotated[dict[str, Push], _SORTED] = Field(default_factory=dict)
    events: tuple[ScriptedEvent, ...] = Field((), max_length=200)


class MoveTopics(Content):
    """The topics of the events that moves create."""

    negotiate: Id
    sanction: Id
    strike: Id
    mobilize: Id
    deceive: Id


class Theatre(Content):
    format_version: Literal[1] = 1
    name: Name
    description: Text = ""
    gauges: Annotated[dict[Gauge, GaugeSpec], _SORTED] = Field(min_length=len(GAUGES))
    move_topics: MoveTopics
    actors: tuple[Actor, ...] = Field(min_length=2, max_length=12)
    topics: tuple[Topic, ...] = Field(min_length=1, max_length=32)
    links: tuple[Link, ...] = Field((), max_length=128)
    sources: tuple[SourceSpec, ...] = Field(min_length=1, max_length=64)
    scenarios: tuple[Scenario, ...] = Field(min_length=1, max_length=100)

    @cached_property
    def seats(self) -> tuple[str, ...]:
        return tuple(actor.id for actor in self.actors)

    @cached_property
    def actor(self) -> dict[str, Actor]:
        return {actor.id: actor for actor in self.actors}

    @cached_property
    def topic(self) -> dict[str, Topic]:
        return {topic.id: topic for topic in self.topics}

    @cached_property
    def scenario(self) -> dict[str, Scenario]:
        return {scenario.scenario_id: scenario for scenario in self.scenarios}

    @cached_property
    def starts(self) -> dict[str, float]:
        """Every level's key, with its value before any scenario."""
        metrics = {actor.keys[metric.id]: metric.start for actor in self.actors for metric in actor.metrics}
        return {gauge: self.gauges[gauge].start for gauge in GAUGES} | metrics  # type: ignore[index]

    @cached_property
    def exposed(self) -> dict[str, tuple[str, ...]]:
        """The actors that each topic can hurt."""
        return {t.id: tuple(actor.id for actor in self.actors if t.id in actor.stakes) for t in self.topics}

    @cached_property
    def links_from(self) -> dict[str, list[tuple[int, Link]]]:
        """The links that each topic is the cause of, each with its index in `links`."""
        return {t.id: [pair for pair in enumerate(self.links) if pair[1].cause == t.id] for t in self.topics}

    @cached_property
    def decays(self) -> dict[str, float]:
        return {topic.id: topic.decay for topic in self.topics}

    @cached_property
    def answered_by(self) -> dict[str, frozenset[str]]:
        """The topics that each action counters."""
        return {a: frozenset(topic.id for topic in self.topics if a in topic.answers) for a in ACTIONS}

    @cached_property
    def coverage(self) -> dict[str, list[tuple[SourceSpec, frozenset[str]]]]:
        """Each topic's sources ("" for other topics), with their readers if the source is covert."""
        return {
            topic: [
                (source, frozenset(source.readers if source.covert else ()))
                for source in self.sources
                if topic in source.topics or not source.topics
            ]
            for topic in ("", *self.topic)
        }

    @cached_property
    def couplings(self) -> dict[str, list[tuple[str, float]]]:
        """For each gauge that some metric follows, those metrics' level keys and slopes."""
        followers: dict[str, list[tuple[str, float]]] = {}
        for actor in self.actors:
            for metric in actor.metrics:
                for gauge, slope in metric.gauges.items():
                    followers.setdefault(gauge, []).append((actor.keys[metric.id], slope))
        return followers

    @cached_property
    def bonded(self) -> dict[str, list[str]]:
        """The two actors of each bond."""
        return {key: key.split("|") for keys in self.pairs.values() for key in keys.values()}

    @cached_property
    def pairs(self) -> dict[str, dict[str, str]]:
        """`pairs[a][b]` is the key of the bond between two actors."""
        return {a: {b: "|".join(sorted((a, b))) for b in self.seats if b != a} for a in self.seats}

    @cached_property
    def known_effects(self) -> dict[tuple[str, int, tuple[str, ...]], tuple[tuple[str, float], ...]]:
        """A cache of events' effects by topic, direction and targets, which the rules fill."""
        return {}

    def check_scenario(self, scenario: Scenario) -> None:
        where = f"scenario {scenario.scenario_id}"
        _known(where, "level", scenario.shifts, self.starts)
        for event in scenario.events:
            _known(where, "topic", [event.topic], self.topic)
            _known(where, "actor", filter(None, [event.author, *event.targets]), self.actor)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        check_distinct("actor", self.seats)
        check_distinct("topic", [topic.id for topic in self.topics])
        check_distinct("source", [DIRECT, INTEL, *(source.id for source in self.sources)])
        check_distinct("scenario", [scenario.scenario_id for scenario in self.scenarios])
        check_distinct("asset", [asset.id for actor in self.actors for asset in actor.assets])
        _known("move_topics", "topic", self.move_topics.model_dump().values(), self.topic)
        _known(
            "links", "topic", [end for link in self.links for end in (link.cause, link.effect)], self.topic
        )
        for actor in self.actors:
            self._check_actor(actor)
        for source in self.sources:
            _known(f"source {source.id}", "actor", source.readers, self.actor)
            _known(f"source {source.id}", "topic", source.topics, self.topic)
        for scenario in self.scenarios:
            self.check_scenario(scenario)
        return self

    def _check_actor(self, actor: Actor) -> None:
        where = f"actor {actor.id}"
        check_distinct(f"metric of {actor.id}", [metric.id for metric in actor.metrics])
        check_distinct(f"action of {actor.id}", actor.actions)
        check_distinct(f"ally or rival of {actor.id}", actor.allies + actor.rivals)
        _known(where, "other actor", actor.allies + actor.rivals, set(self.seats) - {actor.id})
        topics = [
            *actor.priors,
            *(a.topic for a in actor.assets),
            *(t for m in actor.metrics for t in m.topics),
        ]
        _known(where, "topic", topics, self.topic)
        _known(where, "metric", [asset.supports for asset in actor.assets], actor.keys)
        if "hold" not in actor.actions:
            raise ValueError(f"{where}: its actions must include hold")
        for ally in actor.allies:
            if actor.id not in self.actor[ally].allies:
                raise ValueError(f"{where} lists {ally} as an ally, so {ally} must list {actor.id} too")


def _known(where: str, noun: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise Unknown(f"{where}: {Unknown.among(noun, name, known)}")


def check_distinct(noun: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} is used twice, or is reserved. Give each {noun} its own name")


@cache
def bundled_theatre() -> Theatre:
    return Theatre.read(DATA / "theatre.toml")
