"""Reads a recorded conversation with the `words` grammar, to prepare and describe scenarios.

The customer does not act on these readings. It gets its own, from the chosen reader, in `rules/sensing.py`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile, groupby

from poc.files import Content
from poc_sales.reading.detectors import detect_close_signal, detect_decline
from poc_sales.reading.message import read_message
from poc_sales.rules.view import Line

_FULL_MESSAGE = 20  # words


class _Rules(Content):
    bare_yes: re.Pattern[str]


_RULES = _Rules.beside(__file__)


@lru_cache(maxsize=2048)
def decision_in(text: str) -> str:
    """`accept`, `decline` or `continue`, as the sales detectors read a customer's message."""
    return "accept" if detect_close_signal(text) else "decline" if detect_decline(text) else "continue"


def decided(lines: Sequence[Line]) -> str | None:
    """The customer's latest `accept` or `decline`. A bare yes counts only where one was invited."""
    found, asked = None, ""
    for line in lines:
        if line.role == "agent":
            asked = line.text
            continue
        decision = decision_in(line.text)
        if decision == "decline" or (decision == "accept" and is_meant(line.text, asked)):
            found = decision
    return found


def is_meant(yes: str, asked: str) -> bool:
    """Whether a yes accepts the deal. A bare "yes" does only after a price or a request to close."""
    return not could_answer_anything(yes, asked) or "closes" in read_message(asked).manner


def could_answer_anything(text: str, asked: str) -> bool:
    """Whether a message is a bare "yes" or "ok", in reply to one that names no figure."""
    return bool(_RULES.bare_yes.fullmatch(text)) and not any(map(str.isdigit, asked))


def engagement(text: str) -> float:
    """How involved a customer's message sounds, from 0 to 1."""
    if decision_in(text) == "decline":
        return 0.0
    reading = read_message(text)
    length = min(1.0, reading.words / _FULL_MESSAGE)
    return round(0.2 + 0.4 * length + 0.25 * ("asks" in reading.manner) + 0.15 * bool(reading.topics), 2)


def peak_depth(lines: Sequence[Line]) -> int:
    """How many messages lead up to and include the customer's most engaged one, before any decision."""
    best, depth = -1.0, min(1, len(lines))
    for index, line in enumerate(lines[:-1]):
        if line.role == "customer":
            if decided(lines[: index + 1]):
                break
            if (score := engagement(line.text)) > best:
                best, depth = score, index + 1
    return depth


def replies(lines: Sequence[Line]) -> tuple[str, ...]:
    """The customer's replies to the agent, in order. Consecutive customer messages are joined into one."""
    runs = groupby(dropwhile(lambda line: line.role != "agent", lines), lambda line: line.role)
    return tuple("\n".join(line.text for line in run) for role, run in runs if role == "customer")
