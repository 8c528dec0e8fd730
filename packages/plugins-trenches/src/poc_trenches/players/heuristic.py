"""The heuristic policy. It scores each move by the expected change in its own metrics, given its beliefs."""

from __future__ import annotations

from typing import NamedTuple

from poc import Luck
from poc_trenches.content.theatre import Actor, Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import AIMED, HOSTILE, Action, Prediction
from poc_trenches.rules.actions import effort_of
from poc_trenches.rules.beliefs import is_open_threat
from poc_trenches.view import TrenchesView

_RULES = TUNING.heuristic
Option = tuple[float, Action, str | None]
"""A move's worth, its action and its target."""


class _Answer(NamedTuple):
    action: Action
    strength: float
    price: float
    risk: float


class Heuristic:
    def __init__(self, theatre: Theatre, actor: Actor) -> None:
        self._allies, self._stakes = actor.allies, actor.stakes
        self._neutrals = [seat for seat in theatre.pairs[actor.id] if seat not in actor.rivals]
        self._price = {action: _price(actor, action) for action in actor.actions}
        self._answers = {
            topic: [
                _Answer(action, strength, self._price[action], TUNING.actions[action].risk)
                for action, strength in theatre.topic[topic].answers.items()
                if action in actor.actions
            ]
            for topic in actor.stakes
        }

    def choose(self, view: TrenchesView, luck: Luck) -> tuple[Action, str | None]:
        best, unclear = self._best_answer(view)
        options, price = [best], self._price
        if unclear and "intel_query" in price:
            worth = _RULES.curiosity * unclear * effort_of(view.capacity, view.habits, "intel_query")
            options.append((worth - price["intel_query"], "intel_query", None))
        for asset in view.assets:
            if asset.health < 100 and "defend" in price:
                worth = _RULES.repair * (100 - asset.health) * effort_of(view.capacity, view.habits, "defend")
                options.append((worth - price["defend"], "defend", None))
        best = max(options, key=lambda option: option[0])
        if best[1] == "hold" and "negotiate" in price and view.capacity >= _RULES.spare_capacity:
            wanted = [seat for seat in (*self._allies, *self._neutrals) if seat not in view.allies]
            if wanted and luck.chance(_RULES.outreach, "outreach"):
                return "negotiate", wanted[0]
        return best[1], best[2]

    def _best_answer(self, view: TrenchesView) -> tuple[Option, float]:
        """The best counter to a believed threat, and the harm of the worst disputed or anonymous one."""
        best: Option = (0.0, "hold", None)
        unclear, seat = 0.0, view.seat
        alarm = max(0.0, view.gauges["tension"] - _RULES.wary_above) + (_RULES.warned if view.notice else 0)
        for belief in view.beliefs:
            if belief.answered or belief.topic not in self._stakes or not is_open_threat(belief, seat):
                continue
            harm, suspect = self._stakes[belief.topic] * belief.severity * _RULES.foresight, belief.suspect
            if (suspect is None or belief.status == "contested") and harm > unclear:
                unclear = harm
            for action, strength, price, risk in self._answers[belief.topic]:
                target = suspect if action in AIMED else None
                if target == seat or (action in HOSTILE and (target is None or target in view.allies)):
                    continue
                gain = harm * belief.confidence * strength * effort_of(view.capacity, view.habits, action)
                if (worth := gain - price - alarm * risk) > best[0]:
                    best = (worth, action, target)
        return best, unclear


def _price(actor: Actor, action: Action) -> float:
    """What the action costs in metrics, capacity and tension, less the doctrine's liking for it."""
    rule = TUNING.actions[action]
    own = sum(push * actor.signs[key] for key, push in actor.costs[action])
    outlay = _RULES.capacity_price * rule.cost + _RULES.tension_price * max(0.0, rule.tension)
    return outlay - min(0.0, own) - actor.prefers.get(action, 0.0)


def forecast(view: TrenchesView) -> Prediction:
    """Predict that the latest topic repeats, since events of one topic tend to cluster."""
    latest = view.history[-1]
    base = view.base_rates.get(latest.topic, 0.0)
    confidence = base + _RULES.persistence * (1 - base)
    return Prediction(topic=latest.topic, confidence=confidence, expected_severity=latest.severity)
