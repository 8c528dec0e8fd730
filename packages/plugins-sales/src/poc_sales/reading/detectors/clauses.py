"""Splits a chat message into sentences and clauses of plain lower-case words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from poc.files import Content
from poc_sales.reading.screened import Screened

_APOSTROPHES = re.compile("[’‘ʼ`´]")
_STRETCHED = re.compile(r"([a-z])\1\1+")
_MAY_STRETCH = Screened("|".join(letter * 3 for letter in ascii_lowercase)).may_match
_NUMBER, _WORD, _SIGN = r"[$€£]?\d+(?:[.,]\d+)*[%$]?", r"[^\W\d_]+(?:'[a-z]+)?", "[👍👎✅❌🤝]"
_PAUSE, _STOP = r"\.{2,}|[,;:()…—–]|\s-+\s|--", r"[.!?\n]+"
_TOKEN = re.compile(f" ?{_WORD}|{_NUMBER}|{_PAUSE}|{_STOP}|{_SIGN}")
_ASCII_TOKEN = re.compile(_TOKEN.pattern.replace(r"[^\W\d_]", "[a-z]"))
"""The same, and faster."""
_KIND = re.compile(f"(?P<number>{_NUMBER})|(?P<word> ?{_WORD}|{_SIGN})|(?P<pause>{_PAUSE})|(?P<stop>{_STOP})")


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


@lru_cache(maxsize=2**15)
def _meaning(token: str) -> tuple[str | None, str]:
    """A token's kind, and for a `word` how it is spelled out."""
    spelling, found = _spelling(), _KIND.match(token)
    kind, token = found and found.lastgroup, token.strip(" ")
    if kind == "number":
        return "word", "0"
    if token in spelling.contrasts or token in spelling.joints:
        return ("joint" if kind == "word" else kind), token
    return kind, _spell_out(token, spelling) if kind == "word" else token


def split(text: str) -> Iterator[list[Clause]]:
    """Each sentence, as its clauses."""
    spelling = _spelling()
    plain = text.lower().replace("`", "'") if text.isascii() else _APOSTROPHES.sub("'", text.lower())
    plain = _STRETCHED.sub(r"\1", plain) if _MAY_STRETCH(plain) else plain
    sentence: list[Clause] = []
    words: list[str] = []
    contrast = False
    token = _ASCII_TOKEN if plain.isascii() else _TOKEN
    for kind, written in map(_meaning, token.findall(plain.replace("\\n", "\n") + "\n")):
        if kind == "word":
            words.append(written)
        elif not (kind == "pause" and len(words) == 1 and words[0] in spelling.lead_ins):
            if words:
                sentence.append(Clause(" ".join(words), contrast, "?" in written))
                words, contrast = [], False
            contrast = contrast or written in spelling.contrasts
            if kind == "stop" and sentence:
                yield sentence
                sentence = []
