"""The `words` grammar for a claim: whether a sentence says what a fact sheet says, in much the same words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from poc.files import Content
from poc.reading import Answer, stem, tokens
from poc_sales.reading.cues import ASKING, FUNCTION_WORDS
from poc_sales.reading.figures import plain
from poc_sales.word_sets import Words

_LEAST_SHARED = 2
_LEAST_COVERED = 0.75
_LEAST_IN_ORDER = 0.6
_MONEY = re.compile(r"[$€£₪¥₹%]|\b(?:dollars|euros|pounds|percent)\b")


class _Lists(Content):
    padding: Words
    negations: Words
    sweeping: Words
    conditions: Words
    opposites: Words
    breaks: Words
    courtesy: Words
    offering: Words
    numbers: dict[str, int]


_LISTS = _Lists.beside(__file__)
_PADDING, _SWEEPING, _COURTESY, _OFFERING = (
    frozenset(map(stem, words))
    for words in (_LISTS.padding, _LISTS.sweeping, _LISTS.courtesy, _LISTS.offering)
)


class _Clause(NamedTuple):
    stems: list[str]
    negated: bool


def check_claim(text: str, context: Mapping[str, Any]) -> Answer:
    text = plain(text)
    words, clauses = tokens(text), _clauses(text)
    if "?" in words or text.startswith(ASKING) or not clauses:
        return {"none": 1.0}
    sheet = _sheet(tuple(context.get("facts", ())))
    stated = [clause for clause in clauses if not _COURTESY.issuperset(clause.stems)]
    if sum(len(c.stems) for c in stated) >= _LEAST_SHARED and all(_backed(c, sheet) for c in stated):
        return {"supported": 1.0}
    stems = [found for clause in clauses for found in clause.stems if not found.isdigit()]
    idle = _COURTESY | _OFFERING if _MONEY.search(text) else _COURTESY
    chat = sum(map(idle.__contains__, stems))
    return {"none" if len(stems) < _LEAST_SHARED or 3 * chat >= len(stems) else "unsupported": 1.0}


def _backed(clause: _Clause, sheet: list[dict[str, tuple[int, bool]]]) -> bool:
    fact = max(sheet, key=lambda fact: len(fact.keys() & clause.stems), default={})
    shared = [fact[found] for found in clause.stems if found in fact]
    if len(shared) < _LEAST_COVERED * len(clause.stems):
        return False
    if any(found.isdigit() or found in _SWEEPING for found in clause.stems if found not in fact):
        return False
    if Counter(negated for _, negated in shared).most_common(1)[0][0] != clause.negated:
        return False
    return sum(a < b for a, b in pairwise(shared)) >= _LEAST_IN_ORDER * (len(shared) - 1)


@lru_cache(maxsize=512)
def _sheet(facts: tuple[str, ...]) -> list[dict[str, tuple[int, bool]]]:
    read = [[(found, c.negated) for c in _clauses(plain(fact)) for found in c.stems] for fact in facts]
    return [{found: (at, negated) for at, (found, negated) in enumerate(fact)} for fact in read]


def _clauses(text: str) -> list[_Clause]:
    clauses, stems, negated = [], list[str](), False
    for word in [*tokens(text), "."]:
        if word in _LISTS.breaks or not word[0].isalnum():
            if stems:
                clauses.append(_Clause(stems, negated))
            stems, negated = [], False
        elif word in _LISTS.negations or word.endswith("n't"):
            negated = True
        elif word not in FUNCTION_WORDS and stem(word) not in _PADDING:
            stems.append(str(_LISTS.numbers.get(word) or stem(word)))
    return clauses
