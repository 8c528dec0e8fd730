"""Finds known words and phrases in a headline: the theatre's names and topics, and English cue words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from poc.files import Content
from poc.reading import Phrases, stem, tokens
from poc_trenches.content import DATA
from poc_trenches.content.theatre import Theatre

_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,}")
_NOT = re.compile(r"n['’]t\b|(?<=\bcan)not\b", re.IGNORECASE)
_IGNORED = re.compile(r"['’]s\b|['’(]|\.(?!\s+\S)")
_ACRONYM = re.compile(r"\b[A-Z]{1,3}\b")
"""A name of this shape matches only in capitals, so that "us" is not the US."""
_INFLECTED = ("ing", "ed", "s")

Roles = dict[str, str]
"""The lists that hold a phrase. For `topic`, `hint` and `actor` the value is an id, and otherwise empty."""


class _WordLists(Content, extra="allow"):
    __pydantic_extra__: dict[str, list[str]]


class Mark(NamedTuple):
    """A known phrase in a text. `place` counts words, and `background` is a clause such as "after talks"."""

    word: str
    roles: Roles
    place: int
    clause: int
    background: bool


def words_of(text: str) -> list[str]:
    """The text's lower-case words and the marks between its clauses. "U.S." is one word, and "isn't" two."""
    return tokens(_plain(text))


class Lexicon:
    def __init__(self, theatre: Theatre) -> None:
        self.move_topics = theatre.move_topics
        names = [(name, actor.id) for actor in theatre.actors for name in (actor.name, *actor.aliases)]
        self._acronyms = {short for name, _ in names if _ACRONYM.fullmatch(short := _plain(name).strip())}
        listed: dict[str, Roles] = {}
        for role, phrases in _WordLists.read(DATA / "news.toml"):
            for phrase in phrases:
                listed.setdefault(phrase, {})[role] = ""
        for topic in theatre.topics:
            for role, phrases in (("topic", topic.words), ("hint", topic.hints)):
                for phrase in phrases:
                    listed.setdefault(_key(phrase), {}).setdefault(role, topic.id)
        for name, seat in names:
            listed.setdefault(" ".join(self.words(name)), {}).setdefault("actor", seat)

        self._ids: dict[str, Roles] = {_key(topic.id): {"topic": topic.id} for topic in theatre.topics}
        for seat in theatre.seats:
            self._ids.setdefault(_key(seat), {})["actor"] = seat
        exact = _exact_words(phrase for phrase in listed if phrase.isalnum())
        self._phrases = Phrases(_entries(listed, exact), exact)

    def words(self, text: str) -> list[str]:
        """Like `words_of`, but an actor's acronym is kept apart from the ordinary word that it spells."""
        acronyms = self._acronyms
        return tokens(
            _ACRONYM.sub(lambda word: f"{word[0]}0" if word[0] in acronyms else word[0], _plain(text))
        )

    def topic_named(self, tag: str) -> str | None:
        """The topic whose id this tag is."""
        return self._ids.get(_key(tag), {}).get("topic")

    def tag_marks(self, tag: str) -> list[Mark]:
        """Like `marks`, but a tag that is the id of a topic or an actor names it."""
        marks, named = self.marks(self.words(tag)), self._ids.get(_key(tag))
        return [Mark(tag, (marks[0].roles if marks else {}) | named, 0, 0, False)] if named else marks

    def marks(self, words: list[str]) -> list[Mark]:
        found, clause, background, done = [], 0, False, 0
        for start, end, listed in self._phrases.find(words):
            if not all(map(str.isalnum, words[done:start])):
                clause, background = clause + 1, False
            done, roles = end, _merged(listed)
            if "joins" in roles or "asides" in roles:
                clause, background = clause + 1, "asides" in roles
            elif "idioms" not in roles and "figurative" not in roles:
                phrase = words[start:end]
                roles = self._with_parts(phrase, roles) if end - start > 1 else roles
                found.append(Mark(" ".join(phrase), roles, start, clause, background))
        return found

    def _with_parts(self, phrase: list[str], roles: Roles) -> Roles:
        """The cue "oil price" still names a topic, and the topic "peace talks" still ends in a cue."""
        if not any(roles.values()):
            for known in map(self._roles_of, phrase):
                roles = roles | {role: known[role] for role in ("topic", "hint") if role in known}
        elif roles.keys() <= {"topic", "hint"}:
            roles = {role: value for role, value in self._roles_of(phrase[-1]).items() if not value} | roles
        return roles

    def _roles_of(self, word: str) -> Roles:
        found = self._phrases.find([word])
        return _merged(found[0][2]) if found else {}


def _plain(text: str) -> str:
    if "." in text:
        text = _DOTTED.sub(lambda found: found[0].replace(".", ""), text)
    return _IGNORED.sub(" ", _NOT.sub(" not", text))


def _key(text: str) -> str:
    return " ".join(words_of(text))


def _merged(listed: list[Roles]) -> Roles:
    """The roles of all the entries that matched. Where they disagree, the first wins."""
    return (
        listed[0] if len(listed) == 1 else dict(item for roles in reversed(listed) for item in roles.items())
    )


def _exact_words(words: Iterable[str]) -> set[str]:
    """The listed words that mean more than their stems: "shipping", or "disruption" beside "disrupt"."""
    exact, shortest = set(), dict[str, str]()
    for word in sorted(words, key=len):
        if word.endswith(_INFLECTED):
            exact.add(word)
        elif shortest.setdefault(stem(word), word) != word:
            exact |= {word, f"{word}s"}
    return exact


def _entries(listed: Mapping[str, Roles], exact: set[str]) -> Iterator[tuple[str, Roles]]:
    """Each phrase, then its spellings with exact words: "shell" finds "shelling", though not the reverse."""
    yield from listed.items()
    forms: dict[str, list[str]] = {}
    for word in sorted(exact):
        if word not in listed:
            yield word, listed[word[:-1]]
        elif word.endswith(_INFLECTED):
            forms.setdefault(stem(word), []).append(word)
    for phrase, roles in listed.items():
        words = phrase.split()
        # Only the first and last words vary, so that a long name cannot have too many spellings.
        choices = [
            [word, *forms.get(stem(word), ())] if n in (0, len(words) - 1) and word not in exact else [word]
            for n, word in enumerate(words)
        ]
        for spelling in product(*choices):
            yield " ".join(spelling), roles
