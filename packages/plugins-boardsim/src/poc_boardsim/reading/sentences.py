"""Cuts a pitch into words and sentences, and sets aside what is said of other options."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|[.!?;:](?!\d)|,(?!\d)|[\n(]")
_PLAIN = str.maketrans({"’": "'", "‘": "'", "—": ",", "–": ",", "&": " and ", "\u200b": None})
_ENDS = frozenset(".!?;\n")
_TURNS = frozenset(("but", "while", "whereas", "so"))
_CONTRASTS = frozenset(("unlike", "than", "instead", "versus", "vs"))
_FILLERS = frozenset(("a", "an", "the", "to", "on", "for", "our", "its", "of", "in", "by", "it"))
_LEAD_INS = _FILLERS | {"if", "we", "and", "just", "simply", "choosing", ",", ":"}
_STEM = 3


def words_of(text: str) -> list[str]:
    """Lower-case words and the punctuation that separates clauses. Numbers are dropped."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return _WORD.findall(text.lower().replace(" - ", ","))


def sentences_about(pitch: str, decision: str, rivals: Sequence[str]) -> Iterator[list[str]]:
    """Each sentence or main clause that could be a claim about `decision`.

    Questions are left out, and so are clauses whose subject is another option. An option's id is a name,
    so `cut_costs` is not read as a claim about costs.
    """
    text = pitch.lower()
    if "_" in decision:
        text = text.replace(decision, "this")
    names = [_name(rival) for rival in rivals]
    clause: list[str] = []
    own, aside = _name(decision), False
    for word in (*words_of(text), "."):
        if word in _ENDS or word in _TURNS:
            if clause and word != "?" and not _opens_with(clause, names, own):
                yield clause
            clause, aside = [], False
        elif word in _CONTRASTS and (word != "than" or clause[-1:] == ["rather"]):
            aside = True
        elif aside:
            aside = word != ","
        else:
            clause.append(word)


@lru_cache(maxsize=4096)
def _name(option: str) -> tuple[str, ...]:
    """The stems by which an option is recognised: `cut_prices` also as "cutting our prices"."""
    return tuple(
        word[:-1] if len(word) > _STEM else word for word in option.split("_") if word not in _FILLERS
    )


def _opens_with(clause: list[str], names: Sequence[tuple[str, ...]], own: tuple[str, ...]) -> bool:
    head = [word for word in clause[:7] if word not in _LEAD_INS]
    return any(_starts(head, name) for name in names) and not _starts(head, own)


def _starts(head: list[str], name: tuple[str, ...]) -> bool:
    return 0 < len(name) <= len(head) and all(map(str.startswith, head, name))
