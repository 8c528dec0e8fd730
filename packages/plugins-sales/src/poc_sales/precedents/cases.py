"""The records that a precedent store is built from, and the hashes that identify a conversation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from poc.reading import stem
from poc_sales.importing.privacy import masked
from poc_sales.rules.view import Line

OTHER = "other"
"""The move of a message that was not recognised. It counts toward base rates and is never advised."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_PREFIX = 5  # letters
_IDENTIFYING_WORDS = 8  # from the customer, after which two openings that agree are one conversation
_COHORT = ("opp_type", "primary_motivator", "decision_logic")

Cohort = tuple[str, ...]


# The repr of `Step`, `Identity` and `Case` is hashed into a store's digest, so their names must not change.
class Step(NamedTuple):
    """One agent turn: the customer's state, the move and the two messages."""

    state: str
    previous: str | None
    """The agent's move before this one."""
    move: str
    heard: str
    said: str


class Identity(NamedTuple):
    """Hashes of a scenario's id and of its opening. The second still matches if the id is changed."""

    name: str
    opening: str | None

    @classmethod
    def of(cls, opp_id: object, lines: Iterable[Line]) -> Identity:
        """Identify a conversation. `opp_id` is the id that engines are shown."""
        words, heard = [], 0
        for line in lines:
            own = masked(line.text).casefold().split()
            words += own
            heard += len(own) * (line.role == "customer")
            if heard >= _IDENTIFYING_WORDS:
                return cls(digest(str(opp_id)), digest(" ".join(words)))
        return cls(digest(str(opp_id)), None)


class Case(NamedTuple):
    """A conversation whose outcome is known."""

    identity: Identity
    cohort: Cohort
    won: bool
    steps: tuple[Step, ...]


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def cohort_of(persona: Mapping[str, str]) -> Cohort:
    """The customer's kind of deal, motivator and decision logic, up to the first unknown trait."""
    kind, *traits = (" ".join(persona.get(name, "").casefold().split()) for name in _COHORT)
    return (kind, *takewhile(bool, traits))


def scopes_of(cohort: Cohort) -> list[str]:
    """The keys of the groups that a cohort belongs to, from all customers to the narrowest."""
    return ["".join(f"{trait}\t" for trait in cohort[:depth]) for depth in range(len(cohort) + 1)]


def terms_in(text: str) -> set[str]:
    """The stem of each word, so that "expensive" finds "expense". Part of the store's format."""
    return set(map(stem, _WORD.findall(text.casefold())))


def prefixes_in(text: str) -> set[str]:
    """The first letters of each word, by which a store of format 1 is indexed."""
    return {word[:_PREFIX] for word in _WORD.findall(text.casefold())}
