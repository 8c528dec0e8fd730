"""Reads a move given as a model, a dict or text, and checks that the rules allow it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from poc.errors import IllegalMove, describe_invalid
from poc.files.json_values import clean_text
from poc.game.simulator import AnySimulator
from poc.game.tools import WorldTool

MAX_MOVE_CHARS = 20_000


def read_move(
    simulator: AnySimulator,
    state: Any,
    seat: str,
    given: object,
    view: Any = None,
    actions: Sequence[WorldTool] = (),
) -> BaseModel:
    """Parse and check a move, or raise `IllegalMove`. Pass `view` if the seat's view is already built.

    `actions` are the tool calls that change the world, to go with a move given as text.
    """
    model = simulator.move_model
    move: BaseModel
    try:
        if isinstance(given, model):
            move = given if model.model_config.get("frozen") else given.model_copy(deep=True)
        elif isinstance(given, str):
            view = simulator.view(state, seat) if view is None else view
            text = "" if actions and not given.strip() else _checked(given)
            move = simulator.parse_with_tools(view, text, actions) if actions else simulator.parse(view, text)
        elif isinstance(given, Mapping):
            move = model.model_validate(given)
        else:
            raise IllegalMove(f"A move is text, a dict or a {model.__name__}, not {type(given).__name__}.")
    except ValidationError as error:
        raise IllegalMove(f"That is not a valid move: {describe_invalid(error)}.") from None
    simulator.check(state, seat, move)
    return move


def _checked(text: str) -> str:
    if len(text) > MAX_MOVE_CHARS:
        raise IllegalMove(f"The reply has {len(text):,} characters. Keep it under {MAX_MOVE_CHARS:,}.")
    if not text.strip():
        raise IllegalMove("The reply was empty. Write your move.")
    return clean_text(text)
