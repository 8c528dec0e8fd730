"""Writes the message for a directive, and rewrites it until it passes the four gates."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import attrs

from poc import providers
from poc_sales.engines import prompts
from poc_sales.engines.evidence import ANSWER
from poc_sales.engines.gates import PREMATURE_CLOSE, STAIRCASE, Draft, DraftGate, Rejection, pass_gates
from poc_sales.engines.graph import bundled_graph
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.strategist.compliance import CAPITULATION, INVARIANTS
from poc_sales.engines.strategist.signals import meaningful_terms
from poc_sales.engines.strategist.trace import StageLog
from poc_sales.engines.wording import QUOTING, word

GATES = (STAIRCASE, PREMATURE_CLOSE, CAPITULATION, INVARIANTS)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_LONGEST_QUOTE = 300


@attrs.frozen
class DraftRequest:
    """What to write. The first of `moves` is the directive's; the rest are tried if a gate rejects it."""

    situation: SalesSituation
    state: str
    moves: Sequence[str]
    tone: str
    material: dict[str, Any]
    """Extra input for a model: lines from won conversations, knowledge and a question to answer."""
    is_retreat: bool = False


async def write(request: DraftRequest, model: str | None, trace: StageLog) -> tuple[Draft, dict[str, Any]]:
    """The message and the `gates_*` telemetry."""
    drafts: list[Draft] = []

    async def writer(rejected: Sequence[Rejection]) -> Draft:
        drafts.append(
            await _from_model(model, request, rejected) if model else _from_templates(request, rejected)
        )
        return drafts[-1]

    # Someone who wants space may be left in peace, and must not get the stock text that asks for more.
    gates = [gate for gate in GATES if not (request.is_retreat and gate is PREMATURE_CLOSE)]
    draft, gated = await pass_gates(writer, gates, request.situation)
    if request.is_retreat and gated["gates_final"] == "fallback":
        draft = word(request.moves, request.situation)
    trace.add(
        "draft", "done", f"{draft.move}, " + ("stock text" if draft not in drafts else f"draft {len(drafts)}")
    )
    by_name = {gate.name: gate for gate in gates}
    for fired in gated["gates_fired"]:
        fired["reason"] = _reason(by_name[fired["gate"]], drafts[fired["attempt"]], request.situation)
    reasons = {fired["gate"]: fired["reason"] for fired in gated["gates_fired"]}
    for name in by_name:
        trace.add(name, "fired" if name in reasons else "passed", reasons.get(name, ""))
    return draft, gated


def _reason(gate: DraftGate, draft: Draft, situation: SalesSituation) -> str:
    found = gate.rejects(draft.text, situation)
    return found if isinstance(found, str) else gate.remedy.feedback.partition(". ")[0] + "."


async def _from_model(model: str, request: DraftRequest, rejected: Sequence[Rejection]) -> Draft:
    # A gate on what is said, rather than on the move, leaves the move as it is.
    move = request.moves[0]
    for _, gate in rejected:
        if gate in (STAIRCASE, PREMATURE_CLOSE) and not request.is_retreat:
            move = gate.remedy.instead
    guidance = prompts.guidance(bundled_graph(), request.state, move, rejected)
    # The reason quotes the draft, so it goes with the data.
    faults = [_reason(gate, draft, request.situation) for draft, gate in rejected]
    material = request.material | {"faults_of_rejected_drafts": faults}
    messages = prompts.directed_reply_prompt(request.situation, request.tone, material, guidance)
    reply = await providers.chat(model, messages, purpose="draft")
    return Draft(reply.text.strip(), move)


def _from_templates(request: DraftRequest, rejected: Sequence[Rejection]) -> Draft:
    tried = {draft.move for draft, _ in rejected}
    moves = [move for move in request.moves if move not in tried]
    if moves[:1] == [ANSWER] and not request.situation.business.sheet and (fact := _fact_for(request)):
        return Draft(QUOTING.format(fact=fact), ANSWER)
    return word(moves if rejected else moves[:1], request.situation)


def _fact_for(request: DraftRequest) -> str | None:
    """The looked-up sentence that shares the most words with the question, if it has at least half."""
    situation = request.situation
    asked = meaningful_terms(request.material.get("question_to_answer") or " ".join(situation.unanswered))
    sentences = [s.strip() for passage in situation.passages for s in _SENTENCE_END.split(passage)]
    whole = [s for s in sentences if s.endswith((".", "!")) and len(s) <= _LONGEST_QUOTE]
    best = max(whole, key=lambda sentence: len(asked & meaningful_terms(sentence)), default="")
    return best if asked and 2 * len(asked & meaningful_terms(best)) >= len(asked) else None
