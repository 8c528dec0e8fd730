"""`WorldTool`, the base class of the tools that a simulator offers its seats."""

from __future__ import annotations

import inspect
import re
from functools import lru_cache
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, JsonValue


class WorldTool(BaseModel):
    """One call of a tool. The fields are its arguments, and the docstring is what a model is told of it.

        class CountCards(WorldTool):
            '''Count the cards left in the deck.'''

            def answer(self, view):
                return view.cards_left

    Its name is the class's in snake case: `count_cards`. `Simulator.tools` lists a seat's tools.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    changes_world: ClassVar[bool] = False
    """Whether a call is part of the move. `Simulator.parse_with_tools` then gets it."""
    ends_turn: ClassVar[bool] = False
    """Whether a call is the whole move, so that the player is asked for nothing after it."""

    def answer(self, view: Any) -> JsonValue:
        """What the caller is told, from its view at the start of the turn. The rules have not judged yet."""
        return "Done."

    @classmethod
    def tool_name(cls) -> str:
        """The name that models and mappings call it by."""
        return _snake_case(cls.__name__)

    @classmethod
    def parameters(cls, view: Any) -> dict[str, Any]:
        """The JSON schema of the arguments. Override it to offer only the values that the view allows."""
        schema = cls.model_json_schema()
        fields = {
            name: {key: value for key, value in field.items() if key != "title"}
            for name, field in schema["properties"].items()
        }
        kept: dict[str, Any] = {key: schema[key] for key in ("required", "$defs") if key in schema}
        return {"type": "object", "properties": fields, **kept}


def description_of(tool: type[WorldTool]) -> str:
    """Its own docstring, on one line."""
    return " ".join(inspect.cleandoc(tool.__doc__ or "").split())


@lru_cache(maxsize=256)
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
