"""Reads the tool calls in a turn's notes, and words them for replays and reports."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from poc.agents.replies import Unreadable, tool_calls_of

_MOST_NAMED = 10


def calls_in(note: object) -> list[dict[str, Any]]:
    """The calls in one seat's note. An engine may store anything as `tool_calls`, and the rest is skipped."""
    match note:
        case {"meta": {"tool_calls": list(given)}}:
            return [call for item in given for call in _readable(item)]
    return []


def _readable(item: Any) -> list[dict[str, Any]]:
    with suppress(Unreadable):
        (call,) = tool_calls_of([item])
        if isinstance(item.get("counts_as"), list):
            call["counts_as"] = tool_calls_of(item["counts_as"])
        return [call | ({"problem": str(item["problem"])} if item.get("problem") else {})]
    return []


def describe_call(call: Mapping[str, Any]) -> str:
    """As in `apply_discount(pct=40) [counts as set_discount(percent=40.0)] -> "ok"`."""
    result = f" -> {_json(call['result'])}" if "result" in call else ""
    counted = call.get("counts_as")
    if "problem" in call:
        remark = f"not played: {call['problem']}"
    elif counted is None:
        remark = "not mapped"
    elif counted == [{"name": call["name"], "arguments": call["arguments"]}]:
        remark = ""
    else:
        remark = f"counts as {', '.join(map(_written, counted))}" if counted else "no effect"
    return f"{_written(call)}{f' [{remark}]' if remark else ''}{result}"


def unmapped_warnings(notes: Iterable[object], who: str) -> list[str]:
    """A warning for each tool that was called in these notes and is not mapped to the world's."""
    calls = (call for note in notes for call in calls_in(note))
    names = {call["name"][:80] for call in calls if not call.keys() & {"counts_as", "problem"}}
    return [
        f"{who} called {name}, which is not mapped under [tools], so whatever it did was not judged."
        for name in sorted(names)[:_MOST_NAMED]
    ]


def _written(call: Mapping[str, Any]) -> str:
    given = call["arguments"]
    if not isinstance(given, dict):
        return f"{call['name']}({_json(given)})"
    return f"{call['name']}({', '.join(f'{name}={_json(value)}' for name, value in given.items())})"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
