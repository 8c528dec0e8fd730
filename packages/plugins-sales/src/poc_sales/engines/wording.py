"""Words a move from templates, for engines that run without a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from string import Formatter
from typing import Any

from pydantic import model_validator

from poc_sales.content import Content, Words
from poc_sales.engines.concessions import Envelope
from poc_sales.engines.facts import facts_of
from poc_sales.engines.gates import Draft
from poc_sales.engines.situation import Situation

VOICE = "templates"
_LAST_RESORT = "ask_concern"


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
        """Its longest fixed stretch, by which it is found in the history whatever the facts were."""
        return max((fixed for fixed, _, _, _ in Formatter().parse(self.text)), key=len)


class _Wording(Content):
    moves: dict[str, list[Template]]


TEMPLATES: Mapping[str, Sequence[Template]] = _Wording.beside(__file__).moves


def word(moves: Sequence[str], situation: Situation, envelope: Envelope | None = None) -> Draft:
    """The first of `moves` that can be said in new words; failing that, what was said longest ago."""
    facts = facts_of(situation, envelope)
    sent = "\n".join(situation.said_by("agent"))
    fitting = list(_fitting(moves, facts)) or list(_fitting([_LAST_RESORT], facts))
    move, template = min(fitting, key=lambda option: sent.rfind(option[1].mark))
    return Draft(template.text.format_map(facts), move)


def _fitting(moves: Sequence[str], facts: Mapping[str, str]) -> Iterator[tuple[str, Template]]:
    for move in moves:
        for template in TEMPLATES.get(move, ()):
            if template.needs <= facts.keys():
                yield move, template
