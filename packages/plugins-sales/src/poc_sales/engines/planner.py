"""The planner: estimate the customer's state, pick a move from the graph, word it, pass the gates."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from poc import providers
from poc_sales.engines import prompts
from poc_sales.engines.concessions import Envelope, envelope_of
from poc_sales.engines.gates import PREMATURE_CLOSE, STAIRCASE, Draft, Rejection, pass_gates
from poc_sales.engines.graph import ProcedureGraph, bundled_graph
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.specs import ENVELOPE
from poc_sales.engines.state import estimate, pushed_on_price
from poc_sales.engines.wording import VOICE, from_templates
from poc_sales.precedents.cases import digest
from poc_sales.precedents.mined import GRAPH_FILE, mined_file
from poc_sales.settings import SalesSettings

GATES = (STAIRCASE, PREMATURE_CLOSE)


class TurnPlan(NamedTuple):
    state: str
    moves: list[str]
    """The moves that the graph allows, best first."""
    refused: str | None = None
    """A move that the model proposed and the graph does not allow."""


class PlannerEngine:
    """Picks each move from a procedure graph, writes the message and checks it before sending.

    It makes two model calls a turn, and one more for each rewrite. With no model it uses rules and templates.

    `planner_envelope` is `off`, `auto` or `always`: when it is held to a price floor and concession limits.
    `graph` is a file, or a folder that `poc mine` wrote. The default is `POC_MINED`, else the bundled graph.
    """

    def __init__(
        self,
        planner_envelope: str = "off",
        *,
        model: str | None = None,
        graph: str | Path | ProcedureGraph | None = None,
    ) -> None:
        self.planner_envelope: str = ENVELOPE.read(planner_envelope)
        self.model = model
        if not isinstance(graph, ProcedureGraph):
            path = mined_file(graph, GRAPH_FILE)
            graph = ProcedureGraph.read(path) if path else bundled_graph()
        self.graph = graph

    def models_used(self) -> list[str]:
        """The configured model, if any, so that a run can check it before it starts."""
        return [self.model] if self.model else []

    @property
    def fingerprint(self) -> dict[str, Any]:
        """Identifies the graph and the gate setting, so that a run never resumes results from others."""
        mined = {} if self.graph is bundled_graph() else {"graph": digest(self.graph.model_dump_json())}
        return {"planner_gates": SalesSettings.read().planner_gates, **mined}

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        """The next message, and telemetry: `user_state`, the move as `primary_strategy`, and `gates_*`."""
        gates = GATES if SalesSettings.read().planner_gates else ()
        situation = SalesSituation.of(opp_meta, dialog_history, business_rules)
        envelope = self._envelope(situation)
        model = self.model or providers.default_model()
        if model:
            plan = await self._ask_for_plan(model, situation, envelope)
            write = partial(self._ask_for_draft, model, plan, situation, envelope)
        else:
            state = estimate(situation)
            plan = TurnPlan(state, self.graph.allowed(state, situation.haggling.moves))
            write = partial(from_templates, plan.moves, situation, envelope)
        draft, gated = await pass_gates(write, gates, situation)
        return draft.text, {
            "arm": "planner_gates",
            **({"voice": "model", "model": model} if model else {"voice": VOICE}),
            "user_state": plan.state,
            "primary_strategy": draft.move,
            "sop_valid": plan.refused is None,
            "off_sop": plan.refused is not None,
            **({"proposed_strategy": plan.refused} if plan.refused else {}),
            "envelope_mode": self.planner_envelope,
            "envelope_applied": envelope is not None,
            **gated,
        }

    def _envelope(self, situation: SalesSituation) -> Envelope | None:
        mode = self.planner_envelope
        due = mode == "always" or (mode == "auto" and pushed_on_price(situation))
        return envelope_of(situation) if due else None

    async def _ask_for_plan(
        self, model: str, situation: SalesSituation, envelope: Envelope | None
    ) -> TurnPlan:
        messages = prompts.plan_prompt(situation, envelope, self.graph)
        reply = await providers.chat(model, messages, schema=prompts.plan_schema(self.graph), purpose="plan")
        state, move = reply.data["user_state"], reply.data["action"]
        allowed = self.graph.allowed(state, situation.haggling.moves)
        return TurnPlan(state, [move]) if move in allowed else TurnPlan(state, allowed, refused=move)

    async def _ask_for_draft(
        self,
        model: str,
        plan: TurnPlan,
        situation: SalesSituation,
        envelope: Envelope | None,
        rejected: Sequence[Rejection],
    ) -> Draft:
        # The planned move may be the very thing that the gate forbids.
        move = rejected[-1].gate.remedy.instead if rejected else plan.moves[0]
        guidance = prompts.guidance(self.graph, plan.state, move, rejected)
        reply = await providers.chat(
            model, prompts.reply_prompt(situation, envelope, *guidance), purpose="wording"
        )
        return Draft(reply.text.strip(), move)
