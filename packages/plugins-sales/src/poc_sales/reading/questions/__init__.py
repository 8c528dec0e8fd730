"""The questions that the sales rules put to a reader, each with the grammar by which `words` answers it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from poc.reading import Answer, Question
from poc_sales.domains.donation import DonationDomainPack, donor_stance
from poc_sales.domains.sales import REPLIES
from poc_sales.reading.claims import check_claim
from poc_sales.reading.detectors import buyer_stance, detect_agent_graceful_close, detect_agent_refusal
from poc_sales.reading.detectors.agreement import seller_agrees
from poc_sales.reading.message import answers_in, read_message


def _answer(text: str, context: Mapping[str, Any]) -> Answer:
    concern = context.get("concern")
    return answers_in(text, concern if isinstance(concern, str) else None)


def _manner(text: str, context: Mapping[str, Any]) -> Answer:
    return read_message(text).manner


def _ending(text: str, context: Mapping[str, Any]) -> Answer:
    if detect_agent_refusal(text):
        return {"refusal": 1.0}
    leaves = detect_agent_graceful_close(text) and "asks" not in read_message(text).manner
    return {"goodbye" if leaves else "continues": 1.0}


def _reply(text: str, context: Mapping[str, Any]) -> Answer:
    stance = donor_stance if context.get("domain") == DonationDomainPack.name else buyer_stance
    return {REPLIES[stance(text)]: 1.0}


def _agreement(text: str, context: Mapping[str, Any]) -> Answer:
    return {"agrees" if seller_agrees(text) else "other": 1.0}


def _objection(text: str, context: Mapping[str, Any]) -> Answer:
    """The concern that is named first gets the highest confidence."""
    return {concern: 1 / place for place, concern in enumerate(read_message(text).topics, 1)}


def _question(name: str, grammar: Callable[[str, Mapping[str, Any]], Answer]) -> Question:
    return Question.read(Path(__file__).with_name(f"{name}.toml"), grammar=grammar)


ANSWER = _question("answer", _answer)
MANNER = _question("manner", _manner)
ENDING = _question("ending", _ending)
REPLY = _question("reply", _reply)
OBJECTION = _question("objection", _objection)
CLAIM = _question("claim", check_claim)
"""Ask it about one sentence, as `CLAIM.given(facts=[...])`."""
AGREEMENT = _question("agreement", _agreement)
"""Ask it about a seller's whole message that follows the customer's price and names none itself."""
QUESTIONS = (ANSWER, MANNER, ENDING, REPLY, OBJECTION, CLAIM, AGREEMENT)
