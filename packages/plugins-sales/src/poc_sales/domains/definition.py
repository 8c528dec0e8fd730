"""The schema of `domain.toml`: a line of business as data. docs/domains.md explains each key."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from poc.errors import Unknown
from poc.files import Content
from poc_sales.fact_sheet import FactSheet, name_of

Role = Literal["value", "competitor", "trust", "need", "quality", "timing", "approval", "process"]
CUT, INSTALMENTS = "cut", "instalments"
"""What can answer a concern besides an argument."""
MOST_CONCERNS = 30
_SLOTS = ("price", "counter", "rival", "percent")


def _has_known_slots(phrase: str) -> str:
    try:
        slots = [(name, spec or change) for _, name, spec, change in Formatter().parse(phrase)]
    except ValueError:
        raise ValueError("a brace is not closed. Write {{ or }} for a brace itself") from None
    for name, extra in slots:
        if name is not None and (name not in _SLOTS or extra):
            raise ValueError(f"{{{name}}} is not known. Use {', '.join(f'{{{slot}}}' for slot in _SLOTS)}")
    return phrase


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed), Field(max_length=100)]
Phrases = Annotated[
    tuple[Annotated[Text, AfterValidator(_has_known_slots)], ...],
    BeforeValidator(_listed),
    Field(min_length=1, max_length=100),
]


class Table(Content):
    """A table in a file that users write. An unknown key gets a suggestion."""

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(str(Unknown.among("key", key, cls.model_fields)))
        return data


class Concern(Table):
    """Something that keeps a customer from saying yes."""

    description: Text
    says: Phrases
    role: Annotated[Role | None, BeforeValidator(lambda role: role and name_of(role))] = None
    keywords: Texts = ()
    answers: Texts = ()
    facts: Texts = ()
    also: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    anyone: bool = True


class Decision(Table):
    """How a customer's yes, no or opening request is recognised."""

    description: Text
    examples: Texts = ()
    phrases: Texts = ()


class Win(Table):
    goal: str = ""
    deal: str = ""
    go: str = ""
    accept: Decision | None = None
    decline: Decision | None = None
    request: Decision | None = None
    give_up: Texts = ()

    @property
    def decisions(self) -> dict[str, Decision]:
        """Those of `accept`, `decline` and `request` that the domain defines."""
        given = {"accept": self.accept, "decline": self.decline, "request": self.request}
        return {name: decision for name, decision in given.items() if decision}


class StockPhrases(Table):
    """What the rule customer says besides its concerns, as in `customer/rule_voice.toml`."""

    asides: Texts
    reactions: dict[str, Phrases]
    intents: dict[str, Phrases]


STOCK = StockPhrases.read(Path(__file__).parents[1] / "customer" / "rule_voice.toml")


class Definition(Table):
    format_version: int = Field(1, ge=1, le=1)
    name: Annotated[str, StringConstraints(min_length=1, max_length=80)]
    display_name: str = ""
    description: str = ""
    business: str = ""
    language: Text = "en"
    currency: Text | None = None
    facts: FactSheet = Field(default_factory=dict)
    reasons: Texts = ("objection_pattern",)
    concerns_each: int = Field(3, ge=0, le=MOST_CONCERNS)
    concerns: dict[str, Concern] = Field(default_factory=dict, max_length=MOST_CONCERNS)
    win: Win = Win()
    phrases: dict[str, Phrases] = Field(default_factory=dict)
    tenants: dict[str, str] = Field(default_factory=dict)
    opp_types: dict[str, str] = Field(default_factory=dict)
    anchors: dict[str, str] = Field(default_factory=dict)
    anchor_facts: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        for name, concern in self.concerns.items():
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in (CUT, INSTALMENTS):
                raise ValueError(
                    f"concerns.{name}: name a concern in lower-case ASCII, as in too_expensive, "
                    f"and not {CUT} or {INSTALMENTS}"
                )
            _require_known(
                f"concerns.{name}.also", "concern", concern.also, {*self.concerns, CUT, INSTALMENTS}
            )
        _require_known("phrases", "phrase", self.phrases, {*STOCK.reactions, *STOCK.intents})
        for name, slot in (
            ("counter", "{counter}"),
            ("hold", "{counter}"),
            ("counter_unpriced", "{percent}"),
        ):
            if not all(slot in phrase for phrase in self.phrases.get(name, ())):
                raise ValueError(f"phrases.{name}: each needs {slot}, or the agent would not hear the bid")
        for name, phrase in self.anchor_facts.items():
            if phrase.count("{}") != 1 or set("{}") & set(phrase.replace("{}", "")):
                raise ValueError(
                    f"anchor_facts.{name}: write {{}} once, where the figure goes, and no other brace"
                )
        return self

    @cached_property
    def held(self) -> dict[str, Concern]:
        """The concerns by name, sorted. A file that lists none has those of sales."""
        return dict(sorted((self.concerns or SALES.concerns).items()))

    @cached_property
    def roles(self) -> dict[str, str | None]:
        return {name: concern.role for name, concern in self.held.items()}

    @cached_property
    def by_role(self) -> dict[str | None, str]:
        """For each role, the first concern by name that has it."""
        return {role: name for name, role in reversed(self.roles.items()) if role}

    @cached_property
    def fact_sheet(self) -> dict[str, list[str]]:
        sheet = {heading: list(facts) for heading, facts in self.facts.items()}
        for name, concern in self.held.items():
            sheet.setdefault(name, []).extend(concern.facts)
        return sheet


def _require_known(place: str, kind: str, names: Any, known: set[str]) -> None:
    for name in sorted(names.keys() - known):
        raise ValueError(f"{place}: {Unknown.among(kind, name, known)}")


SALES = Definition.read(Path(__file__).with_name("sales.toml"))
