"""Builds the engines' messages to a model. What a customer wrote appears only as JSON in the user message."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from poc.files import Content
from poc_sales.engines.concessions import Envelope
from poc_sales.engines.gates import Rejection
from poc_sales.engines.graph import ProcedureGraph
from poc_sales.engines.situation import SalesSituation
from poc_sales.scenario import CAP_ANCHOR, KNOWN_ANCHORS, QUOTE_ANCHOR

Messages = list[dict[str, Any]]

# An export's other anchors may give the outcome away.
_FIGURES = (
    QUOTE_ANCHOR,
    CAP_ANCHOR,
    *KNOWN_ANCHORS,
    "actual_market_yoy_change_pct",
    "loyalty_years",
    "claims_count",
)


class _Prompts(Content):
    role: str
    rules: str
    envelope: str
    plan: str
    directive: str
    rejected: str
    reply: str
    plan_answer: str
    supervise: str
    tone: str
    material: str


_PROMPTS = _Prompts.beside(__file__)


def reply_prompt(situation: SalesSituation, envelope: Envelope | None = None, *guidance: str) -> Messages:
    """Asks for the next message, following any `guidance`."""
    return _messages(situation, envelope, *guidance, _PROMPTS.reply)


def guidance(graph: ProcedureGraph, state: str, move: str, rejected: Sequence[Rejection] = ()) -> list[str]:
    """The move to make, and what was wrong with the drafts before."""
    return [
        _PROMPTS.directive.format(state=graph.states[state], move=graph.moves[move]),
        *(
            _PROMPTS.rejected.format(draft=_json(draft.text), feedback=gate.remedy.feedback)
            for draft, gate in rejected
        ),
    ]


def plan_prompt(situation: SalesSituation, envelope: Envelope | None, graph: ProcedureGraph) -> Messages:
    """Asks for the customer's state and a move that the graph allows in it."""
    return _messages(situation, envelope, _menu(situation, graph), _PROMPTS.plan_answer)


def directive_prompt(
    situation: SalesSituation, graph: ProcedureGraph, material: Mapping[str, Any]
) -> Messages:
    """Like `plan_prompt`, with precedents to go by, and asks for a whole directive."""
    task = (_menu(situation, graph), _PROMPTS.material, _PROMPTS.supervise)
    return _messages(situation, None, *task, material=material)


def directed_reply_prompt(
    situation: SalesSituation, tone: str, material: Mapping[str, Any], guidance: Sequence[str]
) -> Messages:
    task = (_PROMPTS.material, *guidance, _PROMPTS.tone.format(tone=tone), _PROMPTS.reply)
    return _messages(situation, None, *task, material=material)


def _menu(situation: SalesSituation, graph: ProcedureGraph) -> str:
    made = situation.haggling.moves
    states = [
        f"- {s}: {about} Allowed: {', '.join(graph.allowed(s, made))}" for s, about in graph.states.items()
    ]
    moves = [f"- {move}: {about}" for move, about in graph.moves.items()]
    return _PROMPTS.plan.format(states="\n".join(states), moves="\n".join(moves))


def plan_schema(graph: ProcedureGraph, **more: dict[str, Any]) -> dict[str, Any]:
    """The JSON schema of a model's plan. `more` adds required properties."""
    fields = {
        "user_state": {"type": "string", "enum": list(graph.states)},
        "action": {"type": "string", "enum": list(graph.moves)},
        **more,
    }
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _messages(
    situation: SalesSituation,
    envelope: Envelope | None,
    *task: str,
    material: Mapping[str, Any] | None = None,
) -> Messages:
    parts = [_PROMPTS.role]
    if situation.rules:
        parts.append(_PROMPTS.rules.format(rules=situation.rules))
    if envelope:
        prices = {name: situation.terms.money(price) for name, price in envelope._asdict().items()}
        parts.append(_PROMPTS.envelope.format(**prices))
    on_file = {
        "your_company": situation.company,
        "your_voice": situation.voice_profile,
        "customer_profile": situation.persona,
        "figures": None if situation.domain else _figures(situation),
        **(material or {}),
    }
    data = {name: value for name, value in on_file.items() if value}
    data["conversation"] = [{"role": line.role, "text": line.text} for line in situation.lines]
    return [
        {"role": "system", "content": "\n\n".join([*parts, *task])},
        {"role": "user", "content": _json(data)},
    ]


def _figures(situation: SalesSituation) -> dict[str, float | str]:
    """The anchors are named `_usd` whatever their currency, so other money is written out without that."""
    figures = {name: value for name in _FIGURES if (value := situation.figure(name)) is not None}
    if not figures.get(QUOTE_ANCHOR):
        figures.pop(QUOTE_ANCHOR, None)
    terms = situation.terms
    if terms.currency == "$":
        return {**figures}
    return {
        name.removesuffix("_usd"): terms.money(value) if name.endswith("_usd") else value
        for name, value in figures.items()
    }


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
