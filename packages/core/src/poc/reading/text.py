"""Sentences, words, stems and phrase matching for English text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import Generic, TypeVar

from snowballstemmer import stemmer

T = TypeVar("T")

# A full stop after an initial or a title, as in "U.S. forces" or "Dr. Lee", ends no sentence.
_SENTENCE_END = re.compile(
    r"[.!?]\s(?<!\b[A-Za-z]\.[A-Za-z]\.\s)(?<!\b[MD]r\.\s)(?<!\bMs\.\s)(?<!\bMrs\.\s)(?<!\bvs\.\s)"
)
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W\d_]+)?|[;:!?(]|[.,](?!\d)")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:'[a-z]+)?|[;:!?(]|[.,](?![0-9])")
"""The same, and faster."""
_CACHED_WORDS = 50_000
_PLAIN = str.maketrans({"’": "'", "‘": "'", "—": ",", "–": ",", "\u200b": None})


def sentences(text: str) -> list[str]:
    """The text's sentences, each with its closing punctuation. A line break ends one too."""
    lines = _SENTENCE_END.sub(lambda end: f"{end[0]}\n", text).split("\n")
    return list(filter(None, map(str.strip, lines)))


def tokens(text: str) -> list[str]:
    """Lower-case words, numbers, and the punctuation marks that separate clauses."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).translate(_PLAIN).lower())


@lru_cache(maxsize=_CACHED_WORDS)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case word: the same for `reserve`, `reserved` and `reserving`."""
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(stemmer("english").stemWord(word))


class Phrases(Generic[T]):
    """Finds known phrases among words, in any inflection. Only whole words match. The longest phrase wins.

        Phrases([("money back", "refund"), ("money", "price")]).find(["your", "money", "back"])
        [(1, 3, ["refund"])]

    Write phrases as `tokens` gives words: in lower case, with spaces for hyphens.
    A word in `exact` matches only itself. That keeps apart words that share a stem, as `use` and `useful` do.
    """

    def __init__(self, entries: Iterable[tuple[str, T]], exact: Container[str] = ()) -> None:
        self._form = lru_cache(_CACHED_WORDS)(lambda word: f"={word}" if word in exact else stem(word))
        values: dict[tuple[str, ...], list[T]] = {}
        for phrase, value in entries:
            listed = values.setdefault(tuple(self.stems(phrase.split())), [])
            if value not in listed:
                listed.append(value)
        self._by_first: dict[str, list[tuple[list[str], list[T]]]] = {}
        for stems in sorted(filter(None, values), key=len, reverse=True):
            self._by_first.setdefault(stems[0], []).append((list(stems), values[stems]))

    def stems(self, words: Iterable[str]) -> list[str]:
        """The forms by which these words are matched."""
        return list(map(self._form, words))

    def find(self, words: Sequence[str]) -> list[tuple[int, int, list[T]]]:
        """`(start, end, values)` for each phrase in the words, from left to right and without overlaps."""
        stems, by_first, found, end = self.stems(words), self._by_first, [], 0
        for start in compress(count(), map(by_first.__contains__, stems)):
            if start >= end:
                for phrase, values in by_first[stems[start]]:
                    if len(phrase) == 1 or stems[start : start + len(phrase)] == phrase:
                        end = start + len(phrase)
                        found.append((start, end, values))
                        break
        return found
