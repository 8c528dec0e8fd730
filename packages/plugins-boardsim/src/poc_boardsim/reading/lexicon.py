"""Looks words and short phrases up in `lexicon.toml`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from poc.files import Content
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


def _forms(word: str) -> Iterator[str]:
    """With every regular ending. Those that are not English never occur in a pitch."""
    yield from (word + ending for ending in ("s", "es", "ed", "ing", "er", "est", "ly"))
    yield from (word + word[-1] + ending for ending in ("ed", "ing", "er"))
    if word.endswith("e"):
        yield from (word[:-1] + ending for ending in ("ed", "ing", "er", "est"))
    if word.endswith("y"):
        yield from (word[:-1] + ending for ending in ("ies", "ied", "ier"))


def _entries(lexicon: _Lexicon) -> dict[tuple[str, ...], Entry | None]:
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
    exact: dict[tuple[str, ...], Entry | None] = {}
    inflected: dict[tuple[str, ...], Entry | None] = {}
    for listed, entry in groups:
        for phrase in listed.split():
            words = phrase.replace("*", "").split("_")
            exact[tuple(words)] = entry
            for at, word in enumerate(phrase.split("_")):
                for form in _forms(words[at]) if word.endswith("*") else ():
                    inflected[(*words[:at], form, *words[at + 1 :])] = entry
    return inflected | exact


_ENTRIES = _entries(_Lexicon.beside(__file__))
_WORDS = {key[0]: entry for key, entry in _ENTRIES.items() if len(key) == 1}
_PAIRS = {key[:2] for key in _ENTRIES if len(key) > 1}
_STARTS = {first for first, _ in _PAIRS}
_LONGEST = max(map(len, _ENTRIES))


def tagged(words: Sequence[str]) -> list[Entry | None]:
    """One item for each word, or for the longest phrase that starts there. None: it says nothing."""
    entries, at, count = [], 0, len(words)
    while at < count:
        word, length = words[at], 1
        entry = _WORDS.get(word)
        if word in _STARTS and tuple(words[at : at + 2]) in _PAIRS:
            for size in range(min(_LONGEST, count - at), 1, -1):
                if (phrase := tuple(words[at : at + size])) in _ENTRIES:
                    entry, length = _ENTRIES[phrase], size
                    break
        entries.append(entry)
        at += length
    return entries
