"""Sentences, words, stems and phrase matching for English text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

T = TypeVar("T")

# A full stop after an initial or a title, as in "U.S. forces" or "Dr. Lee", ends no sentence.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Za-z]\.[A-Za-z]\.)(?<!\b[MD]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bvs\.)\s+|\n"
)
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W\d_]+)?|[;:!?(]|[.,](?!\d)")
_PLAIN = str.maketrans({"’": "'", "‘": "'", "—": ",", "–": ",", "\u200b": None})


def sentences(text: str) -> list[str]:
    """The text's sentences, each with its closing punctuation. A line break ends one too."""
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def tokens(text: str) -> list[str]:
    """Lower-case words, numbers, and the punctuation marks that separate clauses."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return _TOKEN.findall(text.lower())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case word: the same for `reserve`, `reserved` and `reserving`."""
    from snowballstemmer import stemmer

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
        self._exact = exact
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
        exact = self._exact
        return [f"={word}" if word in exact else stem(word) for word in words]

    def find(self, words: Sequence[str]) -> list[tuple[int, int, list[T]]]:
        """`(start, end, values)` for each phrase in the words, from left to right and without overlaps."""
        stems, by_first, found, end = self.stems(words), self._by_first, [], 0
        for start, first in enumerate(stems):
            if first in by_first and start >= end:
                for phrase, values in by_first[first]:
                    if len(phrase) == 1 or stems[start : start + len(phrase)] == phrase:
                        end = start + len(phrase)
                        found.append((start, end, values))
                        break
        return found
