"""Decides whether a seller accepts the price that the customer has just named.

A false yes gives money away, so an acceptance counts only if nothing in the message works against it.
A firm one ("deal", "I can do that") may stand among other remarks. A mild one ("ok", "that's fair") could
answer anything, so it counts only beside courtesies, grumbling and the next steps of the sale.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from poc.files import Content
from poc_sales.reading.detectors.clauses import Clause, split
from poc_sales.reading.detectors.phrasebook import Phrasebook
from poc_sales.reading.detectors.stance import REACH, shared_patterns


class _Sign(Enum):
    """What a clause contributes."""

    FIRM = auto()
    MILD = auto()
    TURN = auto()
    """What follows outweighs what came before: "but", "you know what"."""
    RESIST = auto()
    TERMS = auto()
    """A condition or another offer."""
    REMARK = auto()


class _Phrases(Content):
    parts: dict[str, list[str]]
    patterns: dict[str, list[str]]


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    phrases = _Phrases.beside(__file__)
    book = Phrasebook(shared_patterns() | phrases.parts | phrases.patterns)
    return {name: book.compile(f"<{name}>") for name in phrases.patterns}


def _has(name: str, words: str) -> bool:
    return _patterns()[name].search(words) is not None


def seller_agrees(text: str) -> bool:
    """Whether this reply to a customer's price accepts it, now and without conditions."""
    signs = [sign for sentence in split(text) for sign in _signs(sentence)]
    accepted = [place for place, sign in enumerate(signs) if sign in (_Sign.FIRM, _Sign.MILD)]
    if not accepted or _Sign.TERMS in signs:
        return False
    turns = [place for place, sign in enumerate(signs[: accepted[-1]]) if sign is _Sign.TURN]
    standing = signs[max(turns, default=0) :]
    return _Sign.RESIST not in standing and (_Sign.FIRM in standing or _Sign.REMARK not in standing)


def _signs(sentence: list[Clause]) -> Iterator[_Sign]:
    accepted = False
    for clause in sentence:
        words = _patterns()["harmless"].sub("_", clause.words)
        if clause.contrast or _has("turn", words):
            yield _Sign.TURN
        sign = _sign(words, asked=clause.asked or _has("asking", words))
        sign = sign or (_Sign.MILD if _patterns()["willing"].fullmatch(clause.words) else None)
        if sign is _Sign.REMARK and clause.contrast and accepted:
            sign = _Sign.RESIST  # "That works, but ..."
        if sign:
            yield sign
        accepted = accepted or sign in (_Sign.FIRM, _Sign.MILD)


def _sign(words: str, *, asked: bool) -> _Sign | None:
    if _has("strings", words) or (asked and _has("counter_question", words)):
        return _Sign.TERMS
    if _has("resist", words):
        return _Sign.RESIST
    for cue in () if asked else _patterns()["firm"].finditer(words):
        before = words[max(0, cue.start() - REACH) : cue.start()].rstrip()
        return _Sign.RESIST if _has("void", before) else _Sign.FIRM
    rest = " ".join(_patterns()["filler"].sub("", words).split())
    if not asked and _patterns()["mild"].fullmatch(rest):
        return _Sign.MILD
    is_aside = _has("in_passing", words) or _patterns()["willing"].fullmatch(words)
    return _Sign.REMARK if rest and not is_aside else None
