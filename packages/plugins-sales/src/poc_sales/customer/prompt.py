"""Writes the system prompt for a model that plays the customer."""

from __future__ import annotations

from poc.files import Content
from poc_sales.customer.rule_voice import brief_of
from poc_sales.customer.tuning import TUNING
from poc_sales.reading.money import format_money
from poc_sales.rules.terms import ASSUMED_PRICE
from poc_sales.rules.view import SalesView
from poc_sales.scenario import is_blank


class _Wording(Content):
    role: str
    persona: str
    voice: str
    price: str
    unpriced: str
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
    concern: dict[str, str]


WORDING = _Wording.beside(__file__)


def instructions(view: SalesView) -> str:
    """Who the customer is and what it wants, without how to format the reply."""
    brief, words = brief_of(view), WORDING
    persona = "; ".join(f"{k.replace('_', ' ')}: {v}" for k, v in view.attributes.items() if not is_blank(v))
    concerns = "; ".join(words.concern[name] for name in brief.concerns)

    def money(amount: float) -> str:
        return format_money(round(amount, 2), view.currency)

    def percent_off(amount: float) -> int:
        return max(0, round(100 * (1 - amount / ASSUMED_PRICE)))

    parts = [
        words.role.format(company=view.company),
        persona and words.persona.format(persona=persona),
        view.voice_profile and words.voice.format(voice=view.voice_profile),
        words.unpriced.format(percent=percent_off(brief.limit), offered=percent_off(view.price))
        if view.list_price is None
        else words.price.format(price=money(view.price), limit=money(brief.limit)),
        brief.rival and words.rival.format(rival=money(brief.rival)),
        words.concerns.format(concerns=concerns) if concerns else words.no_concerns,
        brief.trust < TUNING.trust.to_buy and words.wary,
        brief.patience <= TUNING.patience.idle and words.tired,
        brief.hard and words.hard,
        brief.reference and words.reference.format(reference=brief.reference),
    ]
    return "\n".join(str(part) for part in parts if part)
