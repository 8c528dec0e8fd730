"""Reads a recorded conversation with the `words` grammar, to prepare and describe scenarios.

The customer does not act on these readings. It gets its own, from the chosen reader, in `rules/opening.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, groupby

from poc import DomainPack
from poc.files import Content
from poc_sales.domains.definition import Definition
from poc_sales.domains.sales import SalesDomainPack, definition_of, reply_of
from poc_sales.reading.detectors import detect_close_signal, detect_decline
from poc_sales.reading.message import read_message
from poc_sales.rules.view import Line

_FULL_MESSAGE = 20  # words


class _Rules(Content):
    bare_yes: re.Pattern[str]


_RULES = _Rules.beside(__file__)
_SALES = SalesDomainPack()


@lru_cache(maxsize=2048)
def decision_in(text: str) -> str:
    """`accept`, `decline` or `continue`, as the sales detectors read a customer's message."""
    return "accept" if detect_close_signal(text) else "decline" if detect_decline(text) else "continue"


def decided(lines: Sequence[Line], domain: DomainPack = _SALES) -> str | None:
    """The customer's latest `accept` or `decline`."""
    return next((decision for _, decision in reversed(list(decisions(lines, domain)))), None)


def decisions(lines: Sequence[Line], domain: DomainPack) -> Iterator[tuple[int, str]]:
    """The place of each `accept` and `decline`. A bare yes counts only where one was invited."""
    places = [at for at, line in enumerate(lines) if line.role != "agent"]
    labels = final_replies((reply_of(lines[at].text, domain) for at in places), definition_of(domain))
    for at, label in zip(places, labels, strict=True):
        if label == "accept":
            asked = next((line.text for line in reversed(lines[:at]) if line.role == "agent"), "")
            if is_meant(lines[at].text, asked):
                yield at, label
        elif label == "decline":
            yield at, label


def final_replies(labels: Iterable[str], domain: Definition) -> Iterator[str]:
    """Where customers open with a request, such as to cancel, their first yes or no is that request."""
    is_made = domain.win.request is None
    for number, label in enumerate(labels):
        is_request = not is_made and (label in ("decline", "request") or (label == "accept" and not number))
        yield "request" if is_request else label
        is_made = is_made or is_request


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
