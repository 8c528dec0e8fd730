"""The heuristic policy. It scores each move by the expected change in its own metrics, given its beliefs."""

from __future__ import annotations

from collections.abc import Sequence

from poc import Luck
from poc_trenches.content.theatre import Actor, Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import AIMED, HOSTILE, Action, Prediction
from poc_trenches.rules.actions import effort_of
from poc_trenches.rules.working_beliefs import Story
from poc_trenches.state import Belief, Observation, Posture
from poc_trenches.view import TrenchesView

_RULES = TUNING.heuristic
Option = tuple[float, Action, str | None]
"""A move's worth, its action and its target."""
Threats = Sequence[tuple[float, float, Story | Belief]]
"""What `beliefs.open_threats` returns: each threat's confidence, severity and story."""
Own = Posture | TrenchesView
"""Whatever has the entity's own capacity, habits, assets and allies."""


class Heuristic:
    def __init__(self, theatre: Theatre, actor: Actor) -> None:
        self._seat, self._stakes = actor.id, actor.stakes
        self._friends = [*actor.allies, *(s for s in theatre.pairs[actor.id] if s not in actor.rivals)]
        self._price = {action: _price(actor, action) for action in actor.actions}
        self._answers = {
            topic: [
                (action, strength, self._price[action], TUNING.actions[action].risk)
                for action, strength in theatre.topic[topic].answers.items()
                if action in actor.actions
            ]
            for topic in actor.stakes
        }

    def choose(
        self, seen: Observation | TrenchesView, own: Own, threats: Threats, luck: Luck
    ) -> tuple[Action, str | None]:
        best: Option = (0.0, "hold", None)
        unclear, price = 0.0, self._price
        if threats:
            alarm = max(0.0, seen.gauges["tension"] - _RULES.wary_above)
            if seen.notice:
                alarm += _RULES.warned
            best, unclear = self._best_answer(own, threats, alarm)
        if unclear and "intel_query" in price:
            gain = _RULES.curiosity * unclear * effort_of(own.capacity, own.habits, "intel_query")
            if (worth := gain - price["intel_query"]) > best[0]:
                best = (worth, "intel_query", None)
        for asset in own.assets:
            if asset.health < 100.0 and "defend" in price:
                gain = _RULES.repair * (100 - asset.health) * effort_of(own.capacity, own.habits, "defend")
                if (worth := gain - price["defend"]) > best[0]:
                    best = (worth, "defend", None)
        if best[1] == "hold" and "negotiate" in price and own.capacity >= _RULES.spare_capacity:
            wanted = [seat for seat in self._friends if seat not in own.allies]
            if wanted and luck.chance(_RULES.outreach, "outreach"):
                return "negotiate", wanted[0]
        return best[1:]

    def _best_answer(self, own: Own, threats: Threats, alarm: float) -> tuple[Option, float]:
        """The best counter to a believed threat, and the harm of the worst disputed or anonymous one."""
        best: Option = (0.0, "hold", None)
        unclear = 0.0
        for confidence, severity, belief in threats:
            if belief.topic not in self._stakes:
                continue
            harm, suspect = self._stakes[belief.topic] * severity * _RULES.foresight, belief.suspect
            if (suspect is None or belief.status == "contested") and harm > unclear:
                unclear = harm
            for action, strength, price, risk in self._answers[belief.topic]:
                gain = harm * confidence * strength
                if gain - price - alarm * risk <= best[0]:
                    continue  # Not even at full effort.
                target = suspect if action in AIMED else None
                if target == self._seat or (action in HOSTILE and (target is None or target in own.allies)):
                    continue
                gain *= effort_of(own.capacity, own.habits, action)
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
