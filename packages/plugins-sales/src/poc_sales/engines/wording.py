"""Writes the message for a move from templates, for engines that run without a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from string import Formatter
from typing import Any

from pydantic import model_validator

from poc.files import Content
from poc_sales.engines.concessions import Envelope
from poc_sales.engines.facts import facts_of
from poc_sales.engines.gates import Draft, Rejection
from poc_sales.engines.situation import SalesSituation
from poc_sales.word_sets import Words

VOICE = "templates"
LAST_RESORT = "ask_concern"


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


class _Wording(Content):
    quoting: str
    moves: dict[str, list[Template]]


_WORDING = _Wording.beside(__file__)
TEMPLATES: Mapping[str, Sequence[Template]] = _WORDING.moves
QUOTING = _WORDING.quoting


def word(moves: Sequence[str], situation: SalesSituation, envelope: Envelope | None = None) -> Draft:
    """Fill in the first unused template for `moves`, or else the one that was used longest ago."""
    facts = facts_of(situation, envelope)
    sent = "\n".join(situation.said_by("agent"))
    fitting = list(_fitting(moves, facts)) or list(_fitting([LAST_RESORT], facts))
    move, template = min(fitting, key=lambda option: sent.rfind(option[1].mark))
    return Draft(template.text.format_map(facts), move)


def wordable(moves: Sequence[str], situation: SalesSituation) -> list[str]:
    """The moves that have a template whose facts are known. Those with an unused one come first."""
    sent = "\n".join(situation.said_by("agent"))
    fitting = sorted(_fitting(moves, facts_of(situation)), key=lambda option: sent.rfind(option[1].mark))
    return list(dict.fromkeys(move for move, _ in fitting))


async def from_templates(
    moves: Sequence[str], situation: SalesSituation, envelope: Envelope | None, rejected: Sequence[Rejection]
) -> Draft:
    """A writer for `pass_gates`. After a rejection it takes the next move."""
    tried = {draft.move for draft, _ in rejected}
    return word([move for move in moves if move not in tried], situation, envelope)


def _fitting(moves: Sequence[str], facts: Mapping[str, str]) -> Iterator[tuple[str, Template]]:
    for move in moves:
        for template in TEMPLATES.get(move, ()):
            if template.needs <= facts.keys():
                yield move, template
