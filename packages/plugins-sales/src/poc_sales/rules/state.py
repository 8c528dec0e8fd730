"""The full state of a sales conversation, its starting value and each seat's view of it."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import attrs

from poc import Luck
from poc.reading import sentences
from poc_sales.customer.mind import Leanings, Mind, draw_mind
from poc_sales.customer.population import Population
from poc_sales.customer.recording import peak_depth, replies
from poc_sales.domains.definition import SALES, Definition
from poc_sales.domains.sales import shown
from poc_sales.fact_sheet import Fact, facts_in
from poc_sales.leaks import key_leaks, public_id
from poc_sales.rules.fact_check import Sheet, sheet_of
from poc_sales.rules.options import SalesOptions
from poc_sales.rules.terms import Terms, terms_of
from poc_sales.rules.tool_effects import ToolUse
from poc_sales.rules.view import AGENT, CUSTOMER, Brief, Line, SalesView
from poc_sales.scenario import Scenario, is_blank, is_zero

_NOT_PERSONA = ("opp_type",)
_PLAIN = (str, int, float, type(None))


@attrs.frozen
class Setting:
    """The part of the state that no move changes."""

    opp_id: str
    company: str
    attributes: dict[str, Any]
    anchors: dict[str, Any]
    voice_profile: Any
    company_rules: str
    terms: Terms
    references: tuple[str, ...]
    """The recorded replies that came after the opening."""
    facts: tuple[Fact, ...] = ()

    @cached_property
    def sheet(self) -> Sheet | None:
        return sheet_of(self.facts, self.company_rules) if self.facts else None

    @cached_property
    def openings(self) -> dict[tuple[Line, ...], dict[str, Any]]:
        """What the reader `words` made of the opening messages. It would say the same in every episode."""
        return {}


class Start(NamedTuple):
    """All that an episode takes from its scenario. Every arm and repeat shares it."""

    setting: Setting
    dialog: tuple[Line, ...]
    persona: Mapping[str, str]
    luck_key: tuple[str, int]


@attrs.frozen
class SalesState:
    seed: int
    setting: Setting
    dialog: tuple[Line, ...]
    mind: Mind
    turn: int = 0
    speaker: str | None = AGENT
    end_reason: str = ""
    deal: float | None = None
    offers_over_cap: int = 0
    leanings: Leanings | None = None
    """Set until the first turn, which completes `mind` from the readings of the opening messages."""
    unsupported_claims: int = 0
    tool_use: ToolUse = attrs.Factory(ToolUse)


def recording_of(scenario: Scenario) -> list[Line]:
    return [Line(message.role, message.text or "") for message in scenario.seed_messages]


def seed_messages_of(lines: Iterable[Line]) -> list[dict[str, str]]:
    """The lines as a scenario stores them."""
    return [
        {"direction": "outbound" if line.role == AGENT else "inbound", "text": line.text} for line in lines
    ]


def start_of(scenario: Scenario, options: SalesOptions, domain: Definition) -> Start:
    recording = recording_of(scenario)
    depth = scenario.depth if options.seed_depth is None else options.seed_depth or peak_depth(recording)
    dialog = tuple([line for line in recording[:depth] if line.text.strip()])
    terms = terms_of(scenario, depth, currency=domain.currency, language=domain.language)
    # Where the opening ends on the agent's words, the next recorded reply answers those, not a live turn.
    references = replies(recording[depth:]) if options.uses_references else ()
    setting = Setting(
        opp_id=public_id(scenario.opp_id),
        company=scenario.tenant,
        attributes=_without_outcomes(scenario.attributes, domain.reasons),
        anchors=_without_outcomes(scenario.anchors),
        voice_profile=_copied(scenario.voice_profile),
        company_rules=scenario.business_rules or "",
        terms=terms,
        references=references,
        facts=_facts(scenario, domain, terms),
    )
    return Start(setting, dialog, scenario.persona, (scenario.opp_id, scenario.rng_seed or 0))


def opening_state(start: Start, seed: int, options: SalesOptions, population: Population) -> SalesState:
    luck = Luck(seed, *start.luck_key)
    mind, leanings = draw_mind(start.persona, start.setting.terms, options.hard_customer, population, luck)
    return SalesState(seed, start.setting, start.dialog, mind, leanings=leanings)


def view_of(state: SalesState, seat: str, options: SalesOptions) -> SalesView:
    setting, terms, is_agent = state.setting, state.setting.terms, seat == AGENT
    attributes = setting.attributes
    if is_agent and options.hide_persona:
        attributes = {name: attributes[name] for name in _NOT_PERSONA if name in attributes}
    return SalesView(
        seat=seat,
        opp_id=setting.opp_id,
        company=setting.company,
        attributes=copied_table(attributes),
        dialog=state.dialog,
        turn=state.turn,
        max_turns=options.max_turns,
        list_price=None if terms.assumed else terms.list_price,
        price=state.mind.price,
        currency=terms.currency,
        terms=terms if is_agent else None,
        anchors=copied_table(setting.anchors) if is_agent else None,
        voice_profile=None if is_agent and options.hide_persona else _copied(setting.voice_profile),
        company_rules=setting.company_rules if is_agent else "",
        brief=None if is_agent else _brief(state),
        facts=setting.facts,
        language=terms.language,
    )


def question_on_screen(state: SalesState) -> str:
    """The last question in the last of the opening messages, if that is the customer's. Otherwise empty."""
    played = 2 * state.turn + (state.speaker == CUSTOMER)
    last = state.dialog[: max(0, len(state.dialog) - played)][-1:]
    if not last or last[0].role != CUSTOMER or "?" not in last[0].text:
        return ""
    return next((part for part in reversed(sentences(last[0].text)) if part.endswith("?")), "")


def copied_table(table: dict[str, Any]) -> dict[str, Any]:
    """A deep copy that is quick for the usual flat table."""
    return table.copy() if set(map(type, table.values())).isdisjoint((dict, list)) else copy.deepcopy(table)


def _copied(value: Any) -> Any:
    return value if isinstance(value, _PLAIN) else copy.deepcopy(value)


def _brief(state: SalesState) -> Brief:
    mind, references = state.mind, state.setting.references
    return Brief(
        limit=round(mind.limit(state.setting.terms.list_price), 2),
        concerns=mind.concerns,
        trust=mind.trust,
        patience=mind.patience,
        hard=mind.hard,
        reaction=mind.reaction,
        intent=mind.intent,
        counter=mind.counter,
        rival=mind.rival,
        reference=references[state.turn] if state.turn < len(references) else None,
        withheld=mind.withheld,
        bid=mind.earlier_counter,
        question=question_on_screen(state) if mind.fitting else "",
    )


def _without_outcomes(table: dict[str, Any], reasons: tuple[str, ...] = ()) -> dict[str, Any]:
    return copied_table({name: value for name, value in table.items() if not key_leaks(name, reasons)})


def _facts(scenario: Scenario, domain: Definition, terms: Terms) -> tuple[Fact, ...]:
    """The domain's facts and the scenario's, and with either, what the figures on file say."""
    if not (facts := facts_in([domain.fact_sheet, scenario.fact_sheet])):
        return ()
    anchors = scenario.anchors | {"currency": terms.currency, "language": terms.language}
    about = domain.by_role.get("value", "value")
    phrases = (SALES.anchor_facts if terms.language == "en" else {}) | domain.anchor_facts
    return facts + tuple(
        Fact(phrase.replace("{}", shown(name, anchors)), about)
        for name, phrase in sorted(phrases.items())
        if _is_worth_stating(anchors.get(name))
    )


def _is_worth_stating(anchor: Any) -> bool:
    """A blank, a 0 or a negative figure would make nonsense of a sentence such as "Prices have risen {}"."""
    return not (is_blank(anchor) or is_zero(anchor) or str(anchor).lstrip().startswith("-"))
