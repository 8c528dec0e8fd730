"""Writes the prompts for a model that plays the customer or words its replies."""

from __future__ import annotations

from poc.files import Content
from poc_sales.customer.rule_voice import brief_of
from poc_sales.customer.tuning import TUNING
from poc_sales.domains.definition import SALES, Definition
from poc_sales.languages import language_name
from poc_sales.reading.money import format_money
from poc_sales.rules.terms import ASSUMED_PRICE
from poc_sales.rules.view import AGENT, SalesView
from poc_sales.scenario import is_blank


class _Wording(Content):
    role: str
    temper: str
    persona: str
    voice: str
    price: str
    unpriced: str
    bid: str
    rival: str
    concerns: str
    no_concerns: str
    wary: str
    tired: str
    hard: str
    reference: str
    answer: str
    opening: str
    withheld: str
    reason: str
    facts: str
    language: str
    goodbye: str
    reword: str
    unfaithful: str


WORDING = _Wording.beside(__file__)


def character(view: SalesView, domain: Definition) -> str:
    """Who the customer is and how it writes."""
    words = WORDING
    known = {name: value for name, value in view.attributes.items() if not is_blank(value)}
    persona = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in known.items())
    reasons = [str(known[name]).replace("_", " ") for name in domain.reasons if name in known]
    return _lines(
        words.role.format(company=view.company),
        persona and words.persona.format(persona=persona),
        domain.win.request and domain.win.request.description,
        reasons and words.reason.format(reason="; ".join(reasons)),
        view.voice_profile and words.voice.format(voice=view.voice_profile),
        view.language != "en" and words.language.format(language=language_name(view.language)),
    )


def instructions(view: SalesView, domain: Definition = SALES) -> str:
    """Who the customer is and what it wants, without how to format the reply."""
    brief, words = brief_of(view), WORDING
    concerns = " ".join(domain.held[name].description for name in brief.concerns if name in domain.held)

    def money(amount: float) -> str:
        return format_money(round(amount, 2), view.currency, view.language)

    def percent_off(amount: float) -> int:
        return max(0, round(100 * (1 - amount / ASSUMED_PRICE)))

    return _lines(
        character(view, domain),
        words.temper,
        domain.win.accept and f"A deal means this: {domain.win.accept.description}",
        view.facts and words.facts.format(facts="\n".join(f"- {fact.text}" for fact in view.facts)),
        words.unpriced.format(percent=percent_off(brief.limit), offered=percent_off(view.price))
        if view.list_price is None
        else words.price.format(price=money(view.price), limit=money(brief.limit)),
        view.list_price and brief.bid and words.bid.format(bid=money(brief.bid)),
        brief.rival and words.rival.format(rival=money(brief.rival)),
        words.concerns.format(concerns=concerns) if concerns else words.no_concerns,
        brief.trust < TUNING.trust.to_buy and words.wary,
        brief.patience <= TUNING.patience.idle and words.tired,
        brief.hard and words.hard,
        brief.intent == "farewell" and words.goodbye,
        brief.reference and words.reference.format(reference=brief.reference),
    )


def chat_for(view: SalesView, system: str) -> list[dict[str, str]]:
    """The chat from the customer's side. Roles alternate from `user`, as strict chat templates demand."""
    messages = [{"role": "system", "content": system}]
    withheld = brief_of(view).withheld
    for place, line in enumerate(view.dialog):
        role = "user" if line.role == AGENT else "assistant"
        text = WORDING.withheld if place in withheld else line.text
        if len(messages) == 1 and role == "assistant":
            messages.append({"role": "user", "content": WORDING.opening})
        if messages[-1]["role"] == role:
            messages[-1]["content"] += "\n" + text
        else:
            messages.append({"role": role, "content": text})
    return messages


def _lines(*parts: object) -> str:
    return "\n".join(str(part) for part in parts if part)
