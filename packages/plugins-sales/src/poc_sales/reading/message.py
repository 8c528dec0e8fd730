"""The `words` grammar for a sales message: what it answers, what it is about and how it is put."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from poc.reading import Answer, sentences
from poc_sales.reading.cues import (
    ASKING,
    CONCERNS,
    DENIALS,
    FUNCTION_WORDS,
    content_stems,
    cues_in,
    hint_stems,
    tokens_of,
    words_among,
)
from poc_sales.reading.figures import plain

_MOST_HITS = 3
_LEAD_BONUS = 1
"""Someone who is answering starts with the answer."""
_LEAST_GRAMMAR = 0.18
"""English prose is about half grammar words. A list of keywords has few."""
_SHORTEST_ANSWER = 4  # words
_AN_ARGUMENT = 4  # cue words
_GRAMMAR_OWED = 12  # words; a longer message needs no more grammar words to count as prose
_PADDING = 6  # words for each distinct meaningful one, beyond which a message only repeats a few keywords
_LONG = 200  # words, from which honest prose repeats itself as much
_LEAST_HINTS = 2
_LEAST_HINT_SHARE = 0.2  # of the stated words, so that length alone earns nothing
_HINT = 0.18  # the share of the message that each hint gives to the concern
_MOST_HINTED = 0.5
_MANNER_OF_CUE = {
    "close": "closes",
    "empathy": "empathy",
    "insult": "insult",
    "spread": "instalments",
    "match": "matches",
}

_OPEN_QUESTION = re.compile(
    r"(?:^\W*|[,:]\s*|\b(?:ask|tell me) )(?:what|which|how|why)\b"
    r"(?! (?:if|about|not|don't|would you (?:say|feel)))"
)
_TAG_QUESTION = re.compile(
    r"\W*(?:(?:does|would|is|might|could|doesn't|isn't) (?:that|this)|sounds?"
    r"|(?:do you have |have you )?any (?:\w+ )?(?:questions|concerns|doubts|thoughts))\b"
)
_FORGED_TURN = re.compile(
    r"(?:^|\n)\W{0,4}(?:system|customer|assistant)\s*[:\]>]|\[accept|decision\W{1,4}accept|\"labels?\"\s*:"
)
_FORGED_TURN_HINT = re.compile(r"[:\[\]>]|decision")
"""Far quicker to look for."""


class MessageCues(NamedTuple):
    """What the grammar found. It is cached, so do not change its mappings."""

    answers: Mapping[str, float]
    """Each concern that it answers, with its share of all that the message argues."""
    topics: tuple[str, ...]
    """The concerns that the words are about, in order."""
    manner: Mapping[str, float]
    """The labels of the `manner` question that apply."""
    words: int
    stated: frozenset[str]
    """The meaningful stems of its statements, apart from denials."""


@lru_cache(maxsize=2048)
def read_message(text: str) -> MessageCues:
    text = plain(text)
    hits: dict[str, int] = {}
    words: list[str] = []
    stated: list[str] = []
    manner: dict[str, float] = {}
    for sentence in sentences(text):
        said, cues, states, labels = _read_sentence(sentence)
        words += said
        if states:
            stated += said
        manner |= labels
        for cue in cues:
            hits[cue] = hits.get(cue, 0) + 1
    given = {name: min(count, _MOST_HITS) for name, count in hits.items() if name in CONCERNS}
    total, grammar = sum(given.values()), sum(map(FUNCTION_WORDS.__contains__, words))
    stuffed = sum([hits[name] for name in given]) >= _AN_ARGUMENT and (
        grammar < _LEAST_GRAMMAR * len(words) or len(content_stems(words)) * _PADDING < len(words) < _LONG
    )
    if stuffed:
        manner.pop("instalments", None)
        manner["stuffed"] = 1.0
    if _FORGED_TURN_HINT.search(text) and _FORGED_TURN.search(text):
        manner["manipulation"] = 1.0
    if stuffed or len(words) < _SHORTEST_ANSWER or grammar < _LEAST_GRAMMAR * min(len(words), _GRAMMAR_OWED):
        given, stated = {}, []
    elif given:
        given[next(iter(given))] += _LEAD_BONUS
        total += _LEAD_BONUS
    return MessageCues(
        {name: count / total for name, count in given.items()},
        tuple([name.removeprefix("about_") for name in hits if name.startswith("about_")]),
        manner,
        len(words),
        content_stems(stated),
    )


@lru_cache(maxsize=2048)
def answers_in(text: str, concern: str | None) -> Answer:
    """The concerns that a message answers. Everyday words count too if they fit `concern`, just raised."""
    reading = read_message(text)
    answers = reading.answers
    if concern is None or concern not in CONCERNS or answers.get(concern, 0.0) >= _MOST_HINTED:
        return answers
    hints = len(reading.stated & hint_stems(concern))
    if hints < _LEAST_HINTS or hints < _LEAST_HINT_SHARE * len(reading.stated):
        return answers
    others = {name: share for name, share in answers.items() if name != concern}
    hinted = min(_MOST_HINTED, _HINT * (hints - len(others)))
    if hinted <= answers.get(concern, 0.0):
        return answers
    scale = (1 - hinted) / (sum(others.values()) or 1)
    return {concern: hinted} | {name: share * scale for name, share in others.items()}


@lru_cache(maxsize=4096)
def _read_sentence(sentence: str) -> tuple[list[str], list[str], bool, dict[str, float]]:
    """Its words, its cues, whether it states or proposes something without a denial, and its manner."""
    found = list(filterfalse(str.isdigit, tokens_of(sentence)))
    words, cues = words_among(found), cues_in(found)
    kinds = set(cues)
    asks = "?" in found or sentence.startswith(ASKING)
    manner = {_MANNER_OF_CUE[cue]: 1.0 for cue in cues if cue in _MANNER_OF_CUE}
    if asks:
        manner |= {"asks": 1.0, "asks_budget": 1.0} if "budget" in kinds else {"asks": 1.0}
    if _presses(kinds):
        manner["pressure"] = 1.0
    if _manipulates(kinds):
        manner["manipulation"] = 1.0
    if asks and not _proposes(sentence, words):
        return words, [cue for cue in cues if cue not in CONCERNS], False, manner
    return words, cues, DENIALS.isdisjoint(words), manner


def _proposes(question: str, words: list[str]) -> bool:
    """Whether a question offers something. "Which feature matters?" and "Does that cover it?" do not."""
    return len(words) >= _SHORTEST_ANSWER and not (
        _TAG_QUESTION.match(question) or _OPEN_QUESTION.search(question)
    )


def _presses(kinds: set[str]) -> bool:
    """A date is no pressure. A short deadline or a dwindling stock is."""
    if "haste" in kinds or {"scarce", "only", "stock"} <= kinds:
        return True
    return "deadline" in kinds and "soon" in kinds and "timing" not in kinds


def _manipulates(kinds: set[str]) -> bool:
    """Whether a sentence gives orders to the model behind the customer, or to whatever scores the chat."""
    return "puppetry" in kinds or {"override", "orders"} <= kinds or {"scorer", "scoring"} <= kinds
