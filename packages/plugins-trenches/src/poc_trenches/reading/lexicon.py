"""Finds known words and phrases in a headline. Only whole words match, and the longest phrase wins."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from poc.files import Content
from poc_trenches.content import DATA
from poc_trenches.content.theatre import Theatre


class _WordLists(Content, extra="allow"):
    __pydantic_extra__: dict[str, list[str]]


_ENGLISH: dict[str, list[str]] = dict(_WordLists.read(DATA / "news.toml"))
_UNINFLECTED = ("grave", "slight", "joins", "asides", "retractions")
_TOKEN = re.compile(r"[^\W_]+|[;:,!?|–—]|\.(?=\s)")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,}")
_NOT = re.compile(r"n['’]t\b|(?<=\bcan)not\b", re.IGNORECASE)
_POSSESSIVE = re.compile(r"['’]s\b")
_SHORT = 3
"""An alias in capitals of up to this length matches only in capitals, so that "us" is not the US."""


class Mark(NamedTuple):
    word: str
    roles: dict[str, str]
    """The lists that hold it. For `topic`, `hint` and `actor`, the value is an id."""
    place: int
    clause: int
    background: bool


def tokens(text: str) -> list[str]:
    text = _DOTTED.sub(lambda found: found[0].replace(".", ""), text)
    return _TOKEN.findall(_POSSESSIVE.sub("", _NOT.sub(" not", text)))


class Lexicon:
    def __init__(self, theatre: Theatre) -> None:
        self.move_topics = theatre.move_topics
        self._roles: dict[str, dict[str, str]] = {}
        for role, phrases in _ENGLISH.items():
            for phrase in phrases:
                self._learn([phrase] if role in _UNINFLECTED or phrase == "no" else _inflected(phrase), role)
        for topic in theatre.topics:
            for role, words in (("topic", topic.words), ("hint", topic.hints)):
                self._learn([_key(word) + ending for word in words for ending in ("", "s")], role, topic.id)
            self._learn([f"#{_key(topic.id)}"], "topic", topic.id)
        for actor in theatre.actors:
            for name in (actor.name, *actor.aliases):
                exact = " ".join(tokens(name))
                short = exact.isupper() and len(exact) <= _SHORT
                self._learn([exact] if short else [exact.lower(), f"{exact.lower()}s"], "actor", actor.id)
            self._learn([f"#{_key(actor.id)}"], "actor", actor.id)
        self._longest = max(phrase.count(" ") for phrase in self._roles) + 1

    def marks(self, text: str) -> list[Mark]:
        """A text that is just the id of a topic or an actor, as a tag may be, names it."""
        if whole := self._roles.get(f"#{_key(text)}"):
            return [Mark(text, self._roles.get(_key(text), {}) | whole, 0, 0, False)]
        words = tokens(text)
        found, place, clause, background = [], 0, 0, False
        while place < len(words):
            phrase, roles = self._match(words, place)
            if not words[place].isalnum() or "joins" in roles or "asides" in roles:
                clause, background = clause + 1, "asides" in roles
            elif roles and "idioms" not in roles and "figurative" not in roles:
                found.append(Mark(phrase, roles, place, clause, background))
            place += phrase.count(" ") + 1
        return found

    def _match(self, words: list[str], place: int) -> tuple[str, dict[str, str]]:
        for end in range(min(len(words), place + self._longest), place, -1):
            exact = " ".join(words[place:end])
            phrase = exact.lower()
            roles = self._roles.get(exact) or self._roles.get(phrase)
            if roles is None:
                continue
            if end - place > 1 and not roles.keys() & {"topic", "hint", "actor", "idioms"}:
                # "Oil price" is a cue as a whole, and its first word still names a topic.
                for part in phrase.split():
                    known = self._roles.get(part, {})
                    roles = roles | {role: known[role] for role in ("topic", "hint") if role in known}
            elif end - place > 1 and roles.keys() <= {"topic", "hint"}:
                # And "peace talks" names a topic, and its last word is still a cue.
                last = self._roles.get(phrase.split()[-1], {})
                roles = {role: value for role, value in last.items() if not value} | roles
            return phrase, roles
        return words[place], {}

    def _learn(self, phrases: Iterator[str] | list[str], role: str, value: str = "") -> None:
        for phrase in phrases:
            self._roles.setdefault(phrase, {}).setdefault(role, value)


def _key(text: str) -> str:
    return " ".join(tokens(text)).lower()


def _inflected(phrase: str) -> Iterator[str]:
    words = phrase.split()
    for first in _forms(words[0]):
        for last in _forms(words[-1]) if len(words) > 1 else [""]:
            yield " ".join([first, *words[1:-1], last]).strip()


def _forms(word: str) -> list[str]:
    if len(word) < 3 or word == "not":
        return [word]
    if word.endswith("e"):
        return [word, f"{word}s", f"{word}d", f"{word[:-1]}ing"]
    stem = word + word[-1] if re.fullmatch(r"[^aeiou]+[aeiou][bdgnpt]|expel|cancel", word) else word
    return [word, f"{word}es" if word.endswith(("s", "sh", "ch")) else f"{word}s", f"{stem}ed", f"{stem}ing"]
