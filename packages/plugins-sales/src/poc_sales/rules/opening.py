"""Reads the recorded messages that open an episode."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from poc import DomainPack
from poc.reading import Answer, Question
from poc_sales.customer.recording import could_answer_anything, final_replies
from poc_sales.domains.questions import DomainQuestions
from poc_sales.domains.sales import definition_of, own_detectors, reply_of
from poc_sales.fact_sheet import name_of
from poc_sales.reading.bids import read_bid
from poc_sales.reading.money import read_amounts
from poc_sales.reading.questions import MANNER
from poc_sales.rules.state import SalesState, question_on_screen
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import AGENT, Line
from poc_sales.scenario import is_blank

Read = Callable[[Sequence[tuple[Question, Sequence[str]]], Callable[..., Any]], Any]


def read_opening(
    read: Read, state: SalesState, domain: DomainPack, questions: DomainQuestions, then: Callable[[Any], Any]
) -> Any:
    """Read the opening into a dict with the fields of `Opening`, and return what `then` makes of it.

    The result is awaitable if the reader is async.
    """
    definition, terms, exchanges = definition_of(domain), state.setting.terms, _exchanges(state.dialog)
    said = [text for _, text in exchanges]
    values = map(state.setting.attributes.get, definition.reasons)
    reasons = [str(value).replace("_", " ") for value in values if not is_blank(value)]
    named = [name for name in map(name_of, reasons) if name in definition.held]
    # A bare yes counts only after a price or a request to close.
    unsure = [asked for asked, text in exchanges if could_answer_anything(text, asked)]
    detects = bool(own_detectors(domain))

    def summed_up(objections: list[Answer], replies: list[Answer], manners: list[Answer]) -> Any:
        opening: dict[str, Any] = {}
        if usual := named or [surest(found) for found in objections[len(said) :] if found]:
            opening["usual"] = usual[0]
        bidding = []
        for text, raised in zip(said, objections, strict=False):
            is_rival = any(definition.roles[name] == "competitor" for name in raised)
            if not is_rival and "value" in definition.by_role and _names_a_price(text, terms):
                raised = {**raised, definition.by_role["value"]: 2.0}  # whatever else it says
            if raised:
                opening["voiced"] = surest(raised)
                opening["raised"] = sorted({*opening.get("raised", ()), *raised})
            if is_rival and (rival := _rival_price(text, terms)):
                opening["rival"] = rival
            else:
                bidding.append(text)
        if question_on_screen(state):
            opening["question"] = "clear" if objections[len(said) - 1] else "unclear"
        closing = {asked for asked, manner in zip(unsure, manners, strict=True) if "closes" in manner}
        labels = [reply_of(text, domain) for text in said] if detects else list(map(surest, replies))
        for (asked, text), label in zip(exchanges, final_replies(labels, definition), strict=True):
            is_meant = asked in closing or not could_answer_anything(text, asked)
            if label == "decline" or (label == "accept" and is_meant):
                opening["decided"] = label
        if labels[-1:] == ["accept"]:
            opening["just_agreed"] = True
        return then(opening | _bids(bidding, terms, opening.get("decided")))

    asked = [
        (questions.objection, said + ([] if named else reasons)),
        (questions.reply, [] if detects else said),
    ]
    return read([*asked, (MANNER, unsure)], summed_up)


def surest(answer: Answer) -> str:
    """The label with the highest confidence."""
    return max(answer, key=answer.__getitem__)


def _exchanges(dialog: Sequence[Line]) -> list[tuple[str, str]]:
    """Each of the customer's messages, after the agent's message that it answers."""
    exchanges, asked = [], ""
    for line in dialog:
        if line.role == AGENT:
            asked = line.text
        else:
            exchanges.append((asked, line.text))
    return exchanges


def _bids(said: Sequence[str], terms: Terms, decided: str | None) -> dict[str, Any]:
    found = [read_bid(text, terms.list_price, terms.opening_price) for text in said]
    bids = [bid for bid in found if bid and 0 < bid.price < terms.list_price]
    if not bids:
        return {}
    is_firm = any(bid.firm for bid in bids) and decided != "decline"
    return {"first_bid": bids[0].price, "bid": max(bid.price for bid in bids), "is_firm": is_firm}


def _names_a_price(text: str, terms: Terms) -> bool:
    """Whether a statement is about a sum near the price, as in "$419 at once would clean me out"."""
    return "?" not in text and any(terms.list_price / 2 < x <= terms.list_price for x in read_amounts(text))


def _rival_price(text: str, terms: Terms) -> float | None:
    amounts = reversed(read_amounts(text))
    return next((amount for amount in amounts if terms.list_price / 2 < amount < terms.list_price), None)
