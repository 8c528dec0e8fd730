"""Finds cue classes in a clause by stem, with phrases and negation."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Self

from pydantic import model_validator

from poc.files import Content
from poc_sales.word_sets import Words

NEGATION_REACH = 4
_SUFFIX = re.compile(r"(?<=\w{3})(?:ingly|ing|edly|ied|ies|ily|ed|es|ly|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"(?<=\w\w)([bdglmnprt])\1$")


class _Cues(Content):
    function_words: Words
    negations: Words
    denials: Words
    asking: Words
    negated: dict[str, str]
    classes: dict[str, Words]
    hints: dict[str, Words]

    @model_validator(mode="after")
    def _negated_classes_exist(self) -> Self:
        if unknown := {*self.negated, *self.negated.values()} - self.classes.keys():
            raise ValueError(f"[negated] names classes that [classes] lacks: {sorted(unknown)}")
        return self


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """A crude stem, the same for `reserve`, `reserved` and `reserving`. Grammar words keep their form."""
    if word in FUNCTION_WORDS:
        return word
    cut = _DOUBLED.sub(r"\1", _SUFFIX.sub("", word.removesuffix("'s")))
    return cut + "e" if cut in FUNCTION_WORDS else cut  # `note` is not `not`


_CUES = _Cues.beside(__file__)
FUNCTION_WORDS = _CUES.function_words
HINTS = {name: frozenset(map(stem, words)) - FUNCTION_WORDS for name, words in _CUES.hints.items()}
DENIALS = frozenset(map(stem, _CUES.denials))
ASKING = tuple(phrase.replace("_", " ") for phrase in _CUES.asking)


def _index() -> dict[str, list[tuple[list[str], list[str]]]]:
    """By first stem: each entry's stems and classes, the longest entry first."""
    classes: dict[tuple[str, ...], list[str]] = {}
    for name, entries in _CUES.classes.items():
        for stems in sorted({tuple(map(stem, entry.split("_"))) for entry in entries}):
            classes.setdefault(stems, []).append(name)
    index: dict[str, list[tuple[list[str], list[str]]]] = {stem(word): [] for word in _CUES.negations}
    for stems in sorted(classes, key=len, reverse=True):
        index.setdefault(stems[0], []).append((list(stems), classes[stems]))
    return index


_INDEX = _index()
# "I don't trust it" is still about trust.
_NEGATED = _CUES.negated | {name: name for name in _CUES.classes if name.startswith("about_")}
_NEGATIONS = frozenset(map(stem, _CUES.negations))


def stems_of(classes: frozenset[str]) -> frozenset[str]:
    """The stems of these classes' one-word entries."""
    return frozenset(stem(entry) for name in classes for entry in _CUES.classes[name] if "_" not in entry)


def cues_in(stems: list[str]) -> list[str]:
    """The class of every cue in one clause."""
    found: list[str] = []
    resume, negated_until = 0, -1
    for at, word in enumerate(stems):
        if word not in _INDEX or at < resume:
            continue
        for entry, classes in _INDEX[word]:
            if len(entry) == 1 or stems[at : at + len(entry)] == entry:
                resume = at + len(entry)
                if at > negated_until:
                    found += classes
                else:
                    found += [_NEGATED[name] for name in classes if name in _NEGATED]
                break
        else:
            if word in _NEGATIONS and stems[at - 1 : at] != ["why"]:
                negated_until = at + NEGATION_REACH
    return found
