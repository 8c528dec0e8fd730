"""Kuhn poker: a whole simulator with two seats and a secret each.

pip install ./examples/kuhn-poker
poc run kuhn random heuristic
"""

import re
from collections.abc import Mapping
from typing import Any, Literal

import attrs
from pydantic import BaseModel

import poc

SEATS = ("first", "second")
CARDS = ("jack", "queen", "king")
RULES = (
    "Kuhn poker. The deck is jack, queen, king. Each player has paid 1 chip and holds one hidden card. "
    "In turn, say PASS, or say BET to add a chip. Passing after a bet folds. If both pass or both bet, "
    "the higher card takes the pot. Reply with one word: PASS or BET."
)


class Move(BaseModel, frozen=True):
    action: Literal["pass", "bet"]


class View(BaseModel):
    seat: str
    card: str
    actions: list[str]


@attrs.frozen
class State:
    seed: int
    cards: tuple[str, ...]
    actions: tuple[str, ...] = ()


def play_the_card(view: View, luck: poc.Luck) -> Move:
    """Backs a king, sometimes calls with a queen and sometimes bluffs with a jack."""
    sometimes = "queen" if "bet" in view.actions else "jack"
    bets = view.card == "king" or (view.card == sometimes and luck.chance(1 / 3))
    return Move(action="bet" if bets else "pass")


class KuhnPoker(poc.Simulator[State, View, Move]):
    id = "kuhn"
    rules_version = "1"
    description = "One hand of three-card poker."
    state_model, view_model, move_model = State, View, Move
    seats = SEATS
    return_bounds = (-2.0, 2.0)
    worlds = 2000
    policies = {  # noqa: RUF012 - never changed
        "random": poc.Policy(lambda view, luck: {"action": luck.choice(["pass", "bet"])}),
        "heuristic": poc.Policy(play_the_card),
    }

    def reset(self, scenario: Mapping[str, Any], seed: int) -> State:
        return State(seed, tuple(poc.Luck(seed).shuffled(CARDS, "deal")[:2]))

    def to_move(self, state: State) -> tuple[str, ...]:
        still_open = len(state.actions) < 2 or state.actions == ("pass", "bet")
        return (SEATS[len(state.actions) % 2],) if still_open else ()

    def view(self, state: State, seat: str) -> View:
        return View(seat=seat, card=state.cards[SEATS.index(seat)], actions=list(state.actions))

    def legal_moves(self, view: View) -> list[Move]:
        return [Move(action="pass"), Move(action="bet")]

    def step(
        self, state: State, moves: Mapping[str, Move], inputs: Mapping[str, Any]
    ) -> poc.Transition[State]:
        ((seat, move),) = moves.items()
        after = attrs.evolve(state, actions=(*state.actions, move.action))
        events = [poc.Event("action", f"{seat} says {move.action}", seat, seen_by=SEATS)]
        if self.to_move(after):
            return poc.Transition(after, events=events)
        stake = 2.0 if after.actions.count("bet") == 2 else 1.0
        rewards = {s: {"chips": stake if s == _winner(after) else -stake} for s in SEATS}
        return poc.Transition(after, rewards, events)

    def outcome(self, state: State, seat: str) -> poc.Outcome:
        return poc.Outcome("fold" if _folded(state) else "showdown", won=seat == _winner(state))

    def known_metrics(self, scenarios: object) -> list[str]:
        return ["wins"]

    def render(self, view: View) -> poc.Prompt:
        roles = ("agent", "opponent") if view.seat == "first" else ("opponent", "agent")
        dialog = [{"role": roles[i % 2], "text": action.upper()} for i, action in enumerate(view.actions)]
        return poc.Prompt({"your_seat": view.seat, "your_card": view.card}, dialog, RULES)

    def parse(self, view: View, text: str) -> Move:
        said = set(re.findall(r"\b(?:pass|bet)\b", text.lower()))
        if len(said) != 1:
            raise poc.IllegalMove("Say exactly one of PASS and BET.")
        return Move.model_validate({"action": said.pop()})

    def say(self, move: Move) -> str:
        return move.action.upper()


def _folded(state: State) -> bool:
    return state.actions[-2:] == ("bet", "pass")


def _winner(state: State) -> str:
    if _folded(state):
        return SEATS[len(state.actions) % 2]
    return SEATS[state.cards.index(max(state.cards, key=CARDS.index))]


@poc.hookimpl
def poc_simulators() -> list[type[KuhnPoker]]:
    return [KuhnPoker]
