"""Validates the arguments of `chat`, and rewrites a request for a retry or a limited server."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from poc.errors import BadInput
from poc.providers.protocol import ChatRequest, Message, Schema, Tool
from poc.providers.schemas import check_schema

SYSTEM_ROLES = ("system", "developer")
_ROLES = (*SYSTEM_ROLES, "user", "assistant", "tool")
_MAX_QUOTED_CHARACTERS = 2000


def checked_messages(messages: str | Iterable[Mapping[str, Any]]) -> list[Message]:
    """Validate and copy the messages, so that the caller's later changes do not alter the record."""
    if isinstance(messages, str):
        return [{"role": "user", "content": messages}]
    copied = []
    for n, message in enumerate(messages):
        if not isinstance(message, Mapping) or message.get("role") not in _ROLES:
            raise BadInput(f"messages[{n}] must be a dict whose role is one of {', '.join(_ROLES)}.")
        if not isinstance(message.get("content"), str) and not message.get("tool_calls"):
            raise BadInput(f"The content of messages[{n}] must be text.")
        if message["role"] == "tool" and "tool_call_id" not in message:
            raise BadInput(f"messages[{n}] is a tool's result, so it needs the tool_call_id it answers.")
        try:
            for call in message.get("tool_calls") or ():
                _ = call["id"], call["function"]["name"], arguments_of(call)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise BadInput(
                f"Each tool call in messages[{n}] needs an id, and a function with a name and JSON "
                "arguments. `reply.message` has that shape."
            ) from None
        copied.append(dict(message))
    if not copied:
        raise BadInput("There are no messages to send.")
    return copied


def arguments_of(call: Mapping[str, Any]) -> Any:
    """The arguments of a tool call in a message, where they are usually JSON text."""
    given = call["function"].get("arguments") or {}
    return json.loads(given) if isinstance(given, str) else given


def checked_tools(tools: Iterable[Tool | Mapping[str, Any]]) -> tuple[Tool, ...]:
    return tuple(_tool(tool) for tool in tools)


def _tool(given: Tool | Mapping[str, Any]) -> Tool:
    if isinstance(given, Mapping):
        fields = given.get("function", given)
        parameters = fields.get("parameters") or fields.get("input_schema") or Tool("").parameters
        given = Tool(fields.get("name", ""), fields.get("description", ""), parameters)
    if not isinstance(given, Tool) or not given.name:
        raise BadInput("A tool is a Tool, or a dict with a name, a description and parameters.")
    check_schema(given.parameters, f"The parameter list of tool {given.name!r}")
    return given


def check_settings(schema: Schema | None, max_tokens: object, temperature: object) -> None:
    if schema is not None:
        check_schema(schema, "The schema")
    if not isinstance(max_tokens, int) or max_tokens < 1:
        raise BadInput(f"max_tokens must be a whole number above 0, not {max_tokens!r}.")
    if temperature is not None and not (isinstance(temperature, int | float) and 0 <= temperature < math.inf):
        raise BadInput(f"temperature must be a number from 0 up, not {temperature!r}.")


def with_schema_in_prompt(request: ChatRequest) -> ChatRequest:
    """Move the schema into the system message, for a server that cannot enforce it."""
    return attrs.evolve(with_instruction(request, _ask_for_json(request.schema)), schema=None)


def with_instruction(request: ChatRequest, text: str) -> ChatRequest:
    first, *rest = request.messages
    # Many chat templates allow only one system message, at the start.
    if first["role"] in SYSTEM_ROLES:
        messages = [first | {"content": f"{first['content']}\n\n{text}"}, *rest]
    else:
        messages = [{"role": "system", "content": text}, first, *rest]
    return attrs.evolve(request, messages=messages)


def without_system_role(request: ChatRequest) -> ChatRequest:
    """Give system messages to the user, joined to their neighbours so that the roles still alternate."""
    messages: list[Message] = []
    for message in request.messages:
        if message["role"] in SYSTEM_ROLES:
            message = message | {"role": "user"}
        if messages and messages[-1]["role"] == message["role"] == "user":
            message = message | {"content": f"{messages.pop()['content']}\n\n{message['content']}"}
        messages.append(message)
    return attrs.evolve(request, messages=messages)


def with_correction(request: ChatRequest, wrote: str, problem: str) -> ChatRequest:
    """Append the invalid reply, its problem and the schema, which some servers silently ignore."""
    ask = "Try again." if request.schema is None else _ask_for_json(request.schema)
    exchange = [
        {"role": "assistant", "content": wrote[:_MAX_QUOTED_CHARACTERS]},
        {"role": "user", "content": f"{problem} {ask}"},
    ]
    return attrs.evolve(request, messages=request.messages + exchange)


def _ask_for_json(schema: Schema | None) -> str:
    return f"Answer with only a JSON value that fits this JSON schema: {json.dumps(schema)}"


def characters(request: ChatRequest) -> int:
    written = sum(len(message.get("content") or "") for message in request.messages)
    return written + sum(len(json.dumps(tool.parameters)) + len(tool.description) for tool in request.tools)
