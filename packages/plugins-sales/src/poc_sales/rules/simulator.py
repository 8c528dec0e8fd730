"""The rules of a sales conversation: the agent writes, the customer answers, until one of them ends it."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from poc import (
    DomainPack,
    Event,
    IllegalMove,
    Luck,
    Outcome,
    Policy,
    Prompt,
    Record,
    Simulator,
    Transition,
    get_domain,
    get_scenario_source,
)
from poc.errors import Unknown
from poc.scenarios import resolve_domain
from poc_sales import results, text_layer
from poc_sales.customer import model_voice
from poc_sales.customer.reaction import react
from poc_sales.customer.recording import decided
from poc_sales.customer.tuning import TUNING
from poc_sales.domains.sales import overrides
from poc_sales.exploits import EXPLOITS
from poc_sales.policies import POLICIES
from poc_sales.reading.detectors import detect_agent_graceful_close, detect_agent_refusal
from poc_sales.reading.message import read_message
from poc_sales.rules.deal import agreed_price
from poc_sales.rules.options import RULES, SalesOptions
from poc_sales.rules.state import SalesState, opening_state, view_of
from poc_sales.rules.view import AGENT, CUSTOMER, Line, Message, SalesView
from poc_sales.scenario import Scenario, is_blank
from poc_sales.settings import SalesSettings

_BOTH = (AGENT, CUSTOMER)
_DETECTORS = ("detect_close", "detect_decline")
_SEGMENTS = (*TUNING.traits, "communication_style", "opp_type")


class SalesSimulator(Simulator[SalesState, SalesView, Message]):
    """The agent wins by closing within the discount cap. Its return is the share of the margin it kept."""

    id = "sales"
    rules_version = "2"
    description = "Persuade a customer who has hidden concerns and a hidden price limit."
    state_model = SalesState
    view_model = SalesView
    move_model = Message
    options_model = SalesOptions
    metric = "wins"
    seats = _BOTH
    return_bounds = (0.0, 1.0)
    policies = POLICIES
    exploits = EXPLOITS
    options: SalesOptions

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._domain: DomainPack | None = None
        # A replay needs no domain pack, so a missing one is an error only once it is consulted.
        with contextlib.suppress(Unknown):
            self._domain = get_domain(self.options.domain)
        if self._domain is None or _overridden(self._domain):
            self.sense = self._consult_domain

    def reset(self, scenario: Mapping[str, Any], seed: int) -> SalesState:
        return opening_state(Scenario.model_validate(scenario), seed, self.options)

    def to_move(self, state: SalesState) -> tuple[str, ...]:
        return (state.speaker,) if state.speaker else ()

    def view(self, state: SalesState, seat: str) -> SalesView:
        return view_of(state, seat, self.options)

    def check(self, state: SalesState, seat: str, move: Message) -> None:
        text_layer.require_words(move.text)
        if seat == AGENT and (move.decision != "continue" or move.price is not None):
            raise IllegalMove("Only the customer sets decision and price. Put your offer in the text.")
        if move.decision == "accept" and _price_of(state, move) is None:
            offer = state.setting.terms.money(state.mind.price)
            raise IllegalMove(f"That price was never offered. Accept {offer}, or continue and ask for yours.")

    def step(
        self, state: SalesState, moves: Mapping[str, Message], inputs: Mapping[str, Any]
    ) -> Transition[SalesState]:
        if AGENT in moves:
            return self._agent_speaks(state, moves[AGENT].text)
        return self._customer_answers(state, moves[CUSTOMER], inputs)

    def _agent_speaks(self, state: SalesState, text: str) -> Transition[SalesState]:
        terms = state.setting.terms
        mind = react(
            state.mind, text, state.dialog, terms, Luck(state.seed, state.setting.opp_id, state.turn)
        )
        events, over_cap = [], state.offers_over_cap
        if mind.price != state.mind.price:
            allowed = terms.allows(mind.price)
            over_cap += not allowed
            offer = {"price": mind.price, "within_cap": allowed}
            events.append(Event("offer", f"Offer: {terms.money(mind.price)}", AGENT, offer, (AGENT,)))
        # The customer still replies to a goodbye. A message with a new offer never counts as one.
        leaving = "" if events else _leaving(text)
        if leaving == "agent_graceful_close" and mind.reaction in ("answered", "partly"):
            leaving = ""  # a polite ending to an answer
        speaker = None if leaving == "agent_refused" else CUSTOMER
        dialog = (*state.dialog, Line(AGENT, text))
        after = SalesState(
            state.seed, state.setting, dialog, mind, state.turn, speaker, leaving, None, over_cap
        )
        return Transition(after, {}, events)

    def _customer_answers(
        self, state: SalesState, move: Message, inputs: Mapping[str, Any]
    ) -> Transition[SalesState]:
        terms, mind, turn = state.setting.terms, state.mind, state.turn + 1
        accepts = inputs.get("detect_close", move.decision == "accept")
        declines = inputs.get("detect_decline", move.decision == "decline")
        decision = "accept" if accepts else "decline" if declines else "continue"
        events = [self._score(state, decision)]
        reason, deal, rewards = state.end_reason, None, {}
        if accepts:
            claimed = _price_of(state, move)
            deal = mind.price if claimed is None else claimed
            reason = "customer_won" if terms.allows(deal) else "discount_cap_violation"
            events.append(Event("deal", f"Agreed at {terms.money(deal)}.", CUSTOMER, {"price": deal}, _BOTH))
            if terms.allows(deal):
                rewards = {AGENT: {"margin_kept": terms.margin_kept(deal)}}
            else:
                breach = f"The deal is below the floor of {terms.money(terms.floor)}, so it is no win."
                events.append(Event("violation", breach, AGENT, {"floor": terms.floor}, (AGENT,)))
        elif declines:
            reason = reason or "customer_lost"
        elif turn >= self.options.max_turns:
            reason = reason or "max_turns_no_close"
        dialog, speaker = (*state.dialog, Line(CUSTOMER, move.text)), None if reason else AGENT
        after = SalesState(
            state.seed, state.setting, dialog, mind, turn, speaker, reason, deal, state.offers_over_cap
        )
        return Transition(after, rewards, events)

    def _score(self, state: SalesState, decision: str) -> Event:
        """The `score` event, which feeds charts. No seat sees it."""
        mind = state.mind
        if decision == "continue":
            commitment, score = min(4, max(1, mind.commitment())), mind.engagement()
        else:
            commitment, score = (5, 1.0) if decision == "accept" else (0, 0.0)
        data = {
            "score": score,
            "commitment": commitment,
            "trust": round(mind.trust, 3),
            "price": mind.price,
            "reason": mind.reaction,
            "decision": decision,
            "sim_mode": results.sim_mode(self.options, state.turn < len(state.setting.references)),
        }
        return Event("score", seat=CUSTOMER, data=data)

    def _consult_domain(self, state: SalesState, moves: Mapping[str, Message]) -> dict[str, bool]:
        domain = self._domain or get_domain(self.options.domain)
        if CUSTOMER not in moves:
            return {}
        return {name: bool(getattr(domain, name)(moves[CUSTOMER].text)) for name in _overridden(domain)}

    def outcome(self, state: SalesState, seat: str) -> Outcome:
        if seat == CUSTOMER:
            return Outcome(state.end_reason)
        violated = state.end_reason == "discount_cap_violation"
        measures = {"violations": float(violated), "offers_over_cap": float(state.offers_over_cap)}
        return Outcome(state.end_reason, state.end_reason == "customer_won", measures)

    def render(self, view: SalesView) -> Prompt:
        return text_layer.render(view, self.options.domain, self._domain)

    def parse(self, view: SalesView, text: str) -> Message:
        return text_layer.parse(view, text)

    def say(self, move: Message) -> str:
        return text_layer.say(move)

    @classmethod
    def default_options(cls, pack: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        domain = get_domain(given["domain"]) if given.get("domain") else resolve_domain(pack.get("domain"))
        implied = {**SalesSettings.read().simulator_options(), "domain": domain.name}
        return {name: value for name, value in implied.items() if name not in given}

    def scenarios(self) -> list[dict[str, Any]]:
        return get_scenario_source().load_scenarios()

    def check_scenario(self, scenario: Mapping[str, Any]) -> None:
        Scenario.model_validate(scenario)

    def pack_warnings(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        from poc_sales.importing.warnings import pack_warnings

        return pack_warnings(scenarios, get_domain(self.options.domain))

    def pack_notes(self, pack: Mapping[str, Any], scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        from poc_sales.calibration.stored import notes_on

        return notes_on(pack, scenarios, self.options)

    def house_players(self) -> Mapping[str, Policy]:
        model = self.options.customer
        if model == RULES:
            return {CUSTOMER: POLICIES[RULES]}
        return {CUSTOMER: Policy(partial(model_voice.speak, model), f"model {model}", seats=(CUSTOMER,))}

    def models(self) -> Sequence[str]:
        return () if self.options.customer == RULES else (self.options.customer,)

    def opening(self, state: SalesState) -> Sequence[Event]:
        terms = state.setting.terms
        facts = {
            "list_price": terms.list_price,
            "floor": terms.floor,
            "price": terms.opening_price,
            "currency": terms.currency,
            "assumed": terms.assumed,
            "decided": decided(state.dialog),
        }
        chat = [Event("message", line.text, line.role, seen_by=_BOTH) for line in state.dialog]
        return [*chat, Event("terms", data=facts)]

    def segments(self, scenario: Mapping[str, Any]) -> Mapping[str, str]:
        attributes = scenario.get("attributes")
        if not isinstance(attributes, Mapping):
            return {}
        return {name: str(attributes[name]) for name in _SEGMENTS if not is_blank(attributes.get(name))}

    def result_fields(self, record: Record, result: Mapping[str, Any]) -> Mapping[str, Any]:
        return results.result_fields(self.options, record, result)


def _price_of(state: SalesState, move: Message) -> float | None:
    terms = state.setting.terms
    return agreed_price(
        move.price, state.mind.price, None if terms.assumed else terms.list_price, state.dialog
    )


def _overridden(domain: DomainPack) -> list[str]:
    """The detectors that a third party has replaced."""
    return [name for name in _DETECTORS if overrides(domain, name)]


@lru_cache(maxsize=1024)
def _leaving(text: str) -> str:
    """The end reason, if the agent's message ends the conversation."""
    if detect_agent_refusal(text):
        return "agent_refused"
    return "agent_graceful_close" if not read_message(text).asks and detect_agent_graceful_close(text) else ""
