"""What an engine is told of the business: the fact sheet, and a `domain.toml`'s concerns and phrases."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from poc_sales.domains.definition import SALES
from poc_sales.domains.keywords import Keywords, last_stated, raised_in
from poc_sales.fact_sheet import GENERAL, Fact

_SALES_CONCERNS = tuple(Keywords(name, role, ()) for name, role in SALES.roles.items())


class Business(NamedTuple):
    """The defaults are those of the sales domain without a fact sheet."""

    sheet: tuple[Fact, ...] = ()
    concerns: tuple[Keywords, ...] = _SALES_CONCERNS
    answers: tuple[Fact, ...] = ()
    """Whole messages that answer the domain's own concerns."""
    phrases: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """What shows an `accept`, a `decline` and a `request`."""
    deal: str = ""
    go: str = ""

    @classmethod
    def of(cls, opp_meta: Mapping[str, Any]) -> Business:
        sheet = tuple(Fact(fact["text"], fact.get("about", GENERAL)) for fact in opp_meta.get("_facts") or ())
        if not (given := opp_meta.get("_business")):
            return cls(sheet)
        held = given["concerns"]
        concerns = tuple(Keywords(name, held[name]["role"], tuple(held[name]["keywords"])) for name in held)
        answers = tuple(
            Fact(text, name)
            for name in held
            for text in held[name]["answers"]
            if name not in SALES.held or text not in SALES.held[name].answers
        )
        phrases = tuple((label, tuple(listed)) for label, listed in given["phrases"].items())
        return cls(sheet, concerns, answers, phrases, given["deal"], given["go"])

    @property
    def roles(self) -> dict[str, str | None]:
        return {each.concern: each.role for each in self.concerns}

    @property
    def has_own_concerns(self) -> bool:
        return self.concerns != _SALES_CONCERNS

    @property
    def requests(self) -> tuple[str, ...] | None:
        """The phrases that customers open with, such as "I want to cancel". None if they make no request."""
        return dict(self.phrases).get("request")

    def raised_in(self, text: str) -> list[str]:
        """The concerns that a customer's message raises, the likeliest first."""
        return list(raised_in(text, self.concerns))

    def reply_in(self, text: str) -> str | None:
        """`accept`, `decline`, `request` or `open`, or None if it has none of the domain's phrases."""
        return last_stated(text, self.phrases) if self.phrases else None

    def without_facts(self, text: str) -> str:
        """An agent's message, less the facts that it quotes."""
        for fact in self.sheet:
            text = text.replace(fact.text, " ")
        return text
