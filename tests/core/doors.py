"""A world of one move, with a tool that looks and a tool that moves."""

from typing import ClassVar, Literal

import attrs
from pydantic import BaseModel

import poc


class Door(BaseModel):
    door: Literal["red", "blue"]


class Hall(BaseModel):
    hint: str


@attrs.frozen
class State:
    seed: int
    opened: str = ""


class Listen(poc.WorldTool):
    """Listen at the doors."""

    def answer(self, view):
        return view.hint


class OpenDoor(poc.WorldTool):
    """Open a door."""

    changes_world: ClassVar[bool] = True
    ends_turn: ClassVar[bool] = True
    door: Literal["red", "blue"]


class Doors(poc.Simulator):
    id, rules_version, seats, return_bounds = "doors", "1", ("guest",), (0.0, 1.0)
    state_model, view_model, move_model = State, Hall, Door
    policies: ClassVar = {"random": poc.Policy(lambda view, luck: {"door": "red"})}

    def reset(self, scenario, seed):
        return State(seed)

    def to_move(self, state):
        return () if state.opened else self.seats

    def view(self, state, seat):
        return Hall(hint="Music comes from behind the red door.")

    def step(self, state, moves, inputs):
        door = moves["guest"].door
        return poc.Transition(State(state.seed, door), {"guest": {"party": float(door == "red")}})

    def outcome(self, state, seat):
        return poc.Outcome("opened", state.opened == "red")

    def render(self, view):
        # Without an example, a very small model talks until its tokens run out.
        example = '<tool_call>{"name": "open_door", "arguments": {"door": "blue"}}</tool_call>'
        lines = ("host", "Open the blue door."), ("agent", example), ("host", "Open the red door.")
        return poc.Prompt({}, [{"role": role, "text": text} for role, text in lines], "Use open_door.")

    def parse(self, view, text):
        raise poc.IllegalMove("Call open_door.")

    def say(self, move):
        return move.door

    def tools(self, seat):
        return Listen, OpenDoor

    def parse_with_tools(self, view, text, actions):
        return Door(door=actions[0].door)


DOORS = f"{__file__}:Doors"
