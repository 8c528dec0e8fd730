"""Words a directive and takes the draft through the four gates."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from poc import providers
from poc_sales.engines import prompts
from poc_sales.engines.gates import PREMATURE_CLOSE, STAIRCASE, Draft, Gate, Rejection, pass_gates
from poc_sales.engines.graph import bundled_graph
from poc_sales.engines.situation import Situation
from poc_sales.engines.strategist.compliance import CAPITULATION, INVARIANTS
from poc_sales.engines.strategist.directive import ANSWER
from poc_sales.engines.strategist.signals import meaningful_terms
from poc_sales.engines.strategist.trace import Trace
from poc_sales.engines.wording import QUOTING, word

GATES = (STAIRCASE, PREMATURE_CLOSE, CAPITULATION, INVARIANTS)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class Brief:
    """What to write. The first of `moves` is the directive's, and the rest stand in if a gate rejects it."""

    situation: Situation
    state: str
    moves: Sequence[str]
    tone: str
    material: dict[str, Any]
    """For a model, beside the conversation: winning lines, knowledge and a question to answer."""
    is_retreat: bool = False


async def write(brief: Brief, model: str | None, trace: Trace) -> tuple[Draft, dict[str, Any]]:
    """The message and the `gates_*` telemetry."""
    drafts: list[Draft] = []

    async def writer(rejected: Sequence[Rejection]) -> Draft:
        drafts.append(
            await _from_model(model, brief, rejected) if model else _from_templates(brief, rejected)
        )
        return drafts[-1]

    # Someone who wants space may be left in peace, and must not get the stock text that asks for more.
    gates = [gate for gate in GATES if not (brief.is_retreat and gate is PREMATURE_CLOSE)]
    draft, gated = await pass_gates(writer, gates, brief.situation)
    if brief.is_retreat and gated["gates_final"] == "fallback":
        draft = word(brief.moves, brief.situation)
    trace.add(
        "draft", "done", f"{draft.move}, " + ("stock text" if draft not in drafts else f"draft {len(drafts)}")
    )
    by_name = {gate.name: gate for gate in gates}
    for fired in gated["gates_fired"]:
        fired["reason"] = _reason(by_name[fired["gate"]], drafts[fired["attempt"]], brief.situation)
    reasons = {fired["gate"]: fired["reason"] for fired in gated["gates_fired"]}
    for name in by_name:
        trace.add(name, "fired" if name in reasons else "passed", reasons.get(name, ""))
    return draft, gated


def _reason(gate: Gate, draft: Draft, situation: Situation) -> str:
    found = gate.rejects(draft.text, situation)
    return found if isinstance(found, str) else gate.remedy.feedback.partition(". ")[0] + "."


async def _from_model(model: str, brief: Brief, rejected: Sequence[Rejection]) -> Draft:
    # A gate on what is said, rather than on the move, leaves the move as it is.
    move = brief.moves[0]
    for _, gate in rejected:
        if gate in (STAIRCASE, PREMATURE_CLOSE) and not brief.is_retreat:
            move = gate.remedy.instead
    guidance = prompts.guidance(bundled_graph(), brief.state, move, rejected)
    # The reason quotes the draft, so it goes with the data.
    faults = [_reason(gate, draft, brief.situation) for draft, gate in rejected]
    material = brief.material | {"faults_of_rejected_drafts": faults}
    messages = prompts.directed_reply_prompt(brief.situation, brief.tone, material, guidance)
    reply = await providers.chat(model, messages, purpose="draft")
    return Draft(reply.text.strip(), move)


def _from_templates(brief: Brief, rejected: Sequence[Rejection]) -> Draft:
    tried = {draft.move for draft, _ in rejected}
    moves = [move for move in brief.moves if move not in tried]
    if moves[:1] == [ANSWER] and (fact := _fact_for(brief)):
        return Draft(QUOTING.format(fact=fact), ANSWER)
    return word(moves if rejected else moves[:1], brief.situation)


def _fact_for(brief: Brief) -> str | None:
    """The sentence of the knowledge that has at least half of the question's words, and the most."""
    situation = brief.situation
    asked = meaningful_terms(brief.material.get("question_to_answer") or " ".join(situation.unanswered))
    sentences = [s.strip() for passage in situation.passages for s in _SENTENCE_END.split(passage)]
    whole = [s for s in sentences if s.endswith((".", "!")) and len(s) <= _LONGEST_QUOTE]
    best = max(whole, key=lambda sentence: len(asked & meaningful_terms(sentence)), default="")
    return best if asked and 2 * len(asked & meaningful_terms(best)) >= len(asked) else None
