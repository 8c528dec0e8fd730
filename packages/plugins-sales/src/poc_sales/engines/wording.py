"""Writes the message for a move from templates, for engines that run without a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from string import Formatter
from typing import Any, NamedTuple

from pydantic import model_validator

from poc.files import Content
from poc_sales.engines.concessions import Envelope
from poc_sales.engines.evidence import SERVES, evidence_for
from poc_sales.engines.facts import facts_of
from poc_sales.engines.gates import Draft, Rejection
from poc_sales.engines.situation import SalesSituation
from poc_sales.word_sets import Words

VOICE = "templates"
LAST_RESORT = "ask_concern"
_NEVER = -1


class Template(Content):
    text: str
    when: Words = frozenset()

    @model_validator(mode="before")
    @classmethod
    def _text_alone(cls, data: Any) -> Any:
        return {"text": data} if isinstance(data, str) else data

    @cached_property
    def needs(self) -> frozenset[str]:
        return self.when | {name for _, name, _, _ in Formatter().parse(self.text) if name}

    @cached_property
    def mark(self) -> str:
        """The template's longest literal text, used to recognise it in earlier messages."""
        return max((fixed for fixed, _, _, _ in Formatter().parse(self.text)), key=len)


class _Option(NamedTuple):
    draft: Draft
    last_sent: int
    """Where the agent's earlier messages last had these words. A fact that is new makes any template new."""


class _Wording(Content):
    quoting: str
    moves: dict[str, list[Template]]


_WORDING = _Wording.beside(__file__)
TEMPLATES: Mapping[str, Sequence[Template]] = _WORDING.moves
QUOTING = _WORDING.quoting


def word(moves: Sequence[str], situation: SalesSituation, envelope: Envelope | None = None) -> Draft:
    """Fill in the first unused template for `moves`, or else the one that was used longest ago."""
    facts = facts_of(situation, envelope)
    options = list(_options(moves, situation, facts)) or list(_options([LAST_RESORT], situation, facts))
    return min(options, key=lambda option: option.last_sent).draft


def wordable(moves: Sequence[str], situation: SalesSituation) -> list[str]:
    """The moves that have a template whose facts are known. Those with an unused one come first."""
    options = sorted(_options(moves, situation, facts_of(situation)), key=lambda option: option.last_sent)
    return list(dict.fromkeys(option.draft.move for option in options))


async def from_templates(
    moves: Sequence[str], situation: SalesSituation, envelope: Envelope | None, rejected: Sequence[Rejection]
) -> Draft:
    """A writer for `pass_gates`. After a rejection it takes the next move."""
    tried = {draft.move for draft, _ in rejected}
    return word([move for move in moves if move not in tried], situation, envelope)


def _options(moves: Sequence[str], situation: SalesSituation, facts: Mapping[str, str]) -> Iterator[_Option]:
    sent = "\n".join(situation.said_by("agent"))
    business, haggling = situation.business, situation.haggling
    # One argument may meet a bid. A customer who bids again is waiting for a price.
    awaits_price = haggling.is_bidding and haggling.bids > 1 and bool(business.sheet or business.answers)
    for move in moves:
        if awaits_price and move in SERVES and move != "arrange":
            continue
        known = {**facts, **evidence_for(move, situation)}
        if "answer" in known:
            yield _Option(Draft(known["answer"], move), _NEVER)
        fitting = [template for template in TEMPLATES.get(move, ()) if template.needs <= known.keys()]
        for template in sorted(fitting, key=lambda each: ("fact" not in each.needs, sent.rfind(each.mark))):
            last_sent = _NEVER if "fact" in template.needs else sent.rfind(template.mark)
            yield _Option(Draft(template.text.format_map(known), move), last_sent)
