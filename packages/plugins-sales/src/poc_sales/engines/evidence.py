"""Picks what a move answers a concern with: a fact from the sheet, or without a sheet the domain's answer."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

from poc.reading import tokens
from poc_sales.engines.situation import SalesSituation
from poc_sales.fact_sheet import Fact
from poc_sales.reading.cues import content_stems
from poc_sales.reading.engine_cues import READ_CHARS, topics_in
from poc_sales.reading.message import answers_in

ANSWER, INSTALMENTS = "answer_question", "offer_instalments"
SERVES: dict[str, tuple[str | None, ...]] = {
    ANSWER: (),
    "explain_value": ("need", "quality", "value", None),
    "explain_price": ("value",),
    "compare_offers": ("competitor",),
    "reassure": ("trust",),
    "involve_other": ("approval",),
    "agree_timing": ("timing",),
    INSTALMENTS: ("value", "process"),
    "arrange": ("process",),
}
"""The roles of the concerns that each move answers. `answer_question` serves whichever was raised."""
_RAISED, _SERVED = 1.5, 0.5
"""What a fact's heading counts for, where each word in common with the customer's message counts 1."""
_ON_TOPIC = 2  # words in common, from which a fact fits whatever its heading


def evidence_for(move: str, situation: SalesSituation) -> dict[str, str]:
    """The move's `fact` or `answer` for a template, if there is one that has not been sent."""
    business = situation.business
    if move not in SERVES or not (known := business.sheet or business.answers):
        return {}
    sent = "\n".join(situation.said_by("agent"))
    unused = [fact for fact in known if fact.text not in sent]
    if move == INSTALMENTS:
        unused = [fact for fact in unused if "instalments" in topics_in(fact.text)]
    # A sum in a fact must not be taken for an offer.
    text = next((text for text in _ranked(move, unused, situation) if not situation.cut_in(text)), None)
    if text is None:
        return {}
    return {"fact": text if text.endswith((".", "!")) else f"{text}."} if business.sheet else {"answer": text}


def _ranked(move: str, facts: Sequence[Fact], situation: SalesSituation) -> list[str]:
    """The facts that the move may use, the best fit first."""
    business, roles = situation.business, situation.business.roles
    heard = " ".join(situation.unanswered)[-READ_CHARS:]
    raised = [name for name in business.raised_in(heard) if move == ANSWER or roles[name] in SERVES[move]]
    served = raised or [name for name, role in roles.items() if role in SERVES[move]]
    filed = {fact.about for fact in business.sheet}
    # Where the sheet has no heading for a concern, a fact's own words have to show what it answers.
    unfiled = {roles[name] for name in served if name not in filed}
    fits = {}
    for fact in facts:
        shared = len(_stems(heard) & _stems(fact.text))
        if fact.about in served:
            fits[fact.text] = shared + (_RAISED if fact.about in raised[:1] else _SERVED)
        elif business.sheet and (move == ANSWER or fact.about not in roles):
            if fact.about not in roles and _answers_any(fact.text, unfiled):
                fits[fact.text] = shared + _SERVED
            elif shared >= (_ON_TOPIC if served else 1):
                fits[fact.text] = shared
    return sorted(fits, key=lambda text: -fits[text])


def _answers_any(text: str, roles: Collection[str | None]) -> bool:
    return any(role in answers_in(text, role) for role in roles if role)


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return content_stems(word for word in tokens(text) if word[0].isalpha())
