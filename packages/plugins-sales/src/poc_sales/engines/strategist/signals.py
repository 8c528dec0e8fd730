"""Detects what overrides the plan: a repeated question, a wish for space or a request for a person."""

from __future__ import annotations

import re
from typing import NamedTuple

from poc.files import Content
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.state import latest_state, unanswered_states
from poc_sales.precedents.cases import terms_in
from poc_sales.reading.engine_cues import READ_CHARS, Cue, lowered, signals_in
from poc_sales.word_sets import Words

_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\d))+[.!?]*")
UNANSWERED = "unanswered_question"


class _Handover(Content):
    cues: Cue | None = None
    channel: str
    text: str


class _Rules(Content):
    filler: Words
    same_question: float
    asks_before_handover: int
    answering: Words
    unheard: Cue
    not_a_request: Cue
    waiting: str
    handovers: dict[str, _Handover]


RULES = _Rules.beside(__file__)
_FILLER = terms_in(" ".join(RULES.filler))


class Repeat(NamedTuple):
    question: str
    times: int
    """How many turns it has been asked in, this one included."""


def repeated_question(situation: SalesSituation) -> Repeat | None:
    """The question awaiting an answer that was asked on the most earlier turns, if on any."""
    turns = _questions_by_turn(situation)
    now, earlier = turns[-1], turns[:-1]
    repeats = [Repeat(q, 1 + sum(any(_same(q, old) for old in turn) for turn in earlier)) for q in now]
    most = max(repeats, key=lambda repeat: repeat.times, default=None)
    if most and most.times > 1:
        return most
    if any(RULES.unheard.search(lowered(text)) for text in situation.unanswered):
        return next((Repeat(turn[-1], 2) for turn in reversed(turns) if turn), None)
    return None


def _questions_by_turn(situation: SalesSituation) -> list[list[str]]:
    turns: list[list[str]] = [[]]
    for line in situation.lines:
        if line.role == "agent":
            turns.append([])
        else:
            sentences = (sentence.strip() for sentence in _SENTENCE.findall(line.text[-READ_CHARS:]))
            questions = [sentence for sentence in sentences if "question" in signals_in(sentence)]
            # A bid that is repeated has been refused, not overlooked.
            turns[-1] += [question for question in questions if not situation.names_a_price(question)]
    return turns


def meaningful_terms(text: str) -> set[str]:
    return terms_in(text) - _FILLER


def _same(one: str, other: str) -> bool:
    """Whether two questions share most of their content words. With different figures, they differ."""
    ours, theirs = meaningful_terms(one), meaningful_terms(other)
    if not (ours and theirs) or re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    return len(ours & theirs) >= RULES.same_question * len(ours | theirs)


def wish_for_space(situation: SalesSituation, state: str, repeat: Repeat | None) -> str | None:
    """`opted_out`, `wants_space` or None. The words count even where a model read another state.

    Someone who is tired of asking the same thing wants the answer, not space.
    """
    shown = {state, latest_state(situation), *unanswered_states(situation)}
    if "opted_out" in shown:
        return "opted_out"
    return "wants_space" if "wants_space" in shown and not repeat else None


def reason_to_hand_over(situation: SalesSituation, repeat: Repeat | None) -> str | None:
    """Why a person should take over, as a key of `RULES.handovers`, or None. A handover is permanent."""
    if earlier := _handed_over(situation):
        return earlier
    words = RULES.not_a_request.sub(" ", lowered(" \n".join(situation.unanswered)))
    for reason, handover in RULES.handovers.items():
        if handover.cues and handover.cues.search(words):
            return reason
    return UNANSWERED if repeat and repeat.times >= RULES.asks_before_handover else None


def handover_text(situation: SalesSituation, reason: str) -> str:
    return RULES.waiting if _handed_over(situation) else RULES.handovers[reason].text


def _handed_over(situation: SalesSituation) -> str | None:
    said = situation.said_by("agent")
    return next((reason for reason, handover in RULES.handovers.items() if handover.text in said), None)
