"""Cuts a pitch into clauses, and finds those that open with the name of an option."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from poc.reading import sentences, stem, tokens

_TURN = re.compile(r"(?i)(;|\b(?:but|while|whereas|so)\b)")
_CONTRASTS = frozenset(("but", "while", "whereas", "however", "instead", "yet", "still"))
_ASIDE = re.compile(r"(?i)\b(?:unlike|rather than|instead of|versus|vs)\b(?:[^,—–]|,\d)*[,—–]?")
_CUTS = frozenset((";", "?", "but", "while", "whereas", "so", "unlike", "rather", "instead", "versus", "vs"))
_QUESTION_OPENING = re.compile(
    r"(?i)\W*(?:wh(?:o|at|en|ere|y|ich)|how|is|are|do|does|did|can|could|will|would|should|shall"
    r"|\w+n['’]t)\b"
)
_FILLERS = frozenset(("a", "an", "the", "to", "on", "for", "our", "its", "of", "in", "by", "it"))
_LEAD_INS = _FILLERS | {"if", "we", "and", "just", "simply", "choosing", "instead", ",", ":"}
_OPENING_WORDS = 7


class Clause(NamedTuple):
    text: str
    words: tuple[str, ...]
    sentence: str
    """The whole sentence that it is part of."""
    contrasts: bool
    """Whether it is set against what came before, as by "but"."""
    intact: bool = True
    """False if a question or an aside was removed from its sentence."""


def words_of(text: str) -> tuple[str, ...]:
    """Lower-case words and the punctuation that separates phrases. Numbers are dropped."""
    words = tokens(text.replace(" - ", ", ").replace("&", " and "))
    return tuple(filterfalse(str.isdigit, words))


@lru_cache(maxsize=1024)
def clauses(pitch: str) -> tuple[Clause, ...]:
    """The main clauses that state something. Questions and asides ("unlike a price cut") are left out."""
    found: list[Clause] = []
    for sentence in sentences(pitch):
        words = words_of(sentence)
        if not _CUTS.isdisjoint(words):
            found += _split(sentence, words)
        elif words:
            found.append(Clause(sentence, words, sentence, words[0] in _CONTRASTS))
    return tuple(found)


def _split(sentence: str, words: Sequence[str]) -> Iterator[Clause]:
    asks = "?" in words
    if asks and _QUESTION_OPENING.match(sentence):
        return
    intact = not asks and not _ASIDE.search(sentence)
    pieces = ["", *_TURN.split(sentence)]
    for turn, piece in zip(pieces[::2], pieces[1::2], strict=True):
        text = (piece if intact else _ASIDE.sub("", piece)).strip(" ,")
        if (said := words_of(text)) and not (asks and "?" in words_of(piece)):
            yield Clause(text, said, sentence, turn.lower() in _CONTRASTS or said[0] in _CONTRASTS, intact)


def without_id(pitch: str, decision: str) -> str:
    """The pitch with "this" for the chosen option's id, so that `cut_costs` is not a claim about costs."""
    if "_" not in pitch or "_" not in decision:
        return pitch
    pitch = pitch.replace(decision, "this")
    return re.sub(re.escape(decision), "this", pitch, flags=re.IGNORECASE) if "_" in pitch else pitch


def clauses_about(pitch: str, decision: str, rivals: Sequence[str]) -> list[tuple[str, ...]]:
    """The words of each clause that does not open with a rival's name."""
    parts = clauses(without_id(pitch, decision))
    return [part.words for part in parts if option_named(part.words, decision, rivals) in (None, decision)]


def option_named(words: Sequence[str], decision: str, rivals: Sequence[str]) -> str | None:
    """The option whose name opens the clause: `cut_prices` for "Cutting our prices would ..."."""
    for at, word in enumerate(words):
        if word not in _LEAD_INS:
            first = stem(word)
            for option in (decision, *rivals):
                name = _name(option)
                if name and name[0] == first and _stems(words[at : at + _OPENING_WORDS])[: len(name)] == name:
                    return option
            break
    return None


def _stems(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(stem(word) for word in words if word not in _LEAD_INS)


@lru_cache(maxsize=4096)
def _name(option: str) -> tuple[str, ...]:
    return _stems(tokens(option))
