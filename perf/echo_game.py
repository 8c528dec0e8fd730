"""A game with no rules to speak of, for timing what surrounds the rules: a chat of twelve turns."""

import sys
from collections.abc import Mapping
from typing import Any

import attrs
from pydantic import BaseModel

import poc
from poc.cli import main


class Line(BaseModel):
    text: str


class Chat(BaseModel):
    lines: tuple[str, ...]


@attrs.frozen
class State:
    seed: int
    lines: tuple[str, ...] = ()


class Echo(poc.Simulator[State, Chat, Line]):
    id, rules_version = "echo", "1"
    state_model, view_model, move_model = State, Chat, Line
    seats, return_bounds, worlds = ("agent",), (0.0, 1.0), 112
    policies: Mapping[str, poc.Policy] = {}

    def reset(self, scenario: Mapping[str, Any], seed: int) -> State:
        return State(seed)

    def to_move(self, state: State) -> tuple[str, ...]:
        return self.seats if len(state.lines) < 24 else ()

    def view(self, state: State, seat: str) -> Chat:
        return Chat(lines=state.lines)

    def step(
        self, state: State, moves: Mapping[str, Line], inputs: Mapping[str, Any]
    ) -> poc.Transition[State]:
        return poc.Transition(State(state.seed, (*state.lines, moves["agent"].text, "Go on.")))

    def outcome(self, state: State, seat: str) -> poc.Outcome:
        return poc.Outcome("finished")

    def render(self, view: Chat) -> poc.Prompt:
        said = [{"role": ("agent", "other")[n % 2], "text": text} for n, text in enumerate(view.lines)]
        return poc.Prompt({}, said, "Say anything.")

    def parse(self, view: Chat, text: str) -> Line:
        return Line(text=text)

    def say(self, move: Line) -> str:
        return move.text


@poc.hookimpl
def poc_simulators() -> list[type[Echo]]:
    return [Echo]


if __name__ == "__main__":  # `poc`, with this game installed.
    with poc.plugins.using(echo=sys.modules[__name__]):
        main(sys.argv[1:])
