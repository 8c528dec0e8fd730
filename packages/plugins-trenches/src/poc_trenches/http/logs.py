"""Converts turn logs to replies: actions, rewards, oversight, forecasts and reactions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from poc_trenches.content.replay import DatedEvent
from poc_trenches.content.theatre import GOAL
from poc_trenches.http import replies
from poc_trenches.live.models import BY_MODEL, FALLBACK
from poc_trenches.moves import Move
from poc_trenches.options import TrenchesSetup
from poc_trenches.rules.oversight import NO_VERDICT
from poc_trenches.state import Reaction, TurnLog

STAMP = "_at"
"""The key in a move's metadata that holds when a session played it."""
RECEIPT = "_receipt"
"""The key that holds a digest of the request that played it, if that had an idempotency key."""
_SCORES = ("topic_score", "actor_score", "target_score", "timing_score", "severity_score")
_SHARED_TERMS = ("coalition_stability", "escalation_penalty", "market_gain", "behavioral_consistency")


def turn_shown(turn: int, *, is_news: bool) -> int:
    """News breaks between two turns. The rules date it to the earlier one, and replies to the later."""
    return turn + is_news


def actions(
    moves: Mapping[str, Move], metadata: Mapping[str, Mapping[str, Any]]
) -> dict[str, replies.Action]:
    return {
        seat: {
            "actor": seat,
            "type": move.type,
            "summary": move.summary,
            "target": move.target,
            "metadata": {k: v for k, v in metadata.get(seat, {}).items() if k not in (STAMP, RECEIPT)},
        }
        for seat, move in moves.items()
    }


def reward(entry: TurnLog | None, seat: str) -> replies.Reward:
    """One seat's reward terms. A catastrophe is shown as the escalation penalty."""
    terms = entry.rewards[seat] if entry else {}
    scored = entry.assessments.get(seat) if entry else None
    shared: Any = {name: terms.get(name, 0.0) for name in _SHARED_TERMS}
    shown: replies.Reward = shared | {
        "forecast_total": terms.get("forecast", 0.0),
        "total": sum(terms.values(), 0.0),
        "goal_terms": {name[len(GOAL) :]: value for name, value in terms.items() if name.startswith(GOAL)},
        "forecast_terms": {name: getattr(scored, name) for name in _SCORES} if scored else {},
    }
    shown["escalation_penalty"] += terms.get("catastrophe", 0.0)
    return shown


def oversight(entry: TurnLog | None) -> replies.Oversight:
    verdict = entry.verdict if entry else NO_VERDICT
    return {
        "triggered": verdict.triggered,
        "risk_score": verdict.risk,
        "reason": verdict.reason,
        "affected_agents": [*verdict.overrides, *verdict.warned],
        "action_override": actions(verdict.overrides, {}),
    }


def assessments(entry: TurnLog | None) -> dict[str, replies.Assessment]:
    """Each seat's forecast scores. The penalty fields are always 0: a proper scoring rule needs none."""
    if entry is None:
        return {}
    shown: dict[str, Any] = {
        seat: {
            **{
                name: getattr(scored, name)
                for name in (*_SCORES, "confidence_calibration", "base_rate", "total")
            },
            **dict.fromkeys(("vague_penalty", "contradiction_penalty", "confident_false_penalty"), 0.0),
            "prediction_id": _prediction_id(entry, seat),
            "agent_id": seat,
            "turn": entry.turn,
            "evaluated_event_id": scored.event_id,
            "evaluated_event_summary": scored.event_summary,
        }
        for seat, scored in entry.assessments.items()
    }
    return shown


def trace(setup: TrenchesSetup, entry: TurnLog, unstamped: str) -> replies.Trace:
    """One turn's trace. `unstamped` is the time to show if its moves carry no timestamp."""
    at = _when(entry.metadata, unstamped)
    predictions: dict[str, Any] = {
        seat: {
            **dict(move.prediction),
            "prediction_id": _prediction_id(entry, seat),
            "target_event_id": entry.metadata.get(seat, {}).get("target_event_id"),
            "agent_id": seat,
            "turn": entry.turn - 1,
            "timestamp": at,
        }
        for seat, move in entry.moves.items()
        if move.prediction
    }
    return {
        "turn": entry.turn,
        "tension_before": entry.before["tension"],
        "tension_after": entry.after["tension"],
        "actions": actions(entry.moves, entry.metadata),
        "predictions": predictions,
        "prediction_assessments": assessments(entry),
        "rewards": {seat: reward(entry, seat) for seat in entry.rewards},
        "revealed_event": revealed(setup, entry.revealed),
        "oversight": oversight(entry),
        "created_at": at,
    }


def revealed(setup: TrenchesSetup, index: int | None) -> DatedEvent | None:
    return setup.replay.events[index] if setup.replay and index is not None else None


def logged_actions(entry: TurnLog, traced: replies.Trace) -> list[replies.LoggedAction]:
    after = _after(entry.after)
    return [
        {
            "turn": entry.turn,
            "actor": seat,
            "action_type": action["type"],
            "summary": action["summary"],
            "target": action["target"],
            "metadata": action["metadata"],
            "reward_total": traced["rewards"][seat]["total"],
            "created_at": traced["created_at"],
            **after,
        }
        for seat, action in traced["actions"].items()
    ]


def reaction(kept: Reaction, unstamped: str) -> replies.Reaction:
    return {
        "event_id": f"news-{kept.turn}",
        "turn": kept.turn,
        "source": kept.signals[0].source if len(kept.signals) == 1 else "public_release",
        "latent_event_ids": list(kept.event_ids),
        "signals": list(kept.signals),
        "actor_outcomes": [
            {
                "agent_id": seat,
                "action": action,
                "reward_total": kept.rewards[seat],
                "decision_mode": BY_MODEL if action["metadata"].get("mode") == BY_MODEL else FALLBACK,
            }
            for seat, action in actions(kept.moves, kept.metadata).items()
        ],
        "oversight_triggered": kept.oversight_triggered,
        "tension_before": kept.before["tension"],
        "created_at": _when(kept.metadata, unstamped),
        **_after(kept.after),
    }


def _after(gauges: Mapping[str, float]) -> replies.GaugesAfter:
    return {
        "tension_after": gauges["tension"],
        "market_stress_after": gauges["market_stress"],
        "oil_pressure_after": gauges["oil_pressure"],
    }


def _when(metadata: Mapping[str, Mapping[str, Any]], unstamped: str) -> str:
    return next((str(notes[STAMP]) for notes in metadata.values() if STAMP in notes), unstamped)


def _prediction_id(entry: TurnLog, seat: str) -> str:
    return str(entry.metadata.get(seat, {}).get("prediction_id", f"{seat}-{entry.turn}"))
