"""Writes what a member says before the vote. Each statement reveals one topic that they care about."""

from __future__ import annotations

from collections.abc import Sequence

from poc.files import Content
from poc_boardsim.rules.dice import FACES
from poc_boardsim.state import DrawnOption
from poc_boardsim.topics import TOPICS, Topic


class _StatementPhrases(Content):
    sure_from: float
    torn_below: float
    wary_below: float
    sure: list[str]
    leaning: list[str]
    torn: list[str]
    wary: list[str]
    reasons: dict[Topic, list[str]]
    concerns: dict[Topic, list[str]]
    conceded: str
    not_at_stake: str
    deciders: dict[Topic, str]
    on_balance: str


PHRASES = _StatementPhrases.beside(__file__)


def _by_face(phrases: list[str]) -> list[str]:
    return [phrases[face * len(phrases) // FACES] for face in range(FACES)]


_REASONS = [_by_face(PHRASES.reasons[topic]) for topic in TOPICS]
_CONCERNS = [_by_face(PHRASES.concerns[topic]) for topic in TOPICS]
_SURE, _LEANING, _TORN, _WARY = map(_by_face, (PHRASES.sure, PHRASES.leaning, PHRASES.torn, PHRASES.wary))
_CONCEDED, _NOT_AT_STAKE = (
    [f" {bridge} {why}" for why in (*(PHRASES.deciders[topic] for topic in TOPICS), PHRASES.on_balance)]
    for bridge in (PHRASES.conceded, PHRASES.not_at_stake)
)
_TOPIC_OF = {
    phrase: topic
    for table in (PHRASES.reasons, PHRASES.concerns)
    for topic in TOPICS
    for phrase in table[topic]
}


def write_statement(
    priorities: Sequence[float],
    favourite: DrawnOption,
    runner_up: DrawnOption,
    last: DrawnOption,
    confidence: float,
    trust: float,
    dice: bytes,
    at: int,
) -> str:
    """A statement on a topic drawn in proportion to `priorities`. Uses four dice, starting at index `at`.

    Unless the favourite is the best option on that topic, the member says so and names what decided instead.
    """
    left, topic = (dice[at] + (dice[at + 1] + 0.5) / FACES) / FACES - priorities[0], 0
    while left > 0:
        topic += 1
        left -= priorities[topic]
    own, one, other = favourite.impact, runner_up.impact, last.impact
    gain, rival = own[topic], one[topic] if one[topic] > other[topic] else other[topic]
    if gain > rival:
        openings, why = _REASONS if gain > 0 else _CONCERNS, ""
    else:
        bridges = _CONCEDED if gain < rival else _NOT_AT_STAKE
        openings, why = _CONCERNS, bridges[_decider(priorities, own, one, other)]
    if trust < PHRASES.wary_below:
        closings = _WARY
    elif confidence >= PHRASES.sure_from:
        closings = _SURE
    else:
        closings = _TORN if confidence < PHRASES.torn_below else _LEANING
    return f"{openings[topic][dice[at + 2]]}{why} {closings[dice[at + 3]]} {favourite.id}."


def _decider(
    priorities: Sequence[float], own: Sequence[float], one: Sequence[float], other: Sequence[float]
) -> int:
    """The topic that most puts `own` ahead of `one`, of those where it is the best. -1 if there is none."""
    found, most = -1, 0.0
    for topic, gain in enumerate(own):
        if gain > one[topic] and gain > other[topic]:
            lead = priorities[topic] * (gain - one[topic])
            if lead > most:
                found, most = topic, lead
    return found


def topic_of(statement: str) -> Topic | None:
    """The topic that a statement's first sentence is about."""
    return _TOPIC_OF.get(statement[: statement.find(".") + 1])
