"""Issues the directive for a turn, and checks it before anything is written."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from poc import providers
from poc_sales.engines import prompts
from poc_sales.engines.concessions import next_price
from poc_sales.engines.graph import bundled_graph, ranked
from poc_sales.engines.situation import PRICE_CUTS, Situation
from poc_sales.engines.strategist.profile import TONES, Profile
from poc_sales.engines.strategist.signals import RULES, Repeat
from poc_sales.engines.strategist.trace import Trace
from poc_sales.engines.wording import LAST_RESORT, wordable
from poc_sales.precedents.lift import TUNING, Evidence, reweighed
from poc_sales.precedents.store import Retrieved

ANSWER, _NO_HANDOVER = "answer_question", "no"
_QUESTION_STATES = ("asking", "arranging", "unclear", "interested")
_RATIONALE_CHARS = 300


class Directive(NamedTuple):
    primary_strategy: str
    tone: str
    rationale: str
    confidence: float
    """From 0 to 1. A model's own estimate, or else the share of the move's weight that rests on evidence."""


class Reading(NamedTuple):
    """A model's view of the turn."""

    state: str
    directive: Directive
    handover: str | None


class Options:
    """The moves open in one state, best first, by the graph and the precedents."""

    def __init__(
        self, situation: Situation, profile: Profile, state: str, retrieved: Retrieved, *, by_model: bool
    ) -> None:
        graph, made = bundled_graph(), situation.haggling.moves
        self.profile, self.state, self.retrieved = profile, state, retrieved
        self.allowed = ranked(
            reweighed(
                state, graph.weights(state, made[-1] if made else None), retrieved.evidence, graph.moves
            ),
            made,
        )
        if by_model:
            has_room = next_price(situation) is not None
            self.moves = [move for move in self.allowed if has_room or move not in PRICE_CUTS]
        else:
            self.moves = wordable(self.allowed, situation)

    def suited(self) -> list[str]:
        return [move for move in self.moves if not self.profile.objection_to(move, self.state)]

    def directive(self, move: str | None = None, why: str = "") -> Directive:
        """For `move`, or else for the best one."""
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

    def instead(self, fits: Callable[[str], bool], why: str, last_resort: str = LAST_RESORT) -> Directive:
        return self.directive(next(filter(fits, self.suited()), last_resort), why)


async def ask_model(model: str, situation: Situation, extra: dict[str, Any]) -> Reading:
    graph = bundled_graph()
    schema = prompts.plan_schema(graph)
    schema["properties"] |= {
        "tone": {"type": "string", "enum": TONES},
        "rationale": {"type": "string"},
        "confidence": {"type": "number"},
        "handover": {"type": "string", "enum": [_NO_HANDOVER, *RULES.handovers]},
    }
    schema["required"] = list(schema["properties"])
    messages = prompts.directive_prompt(situation, graph, extra)
    data = (await providers.chat(model, messages, schema=schema, purpose="signal_analysis_combined")).data
    confidence = min(1.0, max(0.0, data["confidence"])) if math.isfinite(data["confidence"]) else 0.0
    directive = Directive(data["action"], data["tone"], data["rationale"][:_RATIONALE_CHARS], confidence)
    return Reading(
        data["user_state"], directive, None if data["handover"] == _NO_HANDOVER else data["handover"]
    )


def fit_to_profile(directive: Directive, options: Options, trace: Trace) -> Directive:
    objection = options.profile.objection_to(directive.primary_strategy, options.state)
    better = options.instead(bool, objection) if objection else directive
    return _checked("directive_profile_gate", directive, better, trace)


def break_loop(directive: Directive, options: Options, repeat: Repeat | None, trace: Trace) -> Directive:
    """A question that voices an objection is answered by a move against that objection."""
    better = directive
    if repeat:
        why = "The customer has asked the same thing again. Answer it first."
        answering: Sequence[str] | frozenset[str] = (
            [ANSWER] if options.state in _QUESTION_STATES else RULES.answering
        )
        if directive.primary_strategy in answering:
            better = directive._replace(rationale=why)
        else:
            better = options.instead(answering.__contains__, why, ANSWER)
    return _checked("directive_loop_breaker", directive, better, trace)


def check_validity(directive: Directive, options: Options, repeat: Repeat | None, trace: Trace) -> Directive:
    move, better = directive.primary_strategy, directive
    if move not in options.moves and not (move == LAST_RESORT or (repeat and move == ANSWER)):
        why = (
            "there is no room left on price"
            if move in options.allowed
            else f"it is not a move for {options.state}"
        )
        fits = RULES.answering.__contains__ if repeat else bool
        better = options.instead(fits, f"{move} was set aside: {why}.", ANSWER if repeat else LAST_RESORT)
    return _checked("move_validity_gate", directive, better, trace)


def _checked(stage: str, given: Directive, better: Directive, trace: Trace) -> Directive:
    if better is given:
        trace.add(stage, "passed")
    else:
        trace.add(
            stage, "fired", f"{given.primary_strategy} -> {better.primary_strategy}. {better.rationale}"
        )
    return better
