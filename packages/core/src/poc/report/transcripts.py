"""Picks the episodes that the HTML report shows side by side, and reads their transcripts."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs

from poc.agents.tools.recorded import calls_in, describe_call
from poc.errors import BadInput
from poc.files.printable import printable
from poc.game.episode_state import SAVED_STATE
from poc.game.record import Record, RecordedEvent, Turn
from poc.report.findings import Findings
from poc.report.quotes import pieces, quoted
from poc.report.text import count
from poc.stats.paired import Slot
from poc.store.result import Score, legacy_lines, read_result

MOST_LINES = 120
MOST_CHARACTERS = 2000
LINE_MARKUP = 80
"""Roughly the characters of HTML around a line."""


@attrs.frozen
class TranscriptLine:
    kind: str
    """`said`, `tool`, `opening`, `event`, `data`, `reward`, `note` or `gap`."""
    seat: str
    """The seat that the line is about or, for a `data` line, the kind of event."""
    text: str = attrs.field(converter=printable)
    source: int | None = None
    """The index of its turn in the record, or of its message. None before play."""
    quotes: Sequence[str] = ()
    move: Mapping[str, object] | None = None
    """The move, if the text is nothing but that as flat JSON."""

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        return pieces(self.text, self.quotes)


@attrs.frozen
class ArmTranscript:
    arm: str
    score: Score | None
    value: float | None
    lines: list[TranscriptLine]


@attrs.frozen
class PairedTranscripts:
    """One repeat of one scenario, as every arm played it."""

    scenario_id: str
    repeat: int
    sides: list[ArmTranscript]


def cases(findings: Findings, most: int, characters: int) -> tuple[list[PairedTranscripts], int]:
    """The transcripts that fit within `most` and `characters`, and the number there are in all."""
    order = by_interest(findings)
    shown: list[PairedTranscripts] = []
    for slot in order[:most]:
        case = paired(findings, slot)
        characters -= sum(len(line.text) + LINE_MARKUP for side in case.sides for line in side.lines)
        if shown and characters < 0:
            break
        shown.append(case)
    return shown, len(order)


def paired(findings: Findings, slot: Slot, *, whole: bool = False) -> PairedTranscripts:
    sides = []
    for name, arm in findings.arms.items():
        score = arm.episodes.get(slot)
        sides.append(
            ArmTranscript(name, score, arm.values.get(slot), lines(score, whole=whole) if score else [])
        )
    return PairedTranscripts(slot[0], slot[1], sides)


def by_interest(findings: Findings) -> list[Slot]:
    """Order the episodes for display: those where the arms disagree, then errors, then the rest.

    Disagreements alternate between each arm's widest leads, so that a shortened list favours no arm.
    """
    arms, leading = findings.arms.values(), leaders(findings)
    leads: dict[str, list[tuple[float, Slot]]] = defaultdict(list)
    failed: list[Slot] = []
    rest: list[Slot] = []
    for slot in sorted({slot for arm in arms for slot, score in arm.episodes.items() if score.path}):
        if slot in leading:
            values = [arm.values[slot] for arm in arms if slot in arm.values]
            leads[leading[slot]].append((min(values) - max(values), slot))
        elif any(slot in arm.episodes and arm.episodes[slot].outcome == "error" for arm in arms):
            failed.append(slot)
        else:
            rest.append(slot)
    ranked = sorted((rank, *lead) for found in leads.values() for rank, lead in enumerate(sorted(found)))
    return [slot for _, _, slot in ranked] + failed + rest


def leader(values: Mapping[str, float], sign: int) -> str:
    """The arm with the best value. Several that share the lead are named together."""
    best = (max if sign > 0 else min)(values.values())
    return " and ".join(arm for arm, value in values.items() if value == best)


def leaders(findings: Findings) -> dict[Slot, str]:
    """The leader wherever the arms disagree."""
    scored: dict[Slot, dict[str, float]] = defaultdict(dict)
    for name, arm in findings.arms.items():
        for slot, value in arm.values.items():
            scored[slot][name] = value
    sign = findings.metric.sign
    return {slot: leader(values, sign) for slot, values in scored.items() if len(set(values.values())) > 1}


def lead_counts(findings: Findings) -> dict[str, int]:
    """How many disagreements each leader has, the most first."""
    return dict(Counter(leaders(findings).values()).most_common())


def lines(score: Score, *, whole: bool = False) -> list[TranscriptLine]:
    """An episode's transcript, shortened unless `whole`. A file that cannot be read gives a line on why."""
    try:
        result = read_result(score.path) if score.path else {}
        found = list(_recorded(Record.read(result)) if result.get("record") else _unrecorded(result))
        found += _calls((score.error and score.error.seat) or score.seat or "", result.get("failed_turn"))
        if marks := quoted(score, result):
            found = [attrs.evolve(line, quotes=marks.get(_place(line), ())) for line in found]
    except (BadInput, OSError) as error:
        return [TranscriptLine("gap", "", f"The transcript cannot be read. {error}")]
    if not whole:
        found = [
            attrs.evolve(line, text=printable(line.text, MOST_CHARACTERS))
            if len(line.text) > MOST_CHARACTERS
            else line
            for line in found
        ]
    if len(found) > MOST_LINES and not whole:
        half = MOST_LINES // 2
        found[half:-half] = [TranscriptLine("gap", "", f"{count(len(found) - 2 * half, 'line')} left out")]
    return found or [TranscriptLine("gap", "", "No transcript was stored.")]


def _place(line: TranscriptLine) -> tuple[int | None, str, str]:
    """Where a judge would say that the line is. Judges are not shown notes, data or rewards."""
    if line.kind == "event":
        return line.source, "words", "event"
    return line.source, "words" if line.kind in ("said", "opening") else line.kind, line.seat


def _recorded(record: Record) -> Iterator[TranscriptLine]:
    for event in record.opening:
        yield from (
            [TranscriptLine("opening", event.seat, event.text)]
            if event.seat and event.text
            else _events([event])
        )
    for index, turn in enumerate(record.turns):
        yield from _turn(turn, index)


def _turn(turn: Turn, source: int) -> Iterator[TranscriptLine]:
    for seat in dict.fromkeys([*turn.said, *turn.moves]):
        yield from _calls(seat, turn.notes.get(seat), source)
        said = turn.said[seat] if seat in turn.said else _json(turn.moves[seat])
        yield TranscriptLine(
            "said", seat, said or "(no words)", source, move=_as_move(said, turn.moves.get(seat))
        )
    for seat, note in turn.notes.items():
        if calls_in(note):
            note = note | {"meta": {key: value for key, value in note["meta"].items() if key != "tool_calls"}}
        # The trace of each model call is long, and the usage table sums it up.
        if shown := {
            key: value for key, value in note.items() if value and key not in ("calls", SAVED_STATE)
        }:
            yield TranscriptLine("note", seat, _json(shown))
    yield from _events((event for event in turn.events if event.text not in turn.said.values()), source)
    for seat, terms in turn.rewards.items():
        if paid := [f"{term} {value:+.4g}" for term, value in terms.items() if value]:
            yield TranscriptLine("reward", seat, ", ".join(paid))


def _as_move(said: str, played: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """JSON that was sent as a message is no move, and must be shown as it was sent."""
    with suppress(ValueError, RecursionError):
        if played and said.startswith("{") and len(said) <= MOST_CHARACTERS:
            move: dict[str, Any] = json.loads(said)
            if all(
                played.get(name) == value and not isinstance(value, dict | list)
                for name, value in move.items()
            ):
                return move
    return None


def _calls(seat: str, note: object, source: int | None = None) -> list[TranscriptLine]:
    return [TranscriptLine("tool", seat, describe_call(call), source) for call in calls_in(note)]


def _events(events: Iterable[RecordedEvent], source: int | None = None) -> Iterator[TranscriptLine]:
    """One line per event. An event without text is shown by its data."""
    for event in events:
        if event.data and not event.text:
            yield TranscriptLine("data", event.kind, _json(event.data))
        else:
            yield TranscriptLine("event", event.seat or "", event.text or event.kind, source)


def _unrecorded(result: Mapping[str, Any]) -> Iterator[TranscriptLine]:
    if "ingested_from" not in result:
        yield from (TranscriptLine("said", seat, text, index) for index, seat, text in legacy_lines(result))
        return
    for index, message in enumerate(result.get("messages", ())):
        role, text = message["role"], message["content"]
        if role in ("system", "tool"):
            yield TranscriptLine("data", f"{role} {message.get('name', 'message')}", text)
        elif text:
            yield TranscriptLine("said", role, text, index)
        for call in message.get("tool_calls", ()):
            yield TranscriptLine(
                "tool", role, "calls {name}({arguments})".format_map(call["function"]), index
            )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
