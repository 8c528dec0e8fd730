"""Finds the engines' cue words in a message."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator

from poc.files import Content

READ_CHARS = 4000  # of a longer message, the end: it holds the point, and reading stays quick


def _any_of(patterns: list[str]) -> str:
    return rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)"


Cue = Annotated[re.Pattern[str], BeforeValidator(_any_of)]


class _Cues(Content):
    denials: Cue
    customer: dict[str, Cue]
    topics: dict[str, Cue]
    agent: dict[str, Cue]


_CUES = _Cues.beside(__file__)


def lowered(text: str) -> str:
    return " ".join(text[-READ_CHARS:].lower().replace("’", "'").replace("\\n", " ").split())


@lru_cache(maxsize=1024)
def signals_in(text: str) -> frozenset[str]:
    """What a customer's message shows, such as `price`, `rival` or `question`."""
    words = _CUES.denials.sub(" ", lowered(text))
    found = {name for name, cue in _CUES.customer.items() if cue.search(words)}
    return frozenset(found | {"question"} if "?" in words else found)


def topics_in(text: str) -> list[str]:
    """What a customer's message is about, such as `delivery` or `instalments`."""
    words = lowered(text)
    return [name for name, cue in _CUES.topics.items() if cue.search(words)]


@lru_cache(maxsize=1024)
def move_in(text: str) -> str | None:
    """The move that the words of an agent's message suggest, if any."""
    words = lowered(text)
    return next((move for move, cue in _CUES.agent.items() if cue.search(words)), None)
