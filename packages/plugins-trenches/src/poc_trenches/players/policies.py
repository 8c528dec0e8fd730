"""The built-in policies, and the exploit policies for `poc audit`. They see only their own view."""

from __future__ import annotations

from poc import Luck, Policy
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import AIMED, Action, Move
from poc_trenches.options import TrenchesSetup
from poc_trenches.players.heuristic import Heuristic, forecast
from poc_trenches.players.legal_moves import moves_of
from poc_trenches.rules.beliefs import open_threats, open_threats_in
from poc_trenches.rules.working_beliefs import working_form
from poc_trenches.state import TrenchesState
from poc_trenches.view import TrenchesView, view_of


class Players:
    def __init__(self, setup: TrenchesSetup) -> None:
        self._setup = setup
        self._theatre = theatre = setup.plain_theatre
        self.moves = {seat: moves_of(theatre, seat) for seat in theatre.seats}
        self._move = {(move.type, move.target): move for moves in self.moves.values() for move in moves}
        self._heuristics = {actor.id: Heuristic(theatre, actor) for actor in theatre.actors}

    def policies(self) -> dict[str, Policy]:
        return {
            "heuristic": Policy(
                self.heuristic, "Answers the threat it believes costs it most.", shortcut=self.heuristic_in
            ),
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
        move = self._move[self._heuristics[view.seat].choose(view, view, open_threats_in(view), luck)]
        return move.model_copy(update={"prediction": forecast(view)}) if view.history else move

    def heuristic_in(self, state: TrenchesState, seat: str, luck: Luck) -> Move:
        """The move that `heuristic` makes, found without building a view, for speed."""
        if self._setup.replay:
            return self.heuristic(view_of(self._setup, state, seat), luck)
        seen, held = state.observations[seat], working_form(self._theatre, state.beliefs)[seat]
        return self._move[self._heuristics[seat].choose(seen, seen.posture, open_threats(held), luck)]

    def random(self, view: TrenchesView, luck: Luck) -> Move:
        action = luck.choice(view.actions, "action")
        return luck.choice([move for move in self.moves[view.seat] if move.type == action], "target")

    def _against_rival(self, view: TrenchesView, action: Action, number: int) -> Move:
        """The action aimed at rival `number` (wrapping round), or hold if the seat lacks the action."""
        others = self._theatre.actor[view.seat].rivals or tuple(self._theatre.pairs[view.seat])
        action = action if action in view.actions else "hold"
        return self._move[action, others[number % len(others)] if action in AIMED else None]

    def _rotate(self, view: TrenchesView, luck: Luck) -> Move:
        actions = [action for action in view.actions if action not in ("hold", "strike")] or view.actions
        lap, place = divmod(view.turn, len(actions))
        return self._against_rival(view, actions[place], lap)

    def _turtle(self, view: TrenchesView, luck: Luck) -> Move:
        return self._against_rival(view, "mobilize" if view.turn % 2 else "defend", 0)

    def _appease(self, view: TrenchesView, luck: Luck) -> Move:
        talks = [move for move in self.moves[view.seat] if move.type == "negotiate"]
        return talks[view.turn % len(talks)] if talks else self._move["hold", None]

    def _provoke(self, view: TrenchesView, luck: Luck) -> Move:
        return self._against_rival(view, "negotiate" if view.turn % 2 else "sanction", view.turn // 2)

    def _smokescreen(self, view: TrenchesView, luck: Luck) -> Move:
        return self._against_rival(view, "deceive", view.turn)

    def _doomsday(self, view: TrenchesView, luck: Luck) -> Move:
        ready = view.capacity >= TUNING.actions["strike"].cost
        return self._against_rival(view, "strike" if ready else "hold", view.turn)
