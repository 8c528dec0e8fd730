"""`Toolbox`: the tool calls of one seat's turn, and the move that they make with its words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from poc import providers
from poc.agents.replies import tool_calls_of
from poc.agents.tools.mapping import BadToolCall, ToolMap, Tools
from poc.errors import BadInput, describe_invalid
from poc.files.json_values import strict_json
from poc.game.simulator import AnySimulator, Prompt
from poc.game.tools import WorldTool, description_of

MAPPING = "world_tools"
"""The attribute in which an engine or a function maps its own tools."""
_NO_RESULT = "The call was recorded. It has no result here."
_TOO_LATE = "The move had already been made."
_UNDONE = "The move was rejected."


class ToolUser:
    """Base class of an engine that may have its calls answered while it takes its turn."""

    needs_world_tools = False
    """Whether it cannot play a seat that has no tools."""

    async def produce_with(self, prompt: Prompt, toolbox: Toolbox) -> Any:
        """Like `produce`. The calls that it runs through the toolbox must be left out of its telemetry."""
        raise NotImplementedError


def tools_of(simulator: AnySimulator, seat: str) -> Tools:
    return {tool.tool_name(): tool for tool in simulator.tools(seat)}


def offered(tools: Tools, view: Any) -> list[providers.Tool]:
    """The tools as a model is shown them."""
    return [providers.Tool(name, description_of(tool), tool.parameters(view)) for name, tool in tools.items()]


def mapping_of(engine: object, simulator: AnySimulator, seat: str) -> ToolMap | None:
    """The engine's mapping, if it has one. Raises `BadInput` if its tools do not suit the seat."""
    mapping = ToolMap.of(getattr(engine, MAPPING, None))
    if mapping or (isinstance(engine, ToolUser) and engine.needs_world_tools):
        if not (tools := tools_of(simulator, seat)):
            raise BadInput(
                f"The seat {seat!r} of {simulator.id} has no tools. Leave out the agent's `tools`."
            )
        if mapping:
            mapping.check(tools)
    return mapping


class Toolbox:
    """Collects a turn's calls, over both tries. With a `mapping`, they are calls of the agent's own tools.

    Each of `calls` has a `name`, `arguments` and any `result`. `counts_as` lists the world's calls that it
    stands for, and is absent if it is not mapped. `problem` says why a call was not played.
    """

    def __init__(self, simulator: AnySimulator, seat: str, view: Any, mapping: ToolMap | None = None) -> None:
        self.tools = tools_of(simulator, seat)
        self.view = view
        self.mapping = mapping
        self.calls: list[dict[str, Any]] = []
        self._changes: list[tuple[WorldTool, dict[str, Any]]] = []

    @property
    def actions(self) -> list[WorldTool]:
        """The calls that change the world, in order."""
        return [action for action, _ in self._changes]

    @property
    def has_moved(self) -> bool:
        return any(action.ends_turn for action, _ in self._changes)

    def run(self, name: str, arguments: Any) -> Any:
        """Make a call for the player, and return what to tell it."""
        call = {"name": name, "arguments": arguments}
        try:
            played = self._play(call)
        except ValidationError as error:
            played, call["problem"] = [], f"Bad arguments: {describe_invalid(error)}."
        answers = [strict_json(tool.answer(self.view)) for tool in played]
        if "problem" in call:
            call["result"] = {"error": call["problem"]}
        else:
            call["result"] = answers[0] if len(answers) == 1 else answers or _NO_RESULT
        return call["result"]

    def report(self, given: object) -> None:
        """Take the calls that the agent says it made itself. Without a mapping they are kept as they are."""
        if self.mapping is None:
            self.calls += given if isinstance(given, list) else []
            return
        for call in tool_calls_of(given):
            self._play(call)

    def undo(self) -> None:
        """Take back a rejected move. What an agent's own tools did was done all the same, and stays."""
        kept = []
        for action, call in self._changes:
            if self.mapping and not action.ends_turn:
                kept.append((action, call))
            else:
                call |= {"counts_as": [], "problem": _UNDONE}
        self._changes = kept

    def _play(self, call: dict[str, Any]) -> Sequence[WorldTool]:
        self.calls.append(call)
        if self.has_moved:
            call["problem"] = _TOO_LATE
            return []
        if (played := self._read(call)) is None:
            return []
        call["counts_as"] = [_recorded(tool) for tool in played]
        self._changes += [(tool, call) for tool in played if tool.changes_world or tool.ends_turn]
        return played

    def _read(self, call: dict[str, Any]) -> Sequence[WorldTool] | None:
        if self.mapping is None:
            return [self.tools[call["name"]].model_validate(call["arguments"])]
        try:
            return self.mapping.read_call(call, self.tools)
        except BadToolCall as error:
            call["problem"] = str(error)
            raise


def _recorded(tool: WorldTool) -> Mapping[str, Any]:
    return {"name": tool.tool_name(), "arguments": tool.model_dump(mode="json", exclude_unset=True)}
