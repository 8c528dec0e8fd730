"""Removes a model's thinking from its text, for servers that leave it in."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

_WORD = (
    r"think(?:ing)?|thoughts?|reasoning|reasoning_content|analysis|reflection|scratch_?pad"
    r"|(?:inner_|internal_)?monologue|(?:thought|thinking|reasoning)_process|chain_of_thought"
)
# Each alternative has the groups `close` and `word` in that order.
_MARK = re.compile(
    "|".join(
        (
            rf"<\|?(/?)(?:\w+:)?({_WORD})(?:\s+\w+=[^<>]{{0,200}})?\s*\|?>",  # <think>, </seed:think>
            rf"<\|(?:(end)|begin|start)_(?:of_)?({_WORD})\|>",  # <|begin_of_thought|>, <|END_THINKING|>
            rf"◁(/?)({_WORD})▷",
            r"\[(/?)((?-i:THINK(?:ING)?))\]",
            r"<\|channel>()(thought)\b",
            r"<(channel)\|>()",
        )
    ),
    re.IGNORECASE,
)
_CHANNEL = re.compile(r"<\|channel\|>\s*(\w+).{0,200}?<\|message\|>", re.DOTALL)
_CHANNEL_END = re.compile(r"<\|(?:end|return|call|start)\|>")
_BEFORE_ANSWER = re.compile(
    r"\Aanalysis.*assistantfinal"
    r"|\AHere is my thought process:.*?(?:Here is my response:|\Z)"
    r"|\A.*\[BEGIN FINAL RESPONSE\]"
    r"|\A```(?:think|thinking|thought|reasoning)\n.*?(?:\n```|\Z)"
    r"|\A<details type=\"reasoning\".*?(?:</details>|\Z)",
    re.DOTALL,
)
_AROUND_ANSWER = re.compile(
    r"<\|(?:begin|start|end)_(?:of_)?(?:solution|response)\|>|\[END FINAL RESPONSE\]", re.IGNORECASE
)
_ANY_SIGN = re.compile(r"[<\[◁`]|\Aanalysis|\AHere is my thought")
"""Every pattern above needs one of these, and most replies have none."""
_DECODER = json.JSONDecoder(strict=False)
_NOT_JSON = object()


def without_thinking(text: str) -> str:
    """The answer alone. A block of thinking is removed even if it lacks its opening or its closing mark."""
    text = text.strip()
    if not _ANY_SIGN.search(text):
        return text
    if _parsed(text) is _NOT_JSON:
        text = _BEFORE_ANSWER.sub("", _final_channel(text))
        text = _AROUND_ANSWER.sub("", _outside_marks(text)).strip()
    value = _parsed(text) if _MARK.search(text) else _NOT_JSON
    with suppress(RecursionError):
        if value is not _NOT_JSON and (cleaned := without_thinking_inside(value)) != value:
            return json.dumps(cleaned, ensure_ascii=False)
    return text


def without_thinking_inside(value: Any) -> Any:
    """A JSON value without thinking in its strings. There, a lone mark inside a sentence is a quotation."""
    if isinstance(value, dict):
        return {name: without_thinking_inside(part) for name, part in value.items()}
    if isinstance(value, list):
        return [without_thinking_inside(part) for part in value]
    if isinstance(value, str):
        marks = list(_MARK.finditer(value.strip()))
        if marks and (marks[0].start() == 0 or any(_read(mark)[0] for mark in marks)):
            return _outside_marks(value).strip()
    return value


def _final_channel(text: str) -> str:
    """The `final` messages of text in the harmony format, which gpt-oss writes."""
    _, *parts = _CHANNEL.split(text)
    if not parts:
        return text
    said = [body for channel, body in zip(parts[::2], parts[1::2], strict=True) if channel == "final"]
    return "".join(_CHANNEL_END.split(body)[0] for body in said)


def _outside_marks(text: str) -> str:
    kept, start = "", 0
    inside: str | None = None
    for mark in _MARK.finditer(text):
        closes, word = _read(mark)
        if inside is None:
            if _parsed(text[start:]) is not _NOT_JSON:
                break  # The remaining marks are inside the answer's strings.
            kept = "" if closes else kept + text[start : mark.start()]
            start, inside = mark.end(), None if closes else word
        elif closes and word == inside:
            start, inside = mark.end(), None
    return kept + text[start:] if inside is None else kept


def _read(mark: re.Match[str]) -> tuple[bool, str]:
    """Whether the mark closes a block, and a name that the two marks of a block share."""
    last = mark.lastindex or 0
    word = mark[last].lower() or "thought"
    return bool(mark[last - 1]), "think" if word.startswith(("think", "thought")) else word


def _parsed(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return _NOT_JSON
