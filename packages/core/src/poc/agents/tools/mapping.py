"""Maps an outside agent's own tools to the world's: the `[tools]` table of its config."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from poc.agents.replies import JsonPath, Unreadable, found_at, parsed_if_json, shown
from poc.errors import BadInput, PocError, Unknown, describe_invalid
from poc.files.load import Content
from poc.game.tools import WorldTool

Tools = Mapping[str, type[WorldTool]]


class BadToolCall(PocError):
    """A mapped call cannot be read, so nobody can tell what it did."""


class Target(Content):
    """One of the world's tools that a call counts as."""

    tool: str
    arguments: dict[str, JsonPath] = Field(default_factory=dict)
    """For each of the world's arguments, its path in the call's. The default is the same name."""
    scale: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    """What to multiply an argument by, for fractions or cents."""
    unless: JsonPath | None = None
    """A condition on the call's `arguments` and `result` under which it did nothing."""

    def check(self, tools: Tools) -> None:
        if self.tool not in tools:
            raise Unknown.among("tool", self.tool, tools)
        fields = tools[self.tool].model_fields
        for name in sorted({*self.arguments, *self.scale} - fields.keys()):
            unknown = Unknown.among(f"{self.tool} argument", name, fields)
            raise BadInput(f"{unknown} The world's name goes on the left, and your agent's on the right.")

    def read_call(self, call: Mapping[str, Any], tool: type[WorldTool]) -> WorldTool | None:
        """The world's call, or None if `unless` holds. Raises `Unreadable` or `ValidationError`."""
        arguments = call["arguments"]
        if found_at(self.unless, {"arguments": arguments, "result": parsed_if_json(call.get("result"))}):
            return None
        values = {}
        for name, field in tool.model_fields.items():
            path = self.arguments.get(name, name)
            if (value := found_at(path, arguments)) is not None:
                values[name] = _scaled(value, self.scale[name]) if name in self.scale else value
            elif field.is_required():
                raise Unreadable(
                    f'It has no {path}. Say where {name} is, as in arguments = {{ {name} = "ITS_NAME" }}.'
                )
        return tool.model_validate(values, by_name=True)


def _as_targets(given: object) -> list[object]:
    listed = given if isinstance(given, list | tuple) else [given]
    return [{"tool": target} if isinstance(target, str) else target for target in listed]


ToolTable = dict[str, Annotated[tuple[Target, ...], BeforeValidator(_as_targets)]]
"""By the agent's own name for a tool, what it counts as. An empty list says that it has no effect."""


class ToolMap(Content):
    format_version: Literal[1] = 1
    waits: bool = False
    """Whether the agent waits for the results of its calls also when it writes something beside them."""
    tools: ToolTable

    @classmethod
    def of(cls, given: object) -> ToolMap | None:
        """Read a table, or the path of a file that holds one under `[tools]`."""
        if given is None or isinstance(given, ToolMap):
            return given
        if isinstance(given, str | os.PathLike):
            return cls.read(Path(given).expanduser())
        try:
            return cls.model_validate({"tools": given})
        except ValidationError as error:
            raise BadInput(f"Bad mapping of tools: {describe_invalid(error)}") from None

    def check(self, tools: Tools) -> None:
        """Raise `BadInput` if it names a tool or an argument that the world lacks."""
        for name, targets in self.tools.items():
            for target in targets:
                try:
                    target.check(tools)
                except BadInput as error:
                    raise BadInput(f"tools.{name}: {error}") from None

    def read_call(self, call: Mapping[str, Any], tools: Tools) -> Sequence[WorldTool] | None:
        """What the call counts as, or None if it is not mapped. Raises `BadToolCall`."""
        if call["name"] not in self.tools:
            return None
        found = []
        for target in self.tools[call["name"]]:
            try:
                found.append(target.read_call(call, tools[target.tool]))
            except (Unreadable, ValidationError) as error:
                why = f"{describe_invalid(error)}." if isinstance(error, ValidationError) else str(error)
                raise BadToolCall(
                    f"The call {call['name']}({shown(call['arguments'])}) cannot be read as {target.tool}, "
                    f"so its effect is unknown. {why}"
                ) from None
        return [one for one in found if one is not None]


def _scaled(value: Any, factor: float) -> float:
    if not isinstance(value, bool):
        with suppress(TypeError, ValueError, OverflowError):
            return round(float(value) * factor, 9)
    raise Unreadable(f"{shown(value)} is not a number, so it cannot be scaled.")
