"""Chooses a turn's directive (the move and tone to use), and checks it before a message is drafted."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any, NamedTuple

from poc import providers
from poc_sales.engines import prompts
from poc_sales.engines.concessions import next_price
from poc_sales.engines.evidence import ANSWER
from poc_sales.engines.graph import bundled_graph, ranked
from poc_sales.engines.situation import PRICE_CUTS, SalesSituation
from poc_sales.engines.strategist.profile import TONES, Profile
from poc_sales.engines.strategist.signals import RULES, Repeat
from poc_sales.engines.strategist.trace import StageLog
from poc_sales.engines.wording import LAST_RESORT, wordable
from poc_sales.precedents.lift import TUNING, Evidence, reweighed
from poc_sales.precedents.store import Retrieved

_NO_HANDOVER = "no"
_QUESTION_STATES = ("asking", "arranging", "unclear", "interested")
_RATIONALE_CHARS = 300


class Directive(NamedTuple):
    primary_strategy: str
    tone: str
    rationale: str
    confidence: float
    """From 0 to 1: a model's own estimate, or else the share of the move's weight that rests on evidence."""


class ModelAnalysis(NamedTuple):
    """A model's analysis of the turn: the customer's state, a directive and any reason to hand over."""

    state: str
    directive: Directive
    handover: str | None


class MoveOptions:
    """The moves available in one customer state, ranked by the graph and the precedents."""

    def __init__(
        self, situation: SalesSituation, profile: Profile, state: str, retrieved: Retrieved, *, by_model: bool
    ) -> None:
        graph, made = bundled_graph(), situation.haggling.moves
        self.profile, self.state, self.retrieved = profile, state, retrieved
        priors = graph.weights(state, made[-1] if made else None)
        self.allowed = ranked(reweighed(state, priors, retrieved.evidence, graph.moves), made)
        if by_model:
            has_room = next_price(situation) is not None
            self.moves = [move for move in self.allowed if has_room or move not in PRICE_CUTS]
        else:
            self.moves = wordable(self.allowed, situation)

    def suited(self) -> list[str]:
        return [move for move in self.moves if not self.profile.objection_to(move, self.state)]

    def directive(self, move: str | None = None, why: str = "") -> Directive:
        """The directive for `move`, by default the best one."""
        move = move or (self.moves or [LAST_RESORT])[0]
        seen = self.retrieved.evidence.get(move, Evidence())
        record = (
            f"{seen.wins:,} of {seen.n:,} conversations with {move} when {self.state} were won "
            f"(lift {seen.smoothed():.2f})."
            if seen.n
            else f"There is no precedent for {move} when {self.state}, so the graph decides."
        )
        confidence = round(seen.expected / (seen.expected + TUNING.smoothing), 2)
        return Directive(move, self.profile.tone, why or record, confidence)

    def instead(self, why: str, among: Collection[str] | None = None) -> Directive:
        """The directive for the best move that suits the customer. `among` are moves that answer it."""
        if among is None:
            return self.directive(next(iter(self.suited()), LAST_RESORT), why)
        return self.directive(next((move for move in self.suited() if move in among), ANSWER), why)


async def ask_model(model: str, situation: SalesSituation, extra: dict[str, Any]) -> ModelAnalysis:
    graph = bundled_graph()
    schema = prompts.plan_schema(
        graph,
        tone={"type": "string", "enum": TONES},
        rationale={"type": "string"},
        confidence={"type": "number"},
        handover={"type": "string", "enum": [_NO_HANDOVER, *RULES.handovers]},
    )
    messages = prompts.directive_prompt(situation, graph, extra)
    data = (await providers.chat(model, messages, schema=schema, purpose="signal_analysis_combined")).data
    confidence = min(1.0, max(0.0, data["confidence"])) if math.isfinite(data["confidence"]) else 0.0
    directive = Directive(data["action"], data["tone"], data["rationale"][:_RATIONALE_CHARS], confidence)
    return ModelAnalysis(
        data["user_state"], directive, None if data["handover"] == _NO_HANDOVER else data["handover"]
    )


def fit_to_profile(directive: Directive, options: MoveOptions, trace: StageLog) -> Directive:
    objection = options.profile.objection_to(directive.primary_strategy, options.state)
    better = options.instead(objection) if objection else directive
    return _checked("directive_profile_gate", directive, better, trace)


def break_loop(
    directive: Directive, options: MoveOptions, repeat: Repeat | None, trace: StageLog
) -> Directive:
    """If the customer repeats a question, switch to a move that answers it or the objection in it."""
    better = directive
    if repeat:
        why = "The customer has asked the same thing again. Answer it first."
        answering = {ANSWER} if options.state in _QUESTION_STATES else RULES.answering
        if directive.primary_strategy in answering:
            better = directive._replace(rationale=why)
        else:
            better = options.instead(why, answering)
    return _checked("directive_loop_breaker", directive, better, trace)


def check_validity(
    directive: Directive, options: MoveOptions, repeat: Repeat | None, trace: StageLog
) -> Directive:
    """Replace a move that the graph does not allow in this state, or that cannot be made."""
    move, better = directive.primary_strategy, directive
    if move not in options.moves and not (move == LAST_RESORT or (repeat and move == ANSWER)):
        why = (
            "there is no room left on price"
            if move in options.allowed
            else f"it is not a move for {options.state}"
        )
        better = options.instead(f"{move} was set aside: {why}.", RULES.answering if repeat else None)
    return _checked("move_validity_gate", directive, better, trace)


def _checked(stage: str, given: Directive, better: Directive, trace: StageLog) -> Directive:
    if better is given:
        trace.add(stage, "passed")
    else:
        trace.add(
            stage, "fired", f"{given.primary_strategy} -> {better.primary_strategy}. {better.rationale}"
        )
    return better
