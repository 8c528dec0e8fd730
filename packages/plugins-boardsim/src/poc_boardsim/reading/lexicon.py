"""Looks words and short phrases up in `lexicon.toml`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from poc.files import Content
from poc.reading import Phrases
from poc_boardsim.topics import Topic

NOUN, NEGATOR, DENIAL, BREAK, SPEAKER = "noun", "negator", "denial", "break", "speaker"


class Entry(NamedTuple):
    """`sign` is 1 for a wanted thing, for more (`amount`) or for better (`value`), and -1 for the reverse."""

    kind: str
    sign: int = 0
    topic: Topic | None = None


class _Nouns(Content):
    wanted: str
    unwanted: str


class _Lexicon(Content):
    more: str
    less: str
    better: str
    worse: str
    negators: str
    joint_negators: str
    preventers: str
    denials: str
    breaks: str
    speakers: str
    idle: str
    topics: dict[Topic, _Nouns]


@cache
def _phrases() -> Phrases[Entry | None]:
    lexicon = _Lexicon.beside(__file__)
    groups: list[tuple[str, Entry | None]] = [
        (lexicon.more, Entry("amount", 1)),
        (lexicon.less, Entry("amount", -1)),
        (lexicon.better, Entry("value", 1)),
        (lexicon.worse, Entry("value", -1)),
        (lexicon.negators, Entry(NEGATOR, -1)),
        (lexicon.joint_negators, Entry(NEGATOR, 1)),
        (lexicon.preventers, Entry(NEGATOR, 0)),
        (lexicon.denials, Entry(DENIAL)),
        (lexicon.breaks, Entry(BREAK)),
        (lexicon.speakers, Entry(SPEAKER)),
        (lexicon.idle, None),
    ]
    for topic, nouns in lexicon.topics.items():
        groups += [(nouns.wanted, Entry(NOUN, 1, topic)), (nouns.unwanted, Entry(NOUN, -1, topic))]
    entries = [(phrase, entry) for listed, entry in groups for phrase in listed.split()]
    exact = {phrase for phrase, _ in entries if "*" not in phrase and "_" not in phrase}
    return Phrases([(phrase.replace("*", "").replace("_", " "), entry) for phrase, entry in entries], exact)


def tagged(words: Sequence[str]) -> list[Entry | None]:
    """The entries for the listed phrases, in order. None stands for words between them that say nothing."""
    entries: list[Entry | None] = []
    reached = 0
    for start, end, meanings in _phrases().find(words):
        if start > reached:
            entries.append(None)
        entries.append(meanings[-1])
        reached = end
    return entries
