"""The `words` grammar for a domain's own concerns and decisions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from poc.reading import Phrases, sentences, stem, tokens
from poc_sales.reading.cues import FUNCTION_WORDS
from poc_sales.reading.message import read_message

_SHORTEST_KEYWORD = 4
_NEGATION_REACH = 3  # words
_CONDITIONS = frozenset(["?", "if", "unless", "maybe", "might"])
_BY_ROLE, _HINT = 0.9, 0.3
"""What a match through a concern's role and a hint count for, where one of its own keywords counts 1."""


class Keywords(NamedTuple):
    """What shows that a text is about one concern."""

    concern: str
    role: str | None
    words: tuple[str, ...]
    hints: tuple[str, ...] = ()
    """Words taken from its examples. One alone may be chance, so it takes two."""


def distinctive_words(examples: Mapping[str, Iterable[str]]) -> dict[str, tuple[str, ...]]:
    """For each name, the longer words that occur in its examples and in no other's."""
    used = {name: sorted(set(tokens(" ".join(texts))) - FUNCTION_WORDS) for name, texts in examples.items()}
    users = Counter(found for words in used.values() for found in set(map(stem, words)))
    return {
        name: tuple(word for word in words if len(word) >= _SHORTEST_KEYWORD and users[stem(word)] == 1)
        for name, words in used.items()
    }


def scores(text: str, keywords: tuple[Keywords, ...], roles: Mapping[str, float]) -> dict[str, float]:
    """Each concern's share of the matches, the best first. `roles` is what the sales grammar found."""
    hits = {name: _BY_ROLE * (1 + roles[role]) / 2 for name, role, *_ in keywords if role and role in roles}
    words = tokens(text)
    for _, _, names in _phrases(tuple((each.concern, each.words) for each in keywords)).find(words):
        hits |= {name: hits.get(name, 0) + 1 for name in names}
    for _, _, names in _phrases(tuple((each.concern, each.hints) for each in keywords)).find(words):
        hits |= {name: hits.get(name, 0) + _HINT for name in names}
    hits = {name: count for name, count in hits.items() if count > _HINT}
    total = sum(hits.values())
    return {name: hits[name] / total for name in sorted(hits, key=lambda name: -hits[name])}


@lru_cache(maxsize=2048)
def raised_in(text: str, keywords: tuple[Keywords, ...]) -> Mapping[str, float]:
    """The concerns that a customer's message raises, the likeliest first."""
    topics = read_message(text).topics
    # Rivals and doubts are often put in terms of price, so the other topic is the real one.
    ranked = sorted(topics, key=lambda topic: topic != "value")[::-1]
    return scores(text, keywords, {role: 1 / place for place, role in enumerate(ranked, 1)})


def last_stated(text: str, phrases: tuple[tuple[str, tuple[str, ...]], ...]) -> str | None:
    """The label of the last phrase that is stated outright. `open` if one is only asked, denied or hedged."""
    found = None
    for words in map(tokens, sentences(text)):
        for start, _, labels in _phrases(phrases).find(words):
            is_plain = _CONDITIONS.isdisjoint(words) and not _denies(words[:start][-_NEGATION_REACH:])
            found = labels[0] if is_plain or labels[0] == "request" else found or "open"
    return found


def _denies(before: Sequence[str]) -> bool:
    clause = " ".join(before).rpartition(",")[2].split()
    return any(word in ("not", "never") or word.endswith("n't") for word in clause)


@lru_cache(maxsize=64)
def _phrases(entries: tuple[tuple[str, tuple[str, ...]], ...]) -> Phrases[str]:
    return Phrases(
        ((" ".join(tokens(phrase)), name) for name, phrases in entries for phrase in phrases), FUNCTION_WORDS
    )
