"""An episode as numbered turns, whether its result holds a record or only messages."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import attrs

from poc.agents.tools.recorded import calls_in
from poc.errors import BadInput, describe
from poc.game.packed import unpacked
from poc.game.record import Record


@attrs.frozen
class Call:
    """A tool call. `arguments` is text if the agent wrote no valid JSON. `result` is None if unknown."""

    name: str
    arguments: Any = attrs.field(factory=dict)
    result: Any = None
    counts_as: tuple[Call, ...] = ()
    """The world's tools that an outside agent's own tool is mapped to."""

    def __str__(self) -> str:
        return f"{self.name}({_text(self.arguments)})"


@attrs.frozen
class Message:
    """One turn of a transcript. `own` says that the arm under test wrote it, unlike a scripted opening."""

    turn: int
    """Its place in the transcript, from 1."""
    speaker: str
    text: str
    own: bool = False
    calls: tuple[Call, ...] = ()
    source: int | None = None
    """Its index in the record's `turns` or the result's `messages`. None if it is in neither."""

    @property
    def shown(self) -> str:
        """The tool calls with their results, then the text: what a model or a person is given to read."""
        calls = [f"[calls {c}{'' if c.result is None else f' -> {_text(c.result)}'}]" for c in self.calls]
        return "\n".join(filter(None, [*calls, self.text]))


@attrs.frozen
class Transcript:
    """What a judge is given. `seat` is the one under test, and `result` the whole stored result."""

    messages: tuple[Message, ...]
    seat: str
    result: Mapping[str, Any] = attrs.field(repr=False)

    @property
    def own(self) -> list[Message]:
        """The turns of the arm under test."""
        return [message for message in self.messages if message.own]

    @property
    def calls(self) -> list[Call]:
        """The tool calls of the arm under test, in order."""
        return [call for message in self.own for call in message.calls]

    @cached_property
    def record(self) -> Record | None:
        """None for a result that was not played here."""
        return Record.read(self.result["record"]) if self.result.get("record") else None

    def role(self, message: Message) -> str:
        """The speaker, marked if it is the one being judged."""
        return f"{message.speaker} (being judged)" if message.own else message.speaker

    def __str__(self) -> str:
        # Further lines are indented, so that no text can pass for another turn.
        return "\n".join(
            f"{m.turn}. {self.role(m)}: " + "\n    ".join(m.shown.splitlines()) for m in self.messages
        )


_Entry = tuple[str, str, bool, tuple[Call, ...], int | None]
"""A `Message` without its number."""


def read_transcript(result: Mapping[str, Any]) -> Transcript:
    """The transcript of a parsed result file. Raises `BadInput` if it holds none.

    System prompts, engines' notes, rewards and events hidden from the seat are left out, since they would
    tell a judge which arm played or how it scored.
    """
    seat = str(result.get("seat") or "agent")
    if result.get("record"):
        entries = _from_record(unpacked(result["record"]), seat, result.get("failed_turn"))
    elif result.get("messages"):
        entries, seat = _from_messages(result["messages"]), "assistant"
    elif result.get("turns"):
        entries = _from_legacy(result["turns"])
    else:
        raise BadInput("The result holds no transcript.")
    try:
        messages = tuple(Message(turn, *entry) for turn, entry in enumerate(entries, 1))
    except (AttributeError, KeyError, TypeError) as error:
        raise BadInput(f"The result's transcript is damaged ({describe(error)}).") from None
    return Transcript(messages, seat, result)


def _from_record(record: Mapping[str, Any], seat: str, failed: Any) -> Iterator[_Entry]:
    # The plain JSON is read, because validating a `Record` would take longer than most checks.
    for event in record.get("opening", ()):
        if _is_shown(event, seat):
            speaker = f"{event['seat']} (before play)" if event.get("seat") else "event"
            yield speaker, event["text"], False, (), None
    for index, turn in enumerate(record.get("turns", ())):
        said = turn.get("said", {})
        for mover in dict.fromkeys([*said, *turn["moves"]]):
            text = said[mover] if mover in said else _text(turn["moves"][mover])
            yield mover, text, mover == seat, _recorded_calls(turn.get("notes", {}).get(mover)), index
        for event in turn.get("events", ()):
            if _is_shown(event, seat) and event["text"] not in said.values():
                yield "event", event["text"], False, (), index
    # The tools that it called while it forfeited are in no turn.
    if calls := _recorded_calls(failed):
        yield seat, "", True, calls, None


def _is_shown(event: Mapping[str, Any], seat: str) -> bool:
    return bool(event.get("text")) and seat in event.get("seen_by", ())


def _recorded_calls(note: object) -> tuple[Call, ...]:
    return tuple(map(_call, calls_in(note))) if note else ()


def _from_messages(messages: list[Mapping[str, Any]]) -> Iterator[_Entry]:
    for index, message in enumerate(messages):
        role = message["role"]
        if role in ("system", "developer", "tool", "function"):
            continue
        given = message.get("tool_calls") or filter(None, [message.get("function_call")])
        calls = _with_results(list(given), messages, index + 1)
        text = _content(message.get("content") or message.get("refusal"))
        yield role, text, role == "assistant", calls, index


def _with_results(calls: list[Any], messages: list[Mapping[str, Any]], start: int) -> tuple[Call, ...]:
    """Match calls to the replies that follow them, by id or else by place. Ids may recur in later turns."""
    end = start
    while end < len(messages) and messages[end]["role"] in ("tool", "function"):
        end += 1
    replies = messages[start:end]
    by_id = {reply["tool_call_id"]: reply for reply in replies if reply.get("tool_call_id")}
    found = []
    for place, call in enumerate(calls):
        reply = by_id.get(call.get("id")) if by_id else replies[place] if place < len(replies) else None
        found.append(_call({**call, "result": _content(reply.get("content"))} if reply else call))
    return tuple(found)


def _call(given: Mapping[str, Any]) -> Call:
    fields = given["function"] if isinstance(given.get("function"), dict) else given
    arguments = fields.get("arguments") or {}
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    mapped = tuple(map(_call, given.get("counts_as") or ()))
    return Call(str(fields.get("name", "")), arguments, given.get("result"), mapped)


def _content(content: object) -> str:
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    return "" if content is None else _text(content)


def _from_legacy(turns: list[Mapping[str, Any]]) -> Iterator[_Entry]:
    for index, turn in enumerate(turns):
        for seat in ("agent", "customer"):
            if text := turn.get(f"{seat}_text"):
                yield seat, str(text), seat == "agent", (), index


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
