"""Turns other tools' messages into OpenAI's chat form, with `content` as text or None."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic.alias_generators import to_snake

from poc.errors import BadInput
from poc.files.spelling import near_misses
from poc.store.ingest.source import shown

Message = dict[str, Any]

_ROLES = {role: role for role in ("system", "user", "assistant", "tool")} | {
    "developer": "system",
    "function": "tool",
    "human": "user",
    "customer": "user",
    "agent": "assistant",
    "ai": "assistant",
}
_UNSAID = ("reasoning", "thinking", "redacted_thinking", "tool_use", "tool_result")
"""The kinds of content that the other side of a conversation never sees."""
_CALL_KEYS = frozenset({"tool_calls", "function_call"})
_snake_case = lru_cache(to_snake)


def chat_messages(given: object) -> list[Message]:
    if not isinstance(given, list):
        raise BadInput(f"the messages must be a list, not {shown(given)}.")
    messages: list[Message] = []
    for number, message in enumerate(given, 1):
        try:
            messages += _converted(message)
        except BadInput as error:
            raise BadInput(f"message {number} {error}") from None
    return messages


def _converted(given: object) -> Iterator[Message]:
    if not isinstance(given, dict):
        raise BadInput(f"must be an object with a role and content, not {shown(given)}.")
    message = {_snake_case(key): value for key, value in given.items()}
    for key, meant in near_misses(message, _CALL_KEYS):
        if message[key] and isinstance(message[key], list | dict):
            raise BadInput(f"has the key {key!r}, whose calls would be lost. Did you mean {meant!r}?")
    # The Responses API lists calls, their results and reasoning between the messages.
    kind = None if "role" in message else message.get("type")
    if kind == "function_call":
        yield {"role": "assistant", "content": None, "tool_calls": [_call(message)]}
    elif kind == "function_call_output":
        yield _result(message.get("call_id"), message.get("output"))
    elif kind != "reasoning":
        yield from _spoken(message)


def _spoken(message: Message) -> Iterator[Message]:
    if not (role := _ROLES.get(str(message.get("role")).strip().lower())):
        has = f"the role {shown(message['role'])}" if "role" in message else "no role"
        raise BadInput(f"has {has}. Use system, user, assistant or tool.")
    if not message.keys() & {"content", "tool_calls", "function_call", "refusal"}:
        raise BadInput(f"has no content or tool_calls. It has: {', '.join(message)}.")
    content = message.get("content")
    if role == "tool":
        if not content and isinstance(error := message.get("error"), dict):
            content = f"Error: {error.get('message')}"
        name = message.get("name") or message.get("function")
        yield _result(message.get("tool_call_id") or message.get("id"), content, name)
        return
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    for part in parts:
        if part.get("type") == "tool_result":
            yield _result(part.get("tool_use_id"), part.get("content"))
    if not isinstance(listed := message.get("tool_calls") or [], list):
        raise BadInput(f"has tool_calls that are not a list: {shown(listed)}.")
    calls = [*listed, *filter(None, [message.get("function_call")])]
    calls += [part for part in parts if part.get("type") == "tool_use"]
    # An empty list has no parts. Only from a tool is it data, such as a search that found nothing.
    text = _text(message.get("refusal") if content in (None, []) else content)
    if calls:
        yield {"role": role, "content": text or None, "tool_calls": [*map(_call, calls)]}
    elif text or not any(part.get("type") == "tool_result" for part in parts):
        yield {"role": role, "content": text}


def _result(call_id: object, content: object, name: object = None) -> Message:
    named = {"name": name} if name and isinstance(name, str) else {}
    return {"role": "tool", "tool_call_id": str(call_id or ""), **named, "content": _text(content)}


def _call(call: object) -> Message:
    fields = {_snake_case(key): value for key, value in call.items()} if isinstance(call, dict) else {}
    function = fields["function"] if isinstance(fields.get("function"), dict) else fields
    name = function.get("name") or function.get("function") or function.get("tool_name")
    if not name or not isinstance(name, str):
        raise BadInput(f"has a tool call without a name: {shown(call)}.")
    arguments: object = next(
        (function[key] for key in ("arguments", "args", "input") if function.get(key)), {}
    )
    return {
        "id": str(fields.get("call_id") or fields.get("tool_call_id") or fields.get("id") or ""),
        "type": "function",
        "function": {"name": name, "arguments": _as_text(arguments)},
    }


def _text(content: object) -> str:
    """The text of a message. A part that is not text, such as a picture, is shown as `[its kind]`."""
    parts: list[Any] = content if isinstance(content, list) else [content]
    if content is None or not parts or not all(map(_is_part, parts)):
        return "" if content is None else _as_text(content)
    return "\n".join(filter(None, map(_part_text, parts)))


def _is_part(part: object) -> bool:
    """Whether it is a part of a message. A tool may also return plain data that has a `type`."""
    if not isinstance(part, dict):
        return isinstance(part, str)
    kind = str(part.get("type"))
    return kind in _UNSAID or (kind != "None" and bool(part.keys() & {"text", kind, "source", "image_url"}))


def _part_text(part: str | Message) -> str:
    if isinstance(part, str):
        return part
    if part["type"] in _UNSAID:
        return ""
    return _as_text(part.get("text", part.get("refusal", f"[{part['type']}]")) or "")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
