"""Splits a chat message into sentences and clauses of plain lower-case words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from poc.files import Content

_APOSTROPHES = re.compile("[’‘ʼ`´]")
_STRETCHED = re.compile(r"([a-z])\1\1+")
_TOKEN = re.compile(
    r"(?P<number>[$€£]?\d+(?:[.,]\d+)*[%$]?)|(?P<word>[^\W\d_]+(?:'[a-z]+)?)"
    r"|(?P<pause>\.{2,}|[,;:()…—–]|\s-+\s|--)|(?P<stop>[.!?\n]+)|(?P<sign>[👍👎✅❌🤝])"
)


class Spelling(Content):
    words: dict[str, str]
    endings: dict[str, str]
    contrasts: frozenset[str]
    joints: frozenset[str]
    lead_ins: frozenset[str]


class Clause(NamedTuple):
    words: str
    """Separated by single spaces, with contractions spelled out and each figure as `0`."""
    contrast: bool = False
    """It follows "but" or the like."""
    asked: bool = False
    """It ends at a question mark."""


@cache
def _spelling() -> Spelling:
    return Spelling.read(Path(__file__).with_name("spelling.toml"))


def _spell_out(word: str, spelling: Spelling) -> str:
    if word in spelling.words:
        return spelling.words[word]
    stem, apostrophe, ending = word.partition("'")
    if not apostrophe:
        return word
    return f"{stem[:-1]} not" if ending == "t" else f"{stem} {spelling.endings.get(ending, ending)}"


def split(text: str) -> Iterator[list[Clause]]:
    """Each sentence, as its clauses."""
    spelling = _spelling()
    plain = _STRETCHED.sub(r"\1", _APOSTROPHES.sub("'", text.lower())).replace("\\n", "\n")
    breaks = spelling.contrasts | spelling.joints
    sentence: list[Clause] = []
    words: list[str] = []
    contrast = False
    for token in _TOKEN.finditer(plain + "\n"):
        kind, written = token.lastgroup, token[0]
        if kind == "number":
            words.append("0")
        elif kind in ("word", "sign") and written not in breaks:
            words.append(_spell_out(written, spelling))
        elif not (kind == "pause" and len(words) == 1 and words[0] in spelling.lead_ins):
            if words:
                sentence.append(Clause(" ".join(words), contrast, "?" in written))
                words, contrast = [], False
            contrast = contrast or written in spelling.contrasts
            if kind == "stop" and sentence:
                yield sentence
                sentence = []
