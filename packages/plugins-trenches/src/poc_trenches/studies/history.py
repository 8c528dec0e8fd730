"""Reads a record for what each turn changed, all its events, and their causes.

Nothing here runs the rules, so it works on records of any rules version.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from poc import BadInput, Record, RecordedEvent, Turn
from poc.errors import Unknown
from poc_trenches.content.theatre import bundled_theatre

_ENDINGS = ("faded", "contained", "displaced")
_KINDS = {
    "drift": "Drift back to the resting value",
    "limit": "Held between 0 and 100",
    "friction": "Everyday friction",
    "script": "The scenario's script",
    "replay": "The replay's timeline",
    "asset": "Damage to {}",
    "gauge": "The level of {}",
}


@dataclass(frozen=True)
class TurnDelta:
    """What one turn changed. Events are given by id."""

    turn: int
    moves: dict[str, dict[str, Any]]
    gauges: dict[str, float]
    """The gauges after the turn."""
    changes: dict[str, float]
    """How far each level moved."""
    opened: tuple[str, ...]
    merged: tuple[str, ...]
    contained: tuple[str, ...]
    resolved: tuple[str, ...]
    damaged_assets: tuple[str, ...]
    oversight: str
    rewards: dict[str, float]


@dataclass(frozen=True)
class NewsResult:
    """How one headline was read, and what came of it."""

    headline: str
    source: str
    reading: dict[str, Any] | None
    effect: Literal["unrelated", "opened", "merged", "repeated"]
    """It opened an event, merged into a live one, or repeated a live story and added only a report."""
    event_id: str | None
    tension: float
    """What it added to tension at once. The rest of the turn's change had other causes."""


@dataclass(frozen=True)
class Cause:
    """One link in a causal chain. `amount` is set on the direct causes of a level's change."""

    id: str
    text: str
    causes: tuple[Cause, ...] = ()
    amount: float | None = None

    def lines(self, depth: int = 0) -> Iterator[str]:
        amount = "" if self.amount is None else f"{self.amount:+.2f} "
        yield f"{'  ' * depth}{amount}{self.text}"
        for cause in self.causes:
            yield from cause.lines(depth + 1)

    def __str__(self) -> str:
        return "\n".join(self.lines())


def turn_delta(turn: Turn, number: int) -> TurnDelta:
    """What a turn changed, as in `turn_delta(record.turns[0], 1)`. `number` counts from 1."""
    ledger = _of_kind(turn.events, "changes")[0].data
    changes: dict[str, float] = {}
    for entry in ledger["causes"].values():
        for key, amount in entry.items():
            changes[key] = changes.get(key, 0.0) + amount

    def events(*kinds: str) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(e.data["id"] for e in _of_kind(turn.events, "event") if e.data["change"] in kinds)
        )

    return TurnDelta(
        turn=number,
        moves=_moves_made(turn),
        gauges=dict(ledger["after"]),
        changes={key: round(amount, 3) for key, amount in sorted(changes.items()) if round(amount, 3)},
        opened=events("opened"),
        merged=events("merged"),
        contained=tuple(
            dict.fromkeys(event.data["event_id"] for event in _of_kind(turn.events, "containment"))
        ),
        resolved=events(*_ENDINGS),
        damaged_assets=tuple(dict.fromkeys(event.data["asset"] for event in _of_kind(turn.events, "damage"))),
        oversight="; ".join(event.text for event in _of_kind(turn.events, "oversight")),
        rewards={seat: sum(terms.values()) for seat, terms in turn.rewards.items()},
    )


def news_in(turn: Turn) -> list[NewsResult]:
    """The turn's headlines, in the order of its signals."""
    ledger = _of_kind(turn.events, "changes")[0].data["causes"]
    results, changes = [], {}
    for event in turn.events:
        data = event.data
        if event.kind == "event":
            changes[data["id"]] = data["change"]
        elif event.kind == "news":
            # The rules note what a headline did to an event just before they note the headline.
            change = changes.pop(data["event_id"], None)
            is_new = change in ("opened", "merged")
            effect: Any = change if is_new else "repeated" if data["reading"] else "unrelated"
            tension = ledger.get(data["cause"], {}).get("tension", 0.0) if is_new else 0.0
            results.append(
                NewsResult(event.text, data["source"], data["reading"], effect, data["event_id"], tension)
            )
    return results


def event_archive(record: Record) -> list[dict[str, Any]]:
    """Every latent event there has been, oldest first, as it stood when it opened or last merged.

    Each has all its `causes`, its `peak_severity`, what it was `contained_by`, and `ended` and `ending`.
    Its `status` turns `contained` or `resolved` when it is.
    """
    archive: dict[str, dict[str, Any]] = {}
    for number, happenings in enumerate([record.opening, *(turn.events for turn in record.turns)]):
        for happening in happenings:
            data = happening.data
            if happening.kind == "event":
                archive[data["id"]] = _updated(archive.get(data["id"], {}), data, number)
            elif happening.kind == "containment" and data["event_id"] in archive:
                archive[data["event_id"]]["contained_by"].append(data["cause"])
                archive[data["event_id"]]["status"] = "contained"
    return list(archive.values())


def _updated(old: dict[str, Any], new: dict[str, Any], number: int) -> dict[str, Any]:
    ending = new["change"] if new["change"] in _ENDINGS else None
    return {
        **old,
        **{name: value for name, value in new.items() if name != "change"},
        # The rules date news to the turn before, since it breaks between two turns.
        "started": old.get("started", number),
        "updated": old.get("updated", number) if ending else number,
        "causes": list(dict.fromkeys([*old.get("causes", ()), *new.get("causes", ())])),
        "peak_severity": max(old.get("peak_severity", 0.0), new.get("severity", 0.0)),
        "contained_by": old.get("contained_by", []),
        "ended": number if ending else None,
        "ending": ending,
    }


def trace_event(record: Record, event_id: str) -> Cause:
    """The event with its causes, theirs, and so on back to moves, news, the script or chance.

    Raises `Unknown` for an id that `event_archive` does not list.
    """
    finder = _CauseFinder(record)
    if event_id not in finder.events:
        raise Unknown.among("event", event_id, finder.events)
    return finder.cause(event_id)


def trace_change(record: Record, level: str, turn: int) -> Cause:
    """Why a gauge such as `tension`, or a metric such as `iran.regime_stability`, moved in this turn.

    Turns count from 1. The causes come largest first, and their amounts sum to the change. Raises `BadInput`
    for a turn that was not played or an unknown level.
    """
    if not 1 <= turn <= len(record.turns):
        raise BadInput(f"There is no turn {turn}: {len(record.turns)} have been played.")
    ledger = _of_kind(record.turns[turn - 1].events, "changes")[0].data["causes"]
    if level not in ledger["drift"]:
        raise Unknown.among("level", level, ledger["drift"])
    finder = _CauseFinder(record.model_copy(update={"turns": record.turns[:turn]}))
    amounts = {cause: entry[level] for cause, entry in ledger.items() if entry.get(level)}
    largest_first = sorted(amounts, key=lambda cause: (-abs(amounts[cause]), cause))
    causes = tuple(finder.cause(cause, amounts[cause]) for cause in largest_first)
    return Cause(level, f"{level} in turn {turn}", causes, sum(amounts.values()))


class _CauseFinder:
    _DEEPEST = 100

    def __init__(self, record: Record) -> None:
        self.events = {event["id"]: event for event in event_archive(record)}
        self._names = _names_in(record)
        self._texts: dict[str, str] = {}
        self._expanded: set[str] = set()
        for number, turn in enumerate(record.turns, 1):
            for news in _of_kind(turn.events, "news"):
                self._texts.setdefault(news.data["cause"], f"Headline ({news.data['source']}): {news.text}")
            for seat, move in _moves_made(turn).items():
                words = ", ".join(map(self._name, filter(None, move.values())))
                self._texts[f"move:{number}:{seat}"] = f"Move by {self._name(seat)} in turn {number}: {words}"

    def _name(self, id: str) -> str:
        return self._names.get(id) or id.replace("_", " ")

    def cause(self, name: str, amount: float | None = None, depth: int = 0) -> Cause:
        """Merging can make an event its own ancestor, so each one's causes are given only once."""
        event = self.events.get(name)
        if event is None:
            kind, _, detail = name.partition(":")
            return Cause(
                name, self._texts.get(name) or _KINDS.get(kind, name).format(self._name(detail)), (), amount
            )
        text = f"{event['summary']} ({self._name(event['topic'])}, from turn {event['started']})"
        if name in self._expanded or depth == self._DEEPEST:
            return Cause(name, text, (), amount)
        self._expanded.add(name)
        return Cause(
            name, text, tuple(self.cause(cause, None, depth + 1) for cause in event["causes"]), amount
        )


def _names_in(record: Record) -> dict[str, str]:
    """The names of the entities and their assets, by id."""
    theatre = record.options.get("theatre_data") or bundled_theatre().model_dump(include={"actors"})
    named = [one for actor in theatre["actors"] for one in (actor, *actor.get("assets", ()))]
    return {one["id"]: one["name"] for one in named}


def _moves_made(turn: Turn) -> dict[str, dict[str, Any]]:
    idle = turn.inputs.get("idle", ())
    return {s: {"type": m["type"], "target": m.get("target")} for s, m in turn.moves.items() if s not in idle}


def _of_kind(events: list[RecordedEvent], kind: str) -> list[RecordedEvent]:
    return [event for event in events if event.kind == kind]
