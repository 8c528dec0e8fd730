"""The strategist: a supervisor that directs each message from precedents, and checks it before it is sent."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import Any

import attrs

from poc import providers
from poc_sales.engines.gates import Draft, telemetry
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.specs import LIGHTRAG, MYSQL
from poc_sales.engines.state import estimate
from poc_sales.engines.strategist import directive as directing
from poc_sales.engines.strategist import lightrag as knowledge
from poc_sales.engines.strategist import signals
from poc_sales.engines.strategist.database import configured_database
from poc_sales.engines.strategist.directive import Directive, MoveOptions
from poc_sales.engines.strategist.drafting import DraftRequest, write
from poc_sales.engines.strategist.profile import Profile, profile_of
from poc_sales.engines.strategist.trace import StageLog
from poc_sales.engines.wording import VOICE
from poc_sales.importing.privacy import masked
from poc_sales.leaks import public_id
from poc_sales.precedents.cases import OTHER, Identity, cohort_of
from poc_sales.precedents.mined import BUNDLED_STORE, STORE_FILE, mined_file
from poc_sales.precedents.store import PrecedentStore, Query, Retrieved
from poc_sales.settings import SalesSettings

HAND_OVER = "hand_over"
_EXEMPLARS = 3
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_RETREATS = {"opted_out": "bow_out", "wants_space": "give_space"}


class StrategistEngine:
    """Picks each move from similar past conversations, writes the message and checks it before sending.

    It makes two model calls a turn, and one more for each rewrite. With no model it uses rules and templates.

    `store` is a folder that `poc mine` wrote, or its store. The default is `POC_MINED`, else the database's
    conversations if `mysql` is on, else the bundled store. `mysql` and `lightrag` are on by default if
    `POC_USE_MYSQL` and `LIGHTRAG_API_URL` are set. One that is on but not configured raises ValueError.
    """

    def __init__(
        self,
        *,
        store: str | Path | PrecedentStore | None = None,
        mysql: bool | None = None,
        lightrag: bool | None = None,
        model: str | None = None,
    ) -> None:
        self.model = model
        settings = SalesSettings.read()
        uses_mysql = settings.use_mysql if mysql is None else MYSQL.read(mysql)
        uses_lightrag = settings.lightrag_url if lightrag is None else LIGHTRAG.read(lightrag)
        self._knowledge = knowledge.LightRag() if uses_lightrag else None
        self._database = configured_database() if uses_mysql else None
        if isinstance(store, PrecedentStore):
            self._precedents = store
        elif path := mined_file(store, STORE_FILE):
            self._precedents = PrecedentStore.open(path)
        elif self._database and self._database.store.size:
            self._precedents = self._database.store
        else:
            self._precedents = _bundled_store()

    def models_used(self) -> list[str]:
        """The configured model, if any, so that a run can check it before it starts."""
        return [self.model] if self.model else []

    @property
    def fingerprint(self) -> dict[str, Any]:
        """Identifies the precedents and sources, so that a run never resumes results from others."""
        return {
            "precedents": self._precedents.digest,
            "mysql": self._database is not None,
            "lightrag": self._knowledge.url if self._knowledge else False,
        }

    def briefing(self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]]) -> dict[str, Any]:
        """A summary of the precedents that match this customer, before any move is made."""
        situation = SalesSituation.of(opp_meta, dialog_history, "")
        found = self._retrieve(opp_meta, situation, profile_of(situation), estimate(situation))
        return {
            "precedents_in_graph": self._precedents.size,
            "precedent_strategies": _strategies(found),
            "precedent_sample": _exemplars(found),
        }

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        """The next message, and telemetry: the `directive`, `precedents`, `stages` and any `escalation`."""
        trace, model = StageLog(), self.model or providers.default_model()
        situation = await self._load(opp_meta, dialog_history, business_rules, trace)
        profile, state = profile_of(situation), estimate(situation)
        situation = attrs.evolve(situation, persona=profile.persona)
        guesses = ", ".join(f"{trait} = {value}" for trait, value in profile.guessed.items())
        trace.add("live_profile_classifier", "done", f"Guessed {guesses or 'nothing'}.")
        found = self._retrieve(opp_meta, situation, profile, state)
        repeat = signals.repeated_question(situation)
        handover = signals.reason_to_hand_over(situation, repeat)

        reading = None
        if model and not handover:
            material = {
                "precedents": {"state": state, "moves": _strategies(found)},
                **_material(situation, found),
            }
            reading = await directing.ask_model(model, situation, material)
            handover = reading.handover
            if reading.state != state:
                state, found = reading.state, self._retrieve(opp_meta, situation, profile, reading.state)
        options = MoveOptions(situation, profile, state, found, by_model=bool(model))
        issued = reading.directive if reading else options.directive()
        trace.add("exemplar_retrieval", "done", f"{len(found.similar)} similar conversations when {state}.")
        trace.add("signal_analysis_combined", "done", f"{state} -> {issued.primary_strategy}")

        signal = signals.wish_for_space(situation, state, repeat)
        if signal == "opted_out" and handover == signals.UNANSWERED:
            handover = None
        directive, retreat = (None, None) if handover else _check(issued, options, repeat, signal, trace)
        if handover:
            draft, gated = Draft(signals.handover_text(situation, handover), HAND_OVER), telemetry()
        else:
            draft, gated = await write(
                _draft_request(situation, options, directive, repeat, signal), model, trace
            )

        cohort, store = list(cohort_of(profile.persona)), self._precedents.digest
        decision = {
            "state": state,
            "move": draft.move,
            "cohort": cohort,
            "proposed": issued.primary_strategy,
            "store": store,
        }
        trace.add("decision_trace_emit", "done", f"{draft.move} when {state}")
        trace.add("escalation_router", "fired" if handover else "passed", handover or "")
        escalation = handover and {
            "reason": handover,
            "handoff_channel": signals.RULES.handovers[handover].channel,
        }
        return draft.text, {
            "arm": "strategist",
            **({"voice": "model", "model": model} if model else {"voice": VOICE}),
            "user_state": state,
            "primary_strategy": draft.move,
            "directive": directive._asdict() if directive else None,
            "guessed_profile": profile.guessed,
            "precedents": {
                "store": store,
                "cohort": cohort,
                "strategies": _strategies(found),
                "sample": _exemplars(found),
            },
            "knowledge_calls": int(self._knowledge is not None),
            "retreat_passthrough": retreat,
            **gated,
            "decision_trace": decision,
            "escalation": escalation,
            "stages": trace.stages(),
        }

    async def _load(
        self, opp_meta: dict[str, Any], history: list[dict[str, Any]], rules: str, trace: StageLog
    ) -> SalesSituation:
        if self._database:
            opp_meta, rules = self._database.complete(opp_meta, rules or "")
        situation = SalesSituation.of(opp_meta, history, rules)
        detail = f"{len(situation.anchors)} anchors" + (", with MySQL" if self._database else "")
        if self._knowledge:
            subjects = [
                situation.persona.get("opp_type"),
                situation.anchors.get("product"),
                situation.company,
            ]
            passages = await self._knowledge.passages(
                masked(" ".join(situation.unanswered), digits_asked=True),
                [str(subject) for subject in subjects if subject] or ["the offer"],
            )
            situation = attrs.evolve(situation, passages=passages)
            detail += f", {len(passages)} passages from LightRAG"
        trace.add("anchor_load", "done", f"{detail}.")
        return situation

    def _retrieve(
        self, opp_meta: dict[str, Any], situation: SalesSituation, profile: Profile, state: str
    ) -> Retrieved:
        identity = Identity.of(public_id(str(opp_meta.get("id") or opp_meta.get("opp_id"))), situation.lines)
        heard = "\n".join(situation.unanswered)
        return self._precedents.retrieve(Query(identity, cohort_of(profile.persona), state, heard))


def _check(
    issued: Directive,
    options: MoveOptions,
    repeat: signals.Repeat | None,
    signal: str | None,
    trace: StageLog,
) -> tuple[Directive | None, dict[str, str] | None]:
    """Run the directive's checks. If the customer wants space, return None and what was dropped."""
    directive = directing.fit_to_profile(issued, options, trace)
    directive = directing.break_loop(directive, options, repeat, trace)
    if signal:
        trace.add("retreat_passthrough_gate", "fired", f"{signal}: dropped {directive.primary_strategy}.")
        return None, {"primary_signal": signal, "suppressed_strategy": directive.primary_strategy}
    trace.add("retreat_passthrough_gate", "passed")
    return directing.check_validity(directive, options, repeat, trace), None


def _draft_request(
    situation: SalesSituation,
    options: MoveOptions,
    directive: Directive | None,
    repeat: signals.Repeat | None,
    signal: str | None,
) -> DraftRequest:
    if directive is None:
        return DraftRequest(
            situation, str(signal), [_RETREATS[str(signal)]], options.profile.tone, {}, is_retreat=True
        )
    moves = list(dict.fromkeys([directive.primary_strategy, *options.suited()]))
    material = _material(situation, options.retrieved, moves[0])
    material["question_to_answer"] = repeat and repeat.question
    return DraftRequest(situation, options.state, moves, directive.tone, material)


def _material(situation: SalesSituation, found: Retrieved, move: str | None = None) -> dict[str, Any]:
    return {"winning_lines": _exemplars(found, move), "knowledge": situation.passages}


def _strategies(found: Retrieved) -> list[dict[str, Any]]:
    best = sorted(found.evidence.items(), key=lambda pair: -pair[1].smoothed())
    return [
        {"move": move, "n": seen.n, "wins": seen.wins, "lift": round(seen.smoothed(), 3)}
        for move, seen in best
        if move != OTHER
    ]


def _exemplars(found: Retrieved, move: str | None = None) -> list[dict[str, str]]:
    """Lines from won conversations. Their figures belong to other deals, so they are blanked."""
    won = {_FIGURE.sub("#", p.said): p for p in found.similar if p.won and move in (None, p.move)}
    lines = [
        {"customer": _FIGURE.sub("#", p.heard), "agent": said, "move": p.move} for said, p in won.items()
    ]
    return lines[:_EXEMPLARS]


@cache
def _bundled_store() -> PrecedentStore:
    return PrecedentStore.open(BUNDLED_STORE)
