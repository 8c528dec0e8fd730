"""Finds the words that judges quoted in the lines of a transcript."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from poc.files.printable import printable
from poc.store.result import Score


def quoted(score: Score, result: Mapping[str, Any]) -> dict[tuple[int | None, str, str], list[str]]:
    """The text to mark, by the `source`, kind and seat of the lines that it is in.

    A judge numbers turns and writes tool calls in its own way, so a quoted call is marked by its name.
    """
    quotes = [quote for one in score.judged for quote in one.quotes if quote.text]
    if not quotes:
        return {}
    from poc.judges.transcript import read_transcript

    messages, found = read_transcript(result).messages, defaultdict(list)
    for turn, text in quotes:
        for message in messages[turn - 1 : turn]:
            seat = message.speaker.removesuffix(" (before play)")
            if words := _within(text, message.shown, message.text):
                found[message.source, "words", seat].append(printable(words))
            if text not in message.text:
                names = [call.name for call in message.calls if text in str(call) or f"{call.name}(" in text]
                found[message.source, "tool", seat] += names
    return found


def _within(quote: str, shown: str, words: str) -> str:
    """The part of a quote that is in a turn's words, which follow its tool calls in `shown`."""
    if quote in words:
        return quote
    start = shown.find(quote)
    return quote[max(0, len(shown) - len(words) - start) :] if start >= 0 else ""


def pieces(text: str, quotes: Iterable[str]) -> list[tuple[str, bool]]:
    """The text in stretches, each with whether it is quoted. Quotes may overlap."""
    marked = {
        place
        for quote in quotes
        if (start := text.find(quote)) >= 0
        for place in range(start, start + len(quote))
    }
    if not marked:
        return [(text, False)]
    runs = groupby(enumerate(text), lambda one: one[0] in marked)
    return [("".join(letter for _, letter in run), is_marked) for is_marked, run in runs]
