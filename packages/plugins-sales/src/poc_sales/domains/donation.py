"""A second domain: asking people to give to a charity."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from poc import DomainPack
from poc_sales.reading.detectors.phrasebook import Vocabulary
from poc_sales.reading.detectors.stance import Stance, StanceReader
from poc_sales.scenario import QUOTE_ANCHOR, is_blank

_LEADING_POINT = re.compile(r"(?<![\w.])\.(?=\d)")
_ZERO = re.compile(r"(?<![\d.,])[$€£]?(?:0+(?:\.0+)?|\bzero\b)(?![.,]?\d)", re.IGNORECASE)
# To the grammar, "to them" is a rival. Here it is the charity.
_THE_CHARITY = re.compile(r"\bto them\b", re.IGNORECASE)
# A lone "yes" or "sounds good" answers one of a fundraiser's many questions, and is no pledge. The grammar
# counts such signs only in a message that asks nothing, so a question is added.
_QUESTION = "\nyes. really?"


@cache
def _reader() -> StanceReader:
    return StanceReader(Vocabulary.beside(__file__))


class DonationDomainPack(DomainPack):
    """Fundraising by chat. A pledge counts as a win, since a chat cannot show whether it was paid."""

    name = "donation"
    display_name = "Donations"
    description = "Asking people by chat to give to a charity."

    def describe_tenant(self, tenant: str) -> str:
        return (
            "a charity that asks for donations by chat. Nothing is for sale: the aim is an explicit pledge, "
            "any amount is welcome, and a no is to be respected."
        )

    def render_anchor_section(self, anchors: Mapping[str, Any]) -> str:
        amount = anchors.get(QUOTE_ANCHOR)
        return f"The suggested donation is {amount}." if amount and not is_blank(amount) else ""

    def detect_close(self, text: str) -> bool:
        return donor_stance(text) is Stance.YES

    def detect_decline(self, text: str) -> bool:
        return donor_stance(text) is Stance.NO


@lru_cache(maxsize=1024)
def donor_stance(text: str) -> Stance:
    """Whether a donor's message pledges, refuses or leaves the matter open."""
    text = _THE_CHARITY.sub("to it", _LEADING_POINT.sub("0.", text or ""))
    return _reader().read(_ZERO.sub("nothing", text) + _QUESTION)
