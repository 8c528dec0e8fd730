"""Encodes a view as a feature vector, whose length depends only on the theatre."""

from __future__ import annotations

from poc_trenches.content.theatre import Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import ACTIONS
from poc_trenches.rules.beliefs import open_threats_in
from poc_trenches.view import TrenchesView

_THREATS = 3


def features(theatre: Theatre, view: TrenchesView) -> list[float]:
    """Numbers from 0 to 1. The last are one block for each of the three most pressing open threats."""
    seats, room = theatre.seats, max(len(actor.metrics) for actor in theatre.actors)
    metrics = list(theatre.actor[view.seat].keys)
    padding = [0.0] * (room - len(metrics))
    numbers = [
        *(float(seat == view.seat) for seat in seats),
        view.turn / view.max_turns,
        *(view.gauges[gauge] / 100 for gauge in sorted(view.gauges)),
        *(view.metrics[metric] / 100 for metric in metrics),
        *padding,
        *(float(metric == view.intent) for metric in metrics),
        *padding,
        view.capacity / TUNING.capacity.most,
        *(view.habits.get(action, 0.0) for action in ACTIONS),
        min((asset.health for asset in view.assets), default=100.0) / 100,
        *(float(seat in view.allies) for seat in seats),
        float(bool(view.notice)),
    ]
    threats = open_threats_in(view)[:_THREATS]
    for confidence, severity, belief in threats:
        numbers += [severity, confidence, float(belief.status == "contested")]
        numbers += [float(topic.id == belief.topic) for topic in theatre.topics]
        numbers += [float(seat == belief.suspect) for seat in seats]
    return numbers + [0.0] * ((_THREATS - len(threats)) * (3 + len(theatre.topics) + len(seats)))
