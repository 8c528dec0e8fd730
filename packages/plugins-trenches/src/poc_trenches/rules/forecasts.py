"""Scores a prediction of a replay's next event. Predicting the base rates scores 0 on average."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from poc_trenches.content.replay import DatedEvent, Replay
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Prediction
from poc_trenches.state import Assessment

_RULES = TUNING.forecasts


def assess(replay: Replay, prediction: Prediction, event: DatedEvent) -> Assessment:
    """The topic gets its Brier score's gain over the base rate's, so an honest confidence pays best.

    A longer horizon spreads the confidence evenly over that many turns. The other claims are bets at the
    base rate's odds, whatever the confidence.
    """
    rates, topic = replay.base_rates, prediction.topic.strip().lower()
    base, happened = rates["topic"].get(topic, 0.0), float(topic == event.topic)

    def gain(probability: float) -> float:
        return (base - happened) ** 2 - (probability - happened) ** 2

    next_turn = prediction.confidence / prediction.time_horizon_turns
    actor = _bet(prediction.predicted_actor, event.actors, rates["actor"])
    target = _bet(prediction.predicted_target, event.targets, rates["target"])
    severity = _bet(prediction.expected_severity, [event.severity], rates["severity"])
    return Assessment(
        event_id=event.event_id,
        event_summary=event.headline,
        base_rate=base,
        topic_score=gain(prediction.confidence),
        timing_score=gain(next_turn) - gain(prediction.confidence),
        actor_score=actor,
        target_score=target,
        severity_score=severity,
        confidence_calibration=1 - (next_turn - happened) ** 2,
        total=_RULES.topic * gain(next_turn) + _RULES.side_bet * (actor + target + severity),
    )


def _bet(claim: str | None, truth: Collection[str], rates: Mapping[str, float]) -> float:
    claim = (claim or "").strip().lower()
    return (claim in truth) - rates.get(claim, 0.0) if claim else 0.0
