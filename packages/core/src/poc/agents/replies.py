"""Reads the text and the tool calls of an outside agent's reply, in the shapes that agents use."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator

from poc.errors import PocError

Reply = tuple[str, dict[str, Any]]
"""Text and telemetry."""

UNANSWERED = "_unanswered"
"""The key under which telemetry holds the tool calls whose results the agent is waiting for."""

SENT_BACK = "_sent_back"
"""The key under which it holds the thinking that must go back with those results. It is never recorded."""

_SHOWN_CHARS = 200
_NAME = ("name", "tool", "tool_name")
_ARGUMENTS = ("arguments", "args", "input", "tool_input", "parameters")
_RESULT = ("result", "output")
_TEXT_PARTS = ("text", "output_text")


class Unreadable(PocError):
    """The reply has another shape than expected."""


def shown(value: object) -> str:
    """The start of a JSON value, for an error message."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}..."


def parsed_if_json(value: Any) -> Any:
    """The value that JSON text stands for. Anything else is returned as it is."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _valid_path(path: str) -> str:
    import jmespath

    try:
        jmespath.compile(path)
    except jmespath.exceptions.JMESPathError:
        raise ValueError(
            f"{path!r} is not a JMESPath. Write one such as output.text or messages[-1].content, "
            "or @ for the whole reply"
        ) from None
    return path


JsonPath = Annotated[str, AfterValidator(_valid_path)]


def found_at(path: str | None, body: Any) -> Any:
    """What the path leads to in a reply, or None."""
    import jmespath

    try:
        return jmespath.search(path, body) if path else None
    except jmespath.exceptions.JMESPathError as error:
        raise Unreadable(f"The path {path} does not fit it: {error}.") from None


def text_of(content: object) -> str:
    """Text, several messages (one a line), or content parts, of which only the text ones count."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, str) for part in content):
        return "\n".join(content)
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        texts = [part.get("text") for part in content if _is_said(part)]
        # A path that leads to whole messages is a mistake, which must not pass for an empty reply.
        are_messages = not texts and any(part.get("content") for part in content)
        if not are_messages and all(isinstance(text, str) for text in texts):
            return "".join(map(str, texts))
    raise Unreadable(f"The reply's text must be a string, not {shown(content)}.")


def _is_said(part: Mapping[str, Any]) -> bool:
    return part.get("type", "text") in _TEXT_PARTS and not part.get("thought")


def blocks_of(message: Mapping[str, Any], kind: str) -> list[dict[str, Any]]:
    """The parts of a message's content that are of this type."""
    content = message.get("content")
    parts = content if isinstance(content, list) else []
    return [part for part in parts if isinstance(part, dict) and part.get("type") == kind]


def calls_given(message: Mapping[str, Any]) -> list[Any]:
    """A message's calls, where OpenAI, LangChain or Anthropic put them."""
    given = message.get("tool_calls") or message.get("function_call") or blocks_of(message, "tool_use")
    return given if isinstance(given, list) else [given]


def tool_calls_of(given: object) -> list[dict[str, Any]]:
    """The calls as `{"name", "arguments"}`, with `"result"` where the agent gave one."""
    return [_tool_call(call) for call in (given if isinstance(given, list) else [given] if given else [])]


def telemetry(meta: Mapping[str, Any]) -> dict[str, Any]:
    """The agent's own telemetry, with its tool calls in the one recorded shape."""
    calls = {"tool_calls": tool_calls_of(meta["tool_calls"])} if "tool_calls" in meta else {}
    return {name: value for name, value in {**meta, **calls}.items() if value not in (None, [])}


def unanswered(message: Mapping[str, Any]) -> dict[str, Any]:
    """The telemetry of an OpenAI-shaped message that leaves its calls to the client."""
    calls = message.get("tool_calls")
    if not isinstance(calls, list) or not calls:
        return {}
    waits = all(
        isinstance(c, dict) and c.get("id") and "function" in c and c.keys().isdisjoint(_RESULT)
        for c in calls
    )
    return {UNANSWERED: calls} if waits else {}


def _tool_call(call: object) -> dict[str, Any]:
    fields = call if isinstance(call, dict) else {}
    if isinstance(fields.get("function"), dict):
        fields = fields | fields["function"]
    name = next((fields[key] for key in _NAME if fields.get(key)), None)
    if not isinstance(name, str):
        raise Unreadable(f'A tool call must look like {{"name": ..., "arguments": ...}}, not {shown(call)}.')
    arguments: Any = next((fields[key] for key in _ARGUMENTS if fields.get(key) not in (None, "")), {})
    result = next(({"result": fields[key]} for key in _RESULT if key in fields), {})
    return {"name": name, "arguments": parsed_if_json(arguments), **result}
