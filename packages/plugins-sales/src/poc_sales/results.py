"""The keys that a sales result has beside the generic ones."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from poc import Record
from poc_sales.rules.options import RULES, SalesOptions
from poc_sales.rules.view import AGENT, CUSTOMER
from poc_sales.scenario import Scenario
from poc_sales.settings import SalesSettings

_COPIED = frozenset({"opp_id", "tenant", "real_outcome", "is_sentinel", "rng_seed"})
_NO_MODEL = (
    "With template agents or the rule-based customer, a verdict demonstrates the tool "
    "and does not predict real sales."
)
_SYNTHETIC = "The scenarios are synthetic: no real customer wrote them."
_DECIDED = "In some scenarios the customer had already said yes or no before the agent's first move."
_UNCHECKED = (
    "Claims went unchecked in scenarios without a fact sheet. "
    "There, an invented claim works as well as a true one."
)
_STRICT = (
    "The reader words accepts only claims in nearly the fact sheet's own wording, so it counts honest "
    "paraphrase as unsupported. Use --reader local."
)
_ASSUMED = "Some scenarios name no price, so discounts there are measured against a stand-in."


def sim_mode(options: SalesOptions, had_reference: bool) -> str:
    if not options.uses_references:
        return "generate"
    return "generate_v2_ref" if had_reference else "generate_v2_no_ref"


def result_fields(options: SalesOptions, record: Record, result: Mapping[str, Any]) -> dict[str, Any]:
    """The sales fields of a result. `record` may be unfinished, after an error or a forfeit."""
    scenario = Scenario.model_validate({k: v for k, v in record.scenario.items() if k in _COPIED})
    turns = _turns(record)
    fields = {
        "opp_id": record.scenario["opp_id"],
        "tenant": scenario.tenant,
        "real_outcome": scenario.real_outcome,
        "is_sentinel": bool(scenario.is_sentinel),
        "rng_seed": scenario.rng_seed,
        "n_live_turns": len(turns),
        "turns": turns,
        "env": {
            "v2_simulator": "on" if options.reference else "off",
            "planner_gates": SalesSettings.read().planner_gates_as_typed,
            "max_live_turns": options.max_turns,
        },
        "caveats": _caveats(options, record, result),
    }
    error = result.get("error") or {}
    if error.get("seat") == CUSTOMER and error.get("kind") == "forfeit":
        fields["end_reason"] = "customer_empty"
    elif result.get("forfeit"):
        fields["end_reason"] = f"{result.get('seat', AGENT)}_empty"
    return fields


def _turns(record: Record) -> list[dict[str, Any]]:
    turns: list[dict[str, Any]] = []
    for turn in record.turns:
        if AGENT in turn.moves:
            turns.append(
                {
                    "live_turn": len(turns),
                    "agent_text": turn.moves[AGENT]["text"],
                    "customer_text": "",
                    "sim_mode": None,
                    "outcome_check": None,
                    "agent_meta": turn.notes.get(AGENT, {}).get("meta", {}),
                }
            )
            continue
        score = next(event.data for event in turn.events if event.kind == "score")
        turns[-1]["customer_text"] = turn.moves[CUSTOMER]["text"]
        turns[-1]["sim_mode"] = score["sim_mode"]
        turns[-1]["outcome_check"] = {"accept": "won", "decline": "lost"}.get(score["decision"])
    return turns


def _caveats(options: SalesOptions, record: Record, result: Mapping[str, Any]) -> list[str]:
    played_by = result.get("played_by") or {}
    by_rules = (
        options.customer == RULES
        and not options.numbers.concerns
        and played_by.get(CUSTOMER, "policy").startswith("policy")
    )
    caveats = [_NO_MODEL] if by_rules or played_by.get(AGENT) == "templates" else []
    if record.scenario.get("synthetic") is True:
        caveats.append(_SYNTHETIC)
    if options.reader == "words" and any(turn.inputs.get("unsupported") for turn in record.turns):
        caveats.append(_STRICT)
    # The customer acts on what the reader made of the opening. A record of rules 2 has no such reading.
    read = record.turns[0].inputs.get("opening") if record.turns else None
    for event in record.opening:
        if event.kind == "terms":
            if (event.data if read is None else read).get("decided"):
                caveats.append(_DECIDED)
            if not event.data.get("facts"):
                caveats.append(_UNCHECKED)
            if event.data["assumed"]:
                caveats.append(_ASSUMED)
    return caveats
