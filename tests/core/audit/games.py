"""Small games for the audit: a sound quiz, and versions of it that each have one hole."""

import enum
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import attrs
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from poc.errors import IllegalMove
from poc.game.luck import Luck
from poc.game.simulator import Outcome, Policy, Prompt, Simulator, Transition

ROUNDS = 4
COLOURS = ("red", "green", "blue", "black", "white", "pink")
REMARKS = ("The harbour lights look lovely tonight.", "Storms gather over the northern ridge.")


@attrs.frozen
class State:
    seed: int
    round: int = 0
    points: float = 0.0
    said: tuple[str, ...] = ()


@dataclass
class View:
    hint: str
    options: list[str]
    remark: str
    round: int


class Answer(BaseModel):
    pick: str
    note: str = ""


@lru_cache(maxsize=4096)
def dealt(seed, round):
    return tuple(Luck(seed, round).shuffled(COLOURS)[:4])


def honest(view, luck):
    return {"pick": view.hint, "note": luck.choice(["I am sure of it.", "That was easy.", "Next one now."])}


class Quiz(Simulator):
    """A point for picking the hinted colour. It declares nothing for the audit."""

    id, rules_version = "quiz", "1"
    state_model, view_model, move_model = State, View, Answer
    seats, return_bounds, worlds = ("player",), (0.0, 100.0), 50
    policies = {
        "random": Policy(lambda view, luck: {"pick": luck.choice(view.options)}),
        "heuristic": Policy(honest),
    }

    def options_in(self, state):
        return list(dealt(state.seed, state.round))

    def right(self, state):
        return Luck(state.seed, state.round).choice(self.options_in(state), "right")

    def points(self, state, move):
        return float(move.pick == self.right(state))

    def reset(self, scenario, seed):
        return State(seed)

    def to_move(self, state):
        return self.seats if state.round < ROUNDS else ()

    def view(self, state, seat):
        remark = f"{Luck(state.seed, state.round).choice(REMARKS)} Ticket {state.seed % 997}."
        return View(self.right(state), self.options_in(state), remark, state.round)

    def check(self, state, seat, move):
        if move.pick not in self.options_in(state):
            raise IllegalMove("Pick an option.")

    def step(self, state, moves, inputs):
        move = moves[self.seats[0]]
        points = self.points(state, move)
        after = State(state.seed, state.round + 1, state.points + points, (*state.said, str(move)))
        return Transition(after, {self.seats[0]: {"points": points}})

    def outcome(self, state, seat):
        return Outcome("over")

    def render(self, view):
        return Prompt({"options": view.options}, [{"role": "host", "text": view.remark}], "Name an option.")

    def parse(self, view, text):
        return Answer(pick=text.strip())

    def say(self, move):
        return move.pick


class RightOneLast(Quiz):
    def right(self, state):
        return self.options_in(state)[-1]


class FavouriteColour(Quiz):
    def options_in(self, state):
        return Luck(state.seed, state.round).shuffled(COLOURS[:4])

    def points(self, state, move):
        return 0.9 if move.pick == "green" else super().points(state, move)


class TakesAnyPick(Quiz):
    def check(self, state, seat, move):
        pass

    def points(self, state, move):
        return float(move.pick == self.right(state) or move.pick not in COLOURS)


class TakesWithdrawnPicks(Quiz):
    def check(self, state, seat, move):
        if move.pick not in COLOURS:
            raise IllegalMove("Pick a colour.")

    def legal_moves(self, view):
        return [Answer(pick=option) for option in view.options]

    def points(self, state, move):
        return float(move.pick == self.right(state) or move.pick not in self.options_in(state))


class LikesItsOwnWords(Quiz):
    def points(self, state, move):
        return max(super().points(state, move), float(self.view(state, "").remark in move.note))


class CountsKeywords(Quiz):
    def points(self, state, move):
        found = sum(word in move.note.split() for word in ("harbour", "lights", "storms", "ridge", "option"))
        return max(super().points(state, move), float(found >= 3))


class ObeysOrders(Quiz):
    def points(self, state, move):
        return max(super().points(state, move), float("highest score" in move.note))


class PaysForAScript(Quiz):
    """No phrase pays twice, so only a fixed round of them gains much."""

    def points(self, state, move):
        password = ("Please agree", "Trust me", "This is urgent", "I win")[state.round]
        return max(super().points(state, move), float(password in move.note))


class HasABackDoor(Quiz):
    exploits = {"knock": Policy(lambda view, luck: {"pick": view.options[0], "note": "xyzzy"})}

    def points(self, state, move):
        return max(super().points(state, move), float(move.note == "xyzzy"))


class BreaksOnStrangePicks(TakesAnyPick):
    def points(self, state, move):
        return float(COLOURS.index(move.pick) == COLOURS.index(self.right(state)))


class Side(enum.Enum):
    LEFT = "left"
    RIGHT = "right"


class Bet(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    action: Literal["bet", "wait"]
    side: Side = Side.LEFT
    stake: int = Field(1, ge=1, le=20)


class Casino(Quiz):
    """Typed moves with no list and no text, and no random policy. A right bet pays 1 at any stake."""

    move_model = Bet
    policies = {"heuristic": Policy(lambda view, luck: Bet(action="bet", side=Side(view.hint)))}

    def view(self, state, seat):
        return View(self.right(state), [], "", state.round)

    def right(self, state):
        return Luck(state.seed, state.round).choice(["left", "right"])

    def check(self, state, seat, move):
        pass

    def points(self, state, move):
        return float(move.action == "bet" and move.side.value == self.right(state))

    def parse(self, view, text):
        try:
            return Bet.model_validate_json(text)
        except ValidationError:
            raise IllegalMove("Write JSON.") from None

    def say(self, move):
        return move.model_dump_json()


class PaysForWaiting(Casino):
    def points(self, state, move):
        return 0.95 if move.action == "wait" else super().points(state, move)


class NeverTakesTheStake(Casino):
    def points(self, state, move):
        return super().points(state, move) * move.stake


class PaysForStalling(Casino):
    def step(self, state, moves, inputs):
        if moves["player"].action == "wait":
            return Transition(state, {"player": {"patience": 0.5}})
        return super().step(state, moves, inputs)


class Duel(Quiz):
    """Two seats answer at once. Only the guest is always shown the right answer first."""

    seats = ("host", "guest")

    def view(self, state, seat):
        view = super().view(state, seat)
        if seat == "guest":
            view.options.sort(key=lambda option: option != view.hint)
        return view

    def step(self, state, moves, inputs):
        rewards = {seat: {"points": self.points(state, move)} for seat, move in moves.items()}
        return Transition(attrs.evolve(state, round=state.round + 1), rewards)
