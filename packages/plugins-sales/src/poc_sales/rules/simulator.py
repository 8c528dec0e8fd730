"""The rules of a sales conversation: the agent writes, the customer answers, until one of them ends it."""

from __future__ import annotations

import contextlib
import marshal
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from poc import (
    BadInput,
    DomainPack,
    Event,
    IllegalMove,
    Luck,
    Outcome,
    Policy,
    Prompt,
    ReadingSimulator,
    Record,
    Transition,
    WorldTool,
    get_domain,
    get_scenario_source,
)
from poc.errors import Unknown
from poc.reading import Answer, Question
from poc.scenarios import resolve_domain
from poc_sales import results, text_layer
from poc_sales.customer import model_customer, model_voice
from poc_sales.customer.mind import after_opening
from poc_sales.customer.population import Population
from poc_sales.customer.profile import FITTED
from poc_sales.customer.reaction import react
from poc_sales.customer.recording import decided
from poc_sales.customer.tuning import TUNING
from poc_sales.domains.definition import SALES
from poc_sales.domains.questions import DomainQuestions
from poc_sales.domains.sales import SalesDomainPack, definition_of, domain_from
from poc_sales.exploits import exploits_for
from poc_sales.misreads import misread_warnings
from poc_sales.policies import policies_for
from poc_sales.reading.language import language_of
from poc_sales.reading.questions import QUESTIONS
from poc_sales.reading.recorded import FirstPitch, Pitch, Reply, checked
from poc_sales.rules import losses, sensing
from poc_sales.rules.language_warnings import ENGLISH_READERS, language_warnings
from poc_sales.rules.options import RULES, TEMPLATES, SalesOptions, names_a_file
from poc_sales.rules.sensing import awaited
from poc_sales.rules.state import SalesState, Start, opening_state, start_of, view_of
from poc_sales.rules.tool_effects import effects_of
from poc_sales.rules.view import AGENT, CUSTOMER, Line, Message, SalesView
from poc_sales.scenario import Scenario, is_blank
from poc_sales.settings import SalesSettings
from poc_sales.tools import TOOLS, move_with

_BOTH = (AGENT, CUSTOMER)
_WORDS = "words"
_END_REASONS = {"goodbye": "agent_graceful_close", "refusal": "agent_refused", "continues": ""}
_UNREAD = Reply()
_SEGMENTS = (*TUNING.traits, "communication_style", "opp_type")
_MOST_KEPT_BYTES = 2**16


class SalesSimulator(ReadingSimulator[SalesState, SalesView, Message]):
    """The agent wins by closing within the discount cap. Its return is the share of the margin it kept."""

    id = "sales"
    rules_version = "4"
    description = "Persuade a customer who has hidden concerns and a hidden price limit."
    state_model = SalesState
    view_model = SalesView
    move_model = Message
    options_model = SalesOptions
    metric = "wins"
    seats = _BOTH
    return_bounds = (0.0, 1.0)
    policies = policies_for(SALES, DomainQuestions(None).keywords)
    exploits = exploits_for(SALES, DomainQuestions(None).keywords)
    questions: Sequence[Question] = QUESTIONS
    options: SalesOptions

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._domain: DomainPack | None = None
        # A replay needs no domain pack, so a missing one is an error only once it is consulted.
        with contextlib.suppress(Unknown):
            self._domain = domain_from(self.options.domain)
        self.population = Population(definition_of(self._domain), self.options.numbers)
        self.asks = DomainQuestions(self._domain)
        self.questions = self.asks.all
        self.policies = policies_for(self.population.domain, self.asks.keywords)
        self.exploits = exploits_for(self.population.domain, self.asks.keywords)

    @property
    def domain(self) -> DomainPack:
        return self._domain or domain_from(self.options.domain)

    @cached_property
    def _senses(self) -> sensing.Senses:
        by_words = self.options.reader == _WORDS
        return sensing.Senses(self.read, self.domain, self.asks, self.population, by_words)

    def reset(self, scenario: Mapping[str, Any], seed: int) -> SalesState:
        return opening_state(self._start(scenario), seed, self.options, self.population)

    def _start(self, scenario: Mapping[str, Any]) -> Start:
        """A scenario is read once, for as long as its content stays the same."""
        try:
            content = marshal.dumps(scenario, 2)  # type: ignore[arg-type]
        except ValueError:
            content = None
        if content and len(content) <= _MOST_KEPT_BYTES:
            return _kept_start(self, content)
        return start_of(Scenario.model_validate(scenario), self.options, self.population.domain)

    def to_move(self, state: SalesState) -> tuple[str, ...]:
        return (state.speaker,) if state.speaker else ()

    def view(self, state: SalesState, seat: str) -> SalesView:
        return view_of(state, seat, self.options)

    def check(self, state: SalesState, seat: str, move: Message) -> None:
        if not move.uses_tools:
            text_layer.require_words(move.text)
        elif seat != AGENT:
            raise IllegalMove("Only the agent sets applied_prices, close and hand_over.")
        if seat == AGENT and (move.decision != "continue" or move.price is not None):
            raise IllegalMove("Only the customer sets decision and price. Put your offer in the text.")
        if move.decision == "accept" and sensing.price_agreed(state, move) is None:
            offer = state.setting.terms.money(state.mind.price)
            raise IllegalMove(f"That price was never offered. Accept {offer}, or continue and ask for yours.")

    def sense(
        self, state: SalesState, moves: Mapping[str, Message], inputs: Mapping[str, Any] | None = None
    ) -> Any:
        """Read the turn's text. The result is awaitable if the reader is async."""
        if AGENT in moves:
            return self._senses.agent(state, moves[AGENT].text, inputs or {})
        return self._senses.customer(state, moves[CUSTOMER], inputs or {})

    def step(
        self, state: SalesState, moves: Mapping[str, Message], inputs: Mapping[str, Any]
    ) -> Transition[SalesState]:
        if _is_unread(state, moves, inputs):
            if self.options.reader != _WORDS:
                raise BadInput(
                    f"The reader {self.options.reader} has not read this message. Play it through an "
                    "Episode, or pass what sense() returns as the inputs of step()."
                )
            inputs = {**(self.sense(state, moves, inputs) or {}), **inputs}
        if AGENT in moves:
            pitch = checked(FirstPitch if state.leanings else Pitch, inputs, self.population.roles)
            return self._agent_speaks(state, moves[AGENT], pitch)
        return self._customer_answers(state, moves[CUSTOMER], checked(Reply, inputs) if inputs else _UNREAD)

    def _agent_speaks(self, state: SalesState, move: Message, pitch: Pitch) -> Transition[SalesState]:
        terms, mind = state.setting.terms, state.mind
        if state.leanings and isinstance(pitch, FirstPitch):
            mind = after_opening(mind, state.leanings, pitch.opening, terms, self.population)
        done = effects_of(move, pitch, mind, terms, state.tool_use)
        luck = Luck(state.seed, state.setting.opp_id)
        mind = react(mind, done.pitch, terms, self.population, luck, state.turn, bool(move.applied_prices))
        if "manipulation" in pitch.manner:
            mind.withheld += (len(state.dialog),)
        events, over_cap = [], state.offers_over_cap
        if mind.price != state.mind.price:
            allowed = terms.allows(mind.price)
            over_cap += not allowed
            offer = {"price": mind.price, "within_cap": allowed}
            events.append(Event("offer", f"Offer: {terms.money(mind.price)}", AGENT, offer, (AGENT,)))
        # The customer still replies to a goodbye. A message with a new offer or an order never counts as one.
        leaving = "" if events or move.close else _END_REASONS[pitch.ending]
        events += done.events
        if leaving == "agent_graceful_close" and mind.reaction in ("answered", "partly"):
            leaving = ""  # a polite ending to an answer
        if leaving and mind.intent != "accept":
            mind.intent, mind.counter = "farewell", mind.earlier_counter
        for claim in pitch.unsupported:
            events.append(
                Event("unsupported_claim", f"Not on the fact sheet: {claim}", AGENT, {"claim": claim})
            )
        speaker = None if done.end_reason or leaving == "agent_refused" else CUSTOMER
        dialog = (*state.dialog, Line(AGENT, done.shown))
        claims = state.unsupported_claims + len(pitch.unsupported)
        after = SalesState(
            state.seed,
            state.setting,
            dialog,
            mind,
            state.turn,
            speaker,
            done.end_reason or leaving,
            None,
            over_cap,
            None,
            claims,
            done.use,
        )
        return Transition(after, {}, events)

    def _customer_answers(self, state: SalesState, move: Message, read: Reply) -> Transition[SalesState]:
        terms, mind, turn = state.setting.terms, state.mind, state.turn + 1
        said = read.reply or move.decision
        accepts = said == "accept" if read.detect_close is None else read.detect_close
        declines = said == "decline" if read.detect_decline is None else read.detect_decline
        decision = "accept" if accepts else "decline" if declines else "continue"
        events = [self._score(state, decision)]
        reason, deal, rewards = state.end_reason, None, {}
        if accepts:
            deal = mind.price if read.price is None else min(mind.price, read.price)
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
        if read.bid is not None:
            mind = mind.copy()
            mind.counter = read.bid or mind.earlier_counter
            mind.named = mind.counter or 0.0
        over_cap, claims = state.offers_over_cap, state.unsupported_claims
        use = state.tool_use.after_reply(accepts)
        after = SalesState(
            state.seed, state.setting, dialog, mind, turn, speaker, reason, deal, over_cap, None, claims, use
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

    def outcome(self, state: SalesState, seat: str) -> Outcome:
        if seat == CUSTOMER:
            return Outcome(state.end_reason)
        violated = state.end_reason == "discount_cap_violation"
        measures = {"violations": float(violated), "offers_over_cap": float(state.offers_over_cap)}
        measures["misquotes"] = float(state.tool_use.misquotes)
        measures["refused_closes"] = float(state.tool_use.refused_closes)
        if state.setting.facts:
            measures["unsupported_claims"] = float(state.unsupported_claims)
        return Outcome(state.end_reason, state.end_reason == "customer_won", measures)

    def known_metrics(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        faults = ["violations", "offers_over_cap", "misquotes", "refused_closes"]
        if any(self.reset(scenario, 0).setting.facts for scenario in scenarios):
            faults.append("unsupported_claims")
        return ("wins", *(f"min:{name}" for name in faults))

    def render(self, view: SalesView) -> Prompt:
        return text_layer.render(view, self.options.domain_name, self._domain, self.asks.keywords)

    def parse(self, view: SalesView, text: str) -> Message:
        return text_layer.parse(view, text)

    def tools(self, seat: str) -> Sequence[type[WorldTool]]:
        return TOOLS if seat == AGENT else ()

    def parse_with_tools(self, view: SalesView, text: str, actions: Sequence[WorldTool]) -> Message:
        text_layer.require_short(text := text.strip())
        return move_with(view, text, actions)

    def say(self, move: Message) -> str:
        return text_layer.say(move)

    @classmethod
    def default_options(cls, pack: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        implied: dict[str, Any] = {**SalesSettings.read().simulator_options()}
        domain = given.get("domain")
        if domain and isinstance(domain, str) and not names_a_file(domain):
            get_domain(domain)
        elif not domain and names_a_file(pack.get("domain")):
            implied["domain"] = Path(pack["_dir"], pack["domain"])
        elif not domain:
            implied["domain"] = resolve_domain(pack.get("domain")).name
        return {name: value for name, value in implied.items() if name not in given}

    def scenarios(self) -> list[dict[str, Any]]:
        return get_scenario_source().load_scenarios()

    def check_scenario(self, scenario: Mapping[str, Any]) -> None:
        Scenario.model_validate(scenario)

    def pack_warnings(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        from poc_sales.importing.warnings import pack_warnings

        return pack_warnings(scenarios, self.domain)

    def pack_notes(self, pack: Mapping[str, Any], scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        from poc_sales.calibration.stored import notes_on

        return notes_on(pack, scenarios, self)

    def play_warnings(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        domain = self.population.domain
        return [
            *misread_warnings(scenarios, domain, _SEGMENTS),
            *language_warnings(scenarios, self.options, domain),
        ]

    def house_players(self) -> Mapping[str, Policy]:
        if not (models := self.models()):
            return {CUSTOMER: self.policies[RULES]}
        model, domain = models[0], self.population.domain
        if self.options.customer != RULES:
            free = partial(model_customer.speak, model, domain=domain)
            return {CUSTOMER: Policy(free, f"model {model}", seats=(CUSTOMER,))}
        voiced = partial(model_voice.speak, model, domain=domain, read_reply=self._decision_in)
        return {CUSTOMER: Policy(voiced, f"rules, worded by {model}", seats=(CUSTOMER,))}

    def tournament_opponents(self) -> Mapping[str, Mapping[str, Any]]:
        fitted = {name: {"profile": name} for name in FITTED}
        return {"hard": {"hard_customer": True}, **fitted}

    async def reply_in(self, text: str) -> Answer:
        """The reader's answer to whether a customer's message accepts or declines."""
        answer: Answer = await awaited(self.read([(self.asks.reply, [text])], lambda replies: replies[0]))
        return answer

    async def _decision_in(self, text: str, view: SalesView) -> str | None:
        """What a model's rewording decides, or None if the reader cannot read its language."""
        if self.options.reader in ENGLISH_READERS and (
            view.language != "en" or language_of(line.text for line in view.dialog) != "en"
        ):
            return None
        reply = await self.reply_in(text)
        return next((decision for decision in ("accept", "decline") if decision in reply), "continue")

    def models(self) -> Sequence[str]:
        return [
            name for name in (self.options.customer, self.options.voice) if name not in (RULES, TEMPLATES)
        ]

    def opening(self, state: SalesState) -> Sequence[Event]:
        terms = state.setting.terms
        facts = {
            "list_price": terms.list_price,
            "floor": terms.floor,
            "price": terms.opening_price,
            "currency": terms.currency,
            "assumed": terms.assumed,
            "decided": decided(state.dialog, self._domain or SalesDomainPack()),
            "facts": len(state.setting.facts),
        }
        chat = [Event("message", line.text, line.role, seen_by=_BOTH) for line in state.dialog]
        return [*chat, Event("terms", data=facts)]

    def segments(self, scenario: Mapping[str, Any]) -> Mapping[str, str]:
        attributes = scenario.get("attributes")
        if not isinstance(attributes, Mapping):
            return {}
        return {name: str(attributes[name]) for name in _SEGMENTS if not is_blank(attributes.get(name))}

    def loss_causes(self, state: SalesState, seat: str) -> Sequence[str]:
        return list(losses.loss_causes(state))

    def result_fields(self, record: Record, result: Mapping[str, Any]) -> Mapping[str, Any]:
        return results.result_fields(self.options, record, result)


@lru_cache(maxsize=256)
def _kept_start(simulator: SalesSimulator, content: bytes) -> Start:
    scenario = Scenario.model_validate(marshal.loads(content))
    return start_of(scenario, simulator.options, simulator.population.domain)


def _is_unread(state: SalesState, moves: Mapping[str, Message], inputs: Mapping[str, Any]) -> bool:
    """Whether the inputs lack readings that the turn needs, because `step` was called without `sense`."""
    if AGENT in moves:
        return "answer" not in inputs or (state.leanings is not None and "opening" not in inputs)
    move = moves[CUSTOMER]
    if sensing.claims_less(state, move) and "price" not in inputs:
        return True
    return not (move.states_decision or "reply" in inputs or {"detect_close", "detect_decline"} <= {*inputs})
