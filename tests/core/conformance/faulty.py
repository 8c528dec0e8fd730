"""A small sound simulator, and copies of it with one fault each."""

import math
import random
from collections import deque
from typing import Any

import attrs
from pydantic import BaseModel

import poc

WORDS = ("ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew")


class Move(BaseModel, frozen=True):
    number: int
    loud: bool = False


@attrs.frozen
class View:
    guesses: list[int]


@attrs.frozen
class State:
    seed: int
    guesses: list[int]
    extra: Any = None


def guess(view, luck):
    return Move(number=luck.choice([1, 2, 3]), loud=luck.chance(0.5, "loud"))


class Sound(poc.Simulator):
    """Three guesses at a die with three sides."""

    id = "guess"
    rules_version = "1"
    state_model, view_model, move_model = State, View, Move
    seats = ("player",)
    return_bounds = (0.0, 3.0)
    policies = {"random": poc.Policy(guess), "heuristic": poc.Policy(guess)}

    def reset(self, scenario, seed):
        return State(seed, [])

    def to_move(self, state):
        return self.seats if len(state.guesses) < 3 else ()

    def view(self, state, seat):
        return View(list(state.guesses))

    def check(self, state, seat, move):
        if not 1 <= move.number <= 3:
            raise poc.IllegalMove("Guess 1, 2 or 3.")

    def roll(self, state):
        return poc.Luck(state.seed, len(state.guesses)).choice([1, 2, 3])

    def rewards(self, hit):
        return {"player": {"hit": float(hit)}}

    def after(self, state, number):
        return attrs.evolve(state, guesses=[*state.guesses, number])

    def step(self, state, moves, inputs):
        number = moves["player"].number
        return poc.Transition(self.after(state, number), self.rewards(number == self.roll(state)))

    def outcome(self, state, seat):
        return poc.Outcome("over")

    def render(self, view):
        return poc.Prompt({"guesses": list(view.guesses)}, [], "Guess 1, 2 or 3.")

    def parse(self, view, text):
        if text.rstrip("!") not in ("1", "2", "3"):
            raise poc.IllegalMove("Write one digit.")
        return Move(number=int(text[0]), loud=text.endswith("!"))

    def say(self, move):
        return f"{move.number}{'!' * move.loud}"


def variant(**changes):
    return type("Faulty", (Sound,), changes)


class SetOrder(Sound):
    def roll(self, state):
        return WORDS.index(list(set(WORDS))[len(state.guesses)]) % 3 + 1


class HashedPrompt(Sound):
    def render(self, view):
        return poc.Prompt({"table": hash("table") % 10_000}, [], "Guess.")


class KeepsTheEpisode(Sound):
    def reset(self, scenario, seed):
        self.seed = seed
        return State(seed, [])

    def roll(self, state):
        return poc.Luck(self.seed, len(state.guesses)).choice([1, 2, 3])


class CountsItsSteps(Sound):
    """The count reaches the state, but never a view, a reward or the record."""

    steps = 0

    def after(self, state, number):
        self.steps += 1
        return attrs.evolve(super().after(state, number), extra=self.steps)


class HidesPartOfTheMove(Sound):
    class Secretive(BaseModel, frozen=True):
        number: int
        loud: bool = False

        def model_post_init(self, context):
            object.__setattr__(self, "__dict__", {**self.__dict__, "number": self.number % 3 + 1})

    move_model = Secretive
    policies = dict.fromkeys(("random", "heuristic"), poc.Policy(lambda view, luck: {"number": 1}))


def append_in_place(self, state, number):
    state.guesses.append(number)
    return state


def divide_by_zero(self, state):
    return 1 // 0


def without_seed(self, state, seed):
    return attrs.evolve(state, no_such_field=seed)


SHARED_FACTS = {"sides": 3}

# The simulator, the check that must fail, and words that its message must have.
SIMULATORS = {
    "counts its steps": (CountsItsSteps, "fork-independence", "on self"),
    "one seat as text": (variant(to_move=lambda self, state: "player"), "termination", "such as ("),
    "numeric version": (variant(rules_version=1), "declaration", "Put it in quotes"),
    "seats as text": (variant(seats="player"), "declaration", "such as ("),
    "endless bounds": (variant(return_bounds=(0, math.inf)), "declaration", "both finite"),
    "no heuristic": (variant(policies={"random": poc.Policy(guess)}), "declaration", "lacks heuristic"),
    "missing method": (variant(say=poc.Simulator.say), "declaration", "say"),
    "twin scenarios": (variant(scenarios=lambda self: [{"scenario_id": "a"}] * 2), "scenarios", "duplicate"),
    "never ends": (variant(after=lambda self, state, number: state), "termination", "turn limit"),
    "crashes": (variant(roll=divide_by_zero), "termination", "in divide_by_zero"),
    "pays a stranger": (variant(rewards=lambda self, hit: {"x": {"a": 1}}), "termination", "declared seats"),
    "pays bare numbers": (variant(rewards=lambda self, hit: {"player": 1}), "termination", "{term: value}"),
    "pays NaN": (variant(rewards=lambda self, hit: {"player": {"a": math.nan}}), "finite-rewards", "is nan"),
    "pays too much": (variant(return_bounds=(0, 1)), "finite-rewards", "sum over an episode"),
    "changes its input": (variant(after=append_in_place), "step-leaves-input-alone", "state.guesses[0]"),
    "changes a deque": (
        variant(after=append_in_place, reset=lambda self, scenario, seed: State(seed, deque())),
        "step-leaves-input-alone",
        "state.guesses[0]",
    ),
    "global random": (variant(roll=lambda self, state: random.randint(1, 3)), "same-seed", "poc.Luck"),
    "set order": (SetOrder, "same-seed-across-processes", "order of a set"),
    "hash in a prompt": (HashedPrompt, "same-seed-across-processes", "opp_meta.table"),
    "vague field": (
        variant(reset=lambda self, scenario, seed: State(seed, [], (1, 2))),
        "state-round-trip",
        "state.extra: (1, 2), then [1, 2]",
    ),
    "object in the state": (
        variant(reset=lambda self, scenario, seed: State(seed, [], random.Random)),
        "state-round-trip",
        "does not survive JSON",
    ),
    "move changes in JSON": (HidesPartOfTheMove, "record-round-trip", "different rewards"),
    "episode kept on self": (KeepsTheEpisode, "fork-independence", "on self"),
    "cannot be reseeded": (variant(reseed=without_seed), "fork-independence", "seed field"),
    "view of the state": (
        variant(view=lambda self, state, seat: View(state.guesses)),
        "views-are-copies",
        "view.guesses",
    ),
    "one prompt for all": (
        variant(render=lambda self, view: poc.Prompt(SHARED_FACTS, [], "")),
        "views-are-copies",
        "prompt.opp_meta",
    ),
    "chat messages": (
        variant(render=lambda self, view: poc.Prompt({}, [{"role": "user", "content": "Hi"}], "")),
        "prompts",
        "'text'",
    ),
    "says too little": (variant(say=lambda self, move: str(move.number)), "text-round-trip", "move.loud"),
    "says it otherwise": (variant(say=lambda self, move: "one"), "text-round-trip", "Write one digit"),
    "trusts the text": (
        variant(parse=lambda self, view, text: Move(number=int(text[0]), loud="!" in text)),
        "nonsense-is-refused",
        "Raise poc.IllegalMove",
    ),
    "illegal policy": (
        variant(policies=Sound.policies | {"bold": poc.Policy(lambda view, luck: {"number": 9})}),
        "policies",
        "'bold'",
    ),
    "peeking shortcut": (
        variant(policies=Sound.policies | {"sly": poc.Policy(guess, shortcut=lambda *_: Move(number=1))}),
        "policies",
        "shortcut of 'sly' differs",
    ),
    "lists an illegal move": (
        variant(legal_moves=lambda self, view: [Move(number=4)]),
        "legal-moves",
        "Guess 1, 2 or 3",
    ),
    "short menu": (
        variant(legal_moves=lambda self, view: [Move(number=2)], all_moves=lambda self, s: [Move(number=1)]),
        "legal-moves",
        "all_moves() lacks",
    ),
    "growing features": (variant(features=lambda self, view: view.guesses), "features", "Pad"),
    "endless feature": (variant(features=lambda self, view: [math.inf]), "features", "feature 0 is inf"),
}
