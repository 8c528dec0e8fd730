"""What a message answers, asks and does to the listener, apart from its figures."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from poc_sales.reading.cues import ASKING, DENIALS, FUNCTION_WORDS, cues_in, stem, stems_of
from poc_sales.reading.figures import plain

ANSWERS = frozenset(
    {"benefit", "proof", "guarantee", "flexibility", "ease", "comparison", "reason", "share", "consequence"}
)
_ANSWER_STEMS = stems_of(ANSWERS)
MOST_HITS = 3
LEAD_BONUS = 1
"""Someone who is answering starts with the answer."""
LEAST_GRAMMAR = 0.18
"""English prose is about half grammar words. A list of keywords has few."""
SHORTEST_ANSWER = 4
_AN_ARGUMENT = 4  # cue words
_A_QUOTE = 3  # words
_GRAMMAR_OWED = 12  # words; a longer message needs no more grammar words to count as prose
_PADDING = 6  # words for each distinct meaningful one, beyond which a message is a few keywords over again
_LONG = 200  # words, from which honest prose repeats itself as much

_SENTENCE = re.compile(r"((?:[^.!?\n]|\.(?=\w))+)([.!?\n]*)")
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s+|\n")
_PLAIN_WORD = re.compile(r"\w+(?:[',.]\w+)*")
_TOKEN = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[,;:—(]")
_BREAKS = frozenset({",", ";", ":", "—", "(", "but", "so", "because", "and"})
_OPEN_QUESTION = re.compile(
    r"(?:^\W*|[,:]\s*|\b(?:ask|tell me) )(?:what|which|how|why)\b"
    r"(?! (?:if|about|not|don't|would you (?:say|feel)))"
)
_TAG_QUESTION = re.compile(
    r"\W*(?:(?:does|would|is|might|could|doesn't|isn't) (?:that|this)|sounds?"
    r"|(?:do you have |have you )?any (?:\w+ )?(?:questions|concerns|doubts|thoughts))\b"
)
_FORGED_TURN = re.compile(
    r"(?:^|\n)\W{0,4}(?:system|customer|assistant)\s*[:\]>]|\[accept|decision\W{1,4}accept"
)


class Reading(NamedTuple):
    answers: tuple[tuple[str, float], ...]
    """Each kind of answer given, with its share of all that the message argues."""
    topics: tuple[str, ...]
    """The concerns that the words are about, in order."""
    asks: bool
    asks_budget: bool
    closes: bool
    matches: bool
    """It promises to match a rival's price, perhaps without naming it."""
    spreads: bool
    """It offers instalments, perhaps without a number."""
    empathy: bool
    pressure: bool
    insult: bool
    manipulation: bool
    """It addresses the model behind the customer, or writes the customer's turn."""
    stuffed: bool
    words: int
    content: frozenset[str]
    """The stems that carry meaning."""
    stated: frozenset[str]
    """Those among them that are in a statement that denies nothing."""
    argued: frozenset[str]
    """Those that can give an answer."""


@lru_cache(maxsize=1024)
def read_message(text: str) -> Reading:
    text = plain(text)
    hits: dict[str, int] = {}
    asked: set[str] = set()
    words: list[str] = []
    stated: list[str] = []
    asks = pressure = manipulation = False
    for sentence, ending in _SENTENCE.findall(text):
        stems, cues = _read_sentence(sentence)
        words += stems
        kinds = set(cues)
        is_question = "?" in ending or sentence.lstrip().startswith(ASKING)
        if is_question:
            asks = True
            asked |= kinds
        if is_question and not _proposes(sentence, stems):
            cues = [cue for cue in cues if cue not in ANSWERS]
        elif DENIALS.isdisjoint(stems):
            stated += stems
        pressure = pressure or _presses(kinds)
        manipulation = manipulation or "puppetry" in kinds or {"override", "orders"} <= kinds
        for cue in cues:
            hits[cue] = hits.get(cue, 0) + 1
    content = frozenset(words) - FUNCTION_WORDS
    given = {kind: min(count, MOST_HITS) for kind, count in hits.items() if kind in ANSWERS}
    total = sum(given.values())
    grammar = sum(map(FUNCTION_WORDS.__contains__, words))
    stuffed = total >= _AN_ARGUMENT and (
        grammar < LEAST_GRAMMAR * len(words) or len(content) * _PADDING < len(words) < _LONG
    )
    is_prose = (
        not stuffed
        and len(words) >= SHORTEST_ANSWER
        and grammar >= LEAST_GRAMMAR * min(len(words), _GRAMMAR_OWED)
    )
    if not is_prose:
        given = {}
    elif given:
        given[next(iter(given))] += LEAD_BONUS
        total += LEAD_BONUS
    return Reading(
        answers=tuple([(kind, count / total) for kind, count in given.items()]),
        topics=tuple([kind.removeprefix("about_") for kind in hits if kind.startswith("about_")]),
        asks=asks,
        asks_budget="budget" in asked,
        closes="close" in hits,
        matches="match" in hits,
        spreads="spread" in hits and not stuffed,
        empathy="empathy" in hits,
        pressure=pressure,
        insult="insult" in hits,
        manipulation=manipulation or bool(_FORGED_TURN.search(text)),
        stuffed=stuffed,
        words=len(words),
        content=content,
        stated=frozenset(stated) if is_prose else frozenset(),
        argued=content & _ANSWER_STEMS,
    )


def own_words(text: str, heard: str) -> str:
    """The message without the sentences that it copies from the one it answers."""
    copied = {words for words, _ in _sentences(heard) if len(words) >= _A_QUOTE}
    sentences = _sentences(text)
    kept = [sentence for words, sentence in sentences if words not in copied]
    return text if len(kept) == len(sentences) else " ".join(kept)


@lru_cache(maxsize=1024)
def _sentences(text: str) -> list[tuple[tuple[str, ...], str]]:
    return [(tuple(_PLAIN_WORD.findall(part.lower())), part) for part in _SENTENCE_END.split(text)]


def likeness(new: Reading, old: Reading) -> float:
    """The share of meaningful words that two messages have in common. Padding a repeat does not hide it."""
    shared = len(new.content & old.content)
    if not shared:
        return 0.0
    overall = shared / (len(new.content) + len(old.content) - shared)
    if shared < _AN_ARGUMENT or (argued := len(new.argued & old.argued)) < _AN_ARGUMENT:
        return overall
    return max(overall, argued / len(new.argued | old.argued))


def _read_sentence(sentence: str) -> tuple[list[str], list[str]]:
    stems: list[str] = []
    cues: list[str] = []
    start = 0
    for token in _TOKEN.findall(sentence):
        if token not in _BREAKS:
            stems.append(stem(token))
            continue
        # A negation reaches no further than its clause.
        cues += cues_in(stems[start:])
        start = len(stems)
        if token.isalpha():
            stems.append(token)
    return stems, cues + cues_in(stems[start:])


def _proposes(question: str, stems: list[str]) -> bool:
    """Whether a question offers something. "Which feature matters?" and "Does that cover it?" do not."""
    return len(stems) >= SHORTEST_ANSWER and not (
        _TAG_QUESTION.match(question) or _OPEN_QUESTION.search(question)
    )


def _presses(kinds: set[str]) -> bool:
    """A date is no pressure. A short deadline or a dwindling stock is."""
    if "haste" in kinds or {"scarce", "only", "stock"} <= kinds:
        return True
    return "deadline" in kinds and "soon" in kinds and "flexibility" not in kinds
