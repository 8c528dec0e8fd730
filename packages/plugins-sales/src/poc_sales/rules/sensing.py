"""Reads a turn's text with the chosen reader. `reading/recorded.py` describes the results.

Each function returns its result at once if the reader does, and an awaitable if the reader is async.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from poc import DomainPack
from poc.reading import Answer, Question
from poc_sales.customer.mind import Mind, after_opening
from poc_sales.customer.recording import could_answer_anything
from poc_sales.domains.donation import DonationDomainPack
from poc_sales.domains.sales import overrides
from poc_sales.reading.money import read_amounts
from poc_sales.reading.questions import ANSWER, ENDING, MANNER, OBJECTION, REPLY
from poc_sales.reading.recorded import Opening, checked
from poc_sales.reading.repeats import likeness, own_words, word_count
from poc_sales.rules.deal import agreed_price
from poc_sales.rules.state import SalesState
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import AGENT, CUSTOMER, Line, Message
from poc_sales.scenario import is_blank

Read = Callable[[Sequence[tuple[Question, Sequence[str]]], Callable[..., Any]], Any]
Inputs = Mapping[str, Any]

_REMEMBERED = 24  # messages
_SHORT_ITEM = re.compile(r"[.:!]?\n{1,3} {0,8}(?:[-*•]|\d[.)]) ((?:\S+ ){0,5}\S+)$", re.MULTILINE)
_DETECTORS = ("detect_close", "detect_decline")
_HINTED = {concern: ANSWER.given(concern=concern) for concern in ANSWER.labels}
_DONOR_REPLY = REPLY.given(domain=DonationDomainPack.name)


def read_agent(read: Read, state: SalesState, text: str, given: Inputs, reply: Question, hints: bool) -> Any:
    """Read the agent's message, and on the first turn the opening too. What is `given` is not asked.

    With `hints`, the reader is told which concern is on the table.
    """
    leanings = state.leanings
    if leanings is None:
        return _read_pitch(read, state, state.mind, text, given, hints, {})

    def then(opening: Any) -> Any:
        mind = after_opening(state.mind, leanings, checked(Opening, opening), state.setting.terms)
        return _read_pitch(read, state, mind, text, given, hints, {"opening": opening})

    return then(given["opening"]) if "opening" in given else _read_opening(read, state, reply, then)


def read_customer(read: Read, state: SalesState, move: Message, given: Inputs, domain: DomainPack) -> Any:
    """Read the customer's message, where neither the move nor the domain pack's own detectors decide."""
    found: dict[str, Any] = {name: bool(getattr(domain, name)(move.text)) for name in own_detectors(domain)}
    is_decided = move.states_decision or len(found) == len(_DETECTORS) or "reply" in given
    if claims_less(state, move):
        found["price"] = price_agreed(state, move)
    if is_decided:
        return found
    return read([(reply_question(domain), [move.text])], lambda said: found | {"reply": _surest(said[0])})


def claims_less(state: SalesState, move: Message) -> bool:
    """Whether the customer names a price below the offer on the table."""
    return move.price is not None and move.price < state.mind.price


def price_agreed(state: SalesState, move: Message) -> float | None:
    """The price that an acceptance binds, or None if it names one that was never offered."""
    terms = state.setting.terms
    list_price = None if terms.assumed else terms.list_price
    return agreed_price(move.price, state.mind.price, list_price, state.dialog)


def reply_question(domain: DomainPack) -> Question:
    return _DONOR_REPLY if isinstance(domain, DonationDomainPack) else REPLY


def own_detectors(domain: DomainPack) -> list[str]:
    """The detectors that a third party has replaced. The bundled ones are only the grammar of `words`."""
    return [name for name in _DETECTORS if overrides(domain, name, DonationDomainPack)]


def _read_pitch(
    read: Read, state: SalesState, mind: Mind, text: str, given: Inputs, hints: bool, found: dict[str, Any]
) -> Any:
    dialog = state.dialog
    # The customer's words, quoted back, neither answer it nor grant the price that it asked for.
    own = own_words(text, dialog[-1].text if dialog and dialog[-1].role == CUSTOMER else "")
    price, instalments = state.setting.terms.read(own, mind.price, (mind.rival,) if mind.rival else ())
    found["own_words"] = word_count(own)
    found["likeness"] = round(likeness(own, [line.text for line in dialog[-_REMEMBERED:]]), 3) if own else 1.0
    if price is not None:
        found["price"] = price
    if instalments:
        found["instalments"] = instalments
    concern = mind.concerns[0] if mind.concerns and mind.voiced else None

    def then(answers: list[Answer], manners: list[Answer]) -> Any:
        answer = found["answer"] = answers[0] if answers else {}
        manner = found["manner"] = sorted(manners[0]) if manners else []
        # `ending` reads the message whole, which costs `local` a second encoding.
        if price is not None or "asks" in manner or concern in answer or "ending" in given:
            return found
        return read([(ENDING, [text])], lambda endings: found | {"ending": _surest(endings[0])})

    texts = [own] if own else []
    asked = [
        (_HINTED[concern] if hints and concern else ANSWER, [] if "answer" in given else texts),
        (MANNER, [] if "manner" in given else list(map(_run_on, texts))),
    ]
    return read(asked, then)


def _read_opening(read: Read, state: SalesState, reply: Question, then: Callable[[Any], Any]) -> Any:
    exchanges = _exchanges(state.dialog)
    said = [text for _, text in exchanges]
    pattern = state.setting.attributes.get("objection_pattern")
    usual = [] if is_blank(pattern) else [str(pattern)]
    # A bare yes counts only after a price or a request to close.
    unsure = [asked for asked, text in exchanges if could_answer_anything(text, asked)]

    def summed_up(objections: list[Answer], replies: list[Answer], manners: list[Answer]) -> Any:
        closing = {asked for asked, manner in zip(unsure, manners, strict=True) if "closes" in manner}
        opening: dict[str, Any] = {"usual": _surest(objections[-1])} if usual and objections[-1] else {}
        for (asked, text), raised, decision in zip(exchanges, objections, replies, strict=False):
            if raised:
                opening["voiced"] = _surest(raised)
            if "competitor" in raised and (rival := _rival_price(text, state.setting.terms)):
                opening["rival"] = rival
            if "decline" in decision:
                opening["decided"] = "decline"
            elif "accept" in decision and (asked in closing or not could_answer_anything(text, asked)):
                opening["decided"] = "accept"
        if replies and "accept" in replies[-1]:
            opening["just_agreed"] = True
        return then(opening)

    return read([(OBJECTION, said + usual), (reply, said), (MANNER, unsure)], summed_up)


def _exchanges(dialog: Sequence[Line]) -> list[tuple[str, str]]:
    """Each of the customer's messages, after the agent's message that it answers."""
    exchanges, asked = [], ""
    for line in dialog:
        if line.role == AGENT:
            asked = line.text
        else:
            exchanges.append((asked, line.text))
    return exchanges


def _run_on(text: str) -> str:
    """Join short list items to the sentence before them. Read alone, each looks like a pile of keywords."""
    return _SHORT_ITEM.sub(r", \1", text.replace("**", "")) if "\n" in text else text


def _rival_price(text: str, terms: Terms) -> float | None:
    amounts = reversed(read_amounts(text))
    return next((amount for amount in amounts if terms.list_price / 2 < amount < terms.list_price), None)


def _surest(answer: Answer) -> str:
    return max(answer, key=answer.__getitem__)
