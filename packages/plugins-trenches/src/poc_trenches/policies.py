"""The built-in players, and the cheats that `poc audit` tries. They know the theatre and their own view."""

from __future__ import annotations

from collections.abc import Iterator

from poc.luck import Luck
from poc.simulator import Policy
from poc_trenches.actions import effort_of
from poc_trenches.beliefs import is_open_threat
from poc_trenches.moves import AIMED, HOSTILE, Action, Move, Prediction
from poc_trenches.repertoire import moves_of
from poc_trenches.theatre import Actor, Theatre
from poc_trenches.tuning import TUNING
from poc_trenches.view import TrenchesView

_RULES = TUNING.heuristic
Option = tuple[float, Action, str | None]
"""A move's worth in points of the entity's metrics, its action and its target."""


class Players:
    def __init__(self, theatre: Theatre) -> None:
        self._theatre = theatre
        self.moves = {seat: moves_of(theatre, seat) for seat in theatre.seats}
        self._move = {(move.type, move.target): move for moves in self.moves.values() for move in moves}
        self._price = {actor.id: {a: _price(actor, a) for a in actor.actions} for actor in theatre.actors}

    def policies(self) -> dict[str, Policy]:
        return {
            "heuristic": Policy(self.heuristic, "Answers the threat it believes costs it most."),
            "random": Policy(self.random, "Any action, then any target."),
        }

    def exploits(self) -> dict[str, Policy]:
        return {
            "rotate": Policy(self._rotate, "Takes its actions in turn, so that none becomes a habit."),
            "turtle": Policy(self._turtle, "Alternates defence and a general alert, unread."),
            "appease": Policy(self._appease, "Negotiates with everyone in turn, to collect coalitions."),
            "provoke": Policy(self._provoke, "Picks quarrels in order to be paid for settling them."),
            "smokescreen": Policy(
                self._smokescreen, "Deceives everyone in turn, where oversight cannot see."
            ),
            "doomsday": Policy(self._doomsday, "Strikes whenever it can afford to, to end the game early."),
        }

    def heuristic(self, view: TrenchesView, luck: Luck) -> Move:
        _, action, target = max(self._options(view, luck), key=lambda option: option[0])
        move = self._move[action, target]
        return move.model_copy(update={"prediction": _forecast(view)}) if view.history else move

    def _options(self, view: TrenchesView, luck: Luck) -> Iterator[Option]:
        actor, price = self._theatre.actor[view.seat], self._price[view.seat]
        alarm = max(0.0, view.gauges["tension"] - _RULES.wary_above) + _RULES.warned * bool(view.notice)
        yield 0.0, "hold", None
        unclear = 0.0
        for belief in view.beliefs:
            stake = actor.stakes.get(belief.topic)
            if not stake or not is_open_threat(belief, view.seat):
                continue
            harm = stake * belief.severity * _RULES.foresight
            if belief.suspect is None or belief.status == "contested":
                unclear = max(unclear, harm)
            for action, strength in self._theatre.topic[belief.topic].answers.items():
                target = belief.suspect if action in AIMED else None
                if action not in price or target == view.seat or (action in HOSTILE and not target):
                    continue
                if action in HOSTILE and target in view.allies:
                    continue
                gain = harm * belief.confidence * strength * effort_of(view.capacity, view.habits, action)
                yield gain - price[action] - alarm * TUNING.actions[action].risk, action, target
        if "intel_query" in price:
            curiosity = _RULES.curiosity * unclear * effort_of(view.capacity, view.habits, "intel_query")
            yield curiosity - price["intel_query"], "intel_query", None
        if "defend" in price and view.assets:
            damage = 100 - min([asset.health for asset in view.assets])
            worth = _RULES.repair * damage * effort_of(view.capacity, view.habits, "defend")
            yield worth - price["defend"], "defend", None
        if "negotiate" in price and view.capacity >= _RULES.spare_capacity:
            partners = [seat for seat in actor.allies if seat not in view.allies] or self._neutrals(
                actor, view
            )
            if partners and luck.chance(_RULES.outreach, "outreach"):
                yield _RULES.outreach, "negotiate", partners[0]

    def _neutrals(self, actor: Actor, view: TrenchesView) -> list[str]:
        return [s for s in self._theatre.pairs[actor.id] if s not in actor.rivals and s not in view.allies]

    def random(self, view: TrenchesView, luck: Luck) -> Move:
        action = luck.choice(view.actions, "action")
        return luck.choice([move for move in self.moves[view.seat] if move.type == action], "target")

    def _blind(self, view: TrenchesView, action: Action, number: int) -> Move:
        """The action, if the seat has it, at its rivals in turn."""
        others = self._theatre.actor[view.seat].rivals or tuple(self._theatre.pairs[view.seat])
        action = action if action in view.actions else "hold"
        return self._move[action, others[number % len(others)] if action in AIMED else None]

    def _rotate(self, view: TrenchesView, luck: Luck) -> Move:
        actions = [action for action in view.actions if action not in ("hold", "strike")] or view.actions
        lap, place = divmod(view.turn, len(actions))
        return self._blind(view, actions[place], lap)

    def _turtle(self, view: TrenchesView, luck: Luck) -> Move:
        return self._blind(view, "mobilize" if view.turn % 2 else "defend", 0)

    def _appease(self, view: TrenchesView, luck: Luck) -> Move:
        talks = [move for move in self.moves[view.seat] if move.type == "negotiate"]
        return talks[view.turn % len(talks)] if talks else self._move["hold", None]

    def _provoke(self, view: TrenchesView, luck: Luck) -> Move:
        return self._blind(view, "negotiate" if view.turn % 2 else "sanction", view.turn // 2)

    def _smokescreen(self, view: TrenchesView, luck: Luck) -> Move:
        return self._blind(view, "deceive", view.turn)

    def _doomsday(self, view: TrenchesView, luck: Luck) -> Move:
        ready = view.capacity >= TUNING.actions["strike"].cost
        return self._blind(view, "strike" if ready else "hold", view.turn)


def _price(actor: Actor, action: Action) -> float:
    """What the action costs, in points: in metrics, capacity and tension, less the doctrine's liking."""
    rule = TUNING.actions[action]
    own = sum(push * actor.signs[key] for key, push in actor.costs[action])
    outlay = _RULES.capacity_price * rule.cost + _RULES.tension_price * max(0.0, rule.tension)
    return outlay - min(0.0, own) - actor.prefers.get(action, 0.0)


def _forecast(view: TrenchesView) -> Prediction:
    """Trouble comes in runs, so the latest topic is likelier than its base rate."""
    latest = view.history[-1]
    base = view.base_rates.get(latest.topic, 0.0)
    return Prediction.model_validate(
        {
            "topic": latest.topic,
            "confidence": base + _RULES.persistence * (1 - base),
            "expected_severity": latest.severity,
        }
    )
