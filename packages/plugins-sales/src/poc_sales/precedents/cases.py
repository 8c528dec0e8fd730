"""What a store is made from, and how a conversation is known again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from poc_sales.importing.privacy import masked

OTHER = "other"
"""The move of a message that was not recognised. It counts toward base rates and is never advised."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_STEM = 5  # letters
_TELLING_WORDS = 8  # from the customer, after which two openings that agree are one conversation
_COHORT = ("opp_type", "primary_motivator", "decision_logic")

Cohort = tuple[str, ...]


class Step(NamedTuple):
    """One turn of the agent's."""

    state: str
    previous: str | None
    """The agent's move before this one."""
    move: str
    heard: str
    said: str


class Identity(NamedTuple):
    """Digests of a scenario's id and of its opening, by which it is known under another id too."""

    name: str
    opening: str | None

    @classmethod
    def of(cls, opp_id: object, lines: Iterable[tuple[str, str]]) -> Identity:
        """`opp_id` is the one that engines are shown. `lines` are `(role, text)`."""
        words, heard = [], 0
        for role, text in lines:
            own = masked(text).casefold().split()
            words += own
            heard += len(own) * (role == "customer")
            if heard >= _TELLING_WORDS:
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
    """From the widest trait to the narrowest, as far as they are known. The kind of deal may be unknown."""
    kind, *traits = (" ".join(persona.get(name, "").casefold().split()) for name in _COHORT)
    return (kind, *takewhile(bool, traits))


def scopes_of(cohort: Cohort) -> list[str]:
    """Everyone, then each narrower group that the cohort belongs to."""
    return ["".join(f"{trait}\t" for trait in cohort[:depth]) for depth in range(len(cohort) + 1)]


def terms_in(text: str) -> set[str]:
    """The beginnings of its words, so that "expensive" finds "expense". Part of the store's format."""
    return {word[:_STEM] for word in _WORD.findall(text.casefold())}
