"""Validates a model's output: refuses what is no answer, extracts JSON and checks tool calls."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import attrs

from poc.files import clean_text
from poc.providers.errors import ProviderError
from poc.providers.protocol import ChatRequest, Completion, Reply, Schema, Tool, ToolCall
from poc.providers.schemas import validation_error
from poc.providers.thinking import without_thinking, without_thinking_inside

_MAX_CANDIDATES = 100

_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL | re.IGNORECASE)
_OPENING = re.compile(r"[{\[]")
_MEANT_AS_JSON = re.compile(r'[\s\[]*\{\s*["\']')
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]', re.DOTALL)

# Not strict, because models put real line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)


class _InvalidReply(Exception):
    """The reply is not what was asked for. The message is sent to the model so that it can correct it."""


def read_reply(completion: Completion, request: ChatRequest, *, allow_truncated: bool = False) -> Reply:
    """Turn a completion into a `Reply`. Raises `ProviderError` if it is not what `request` asked for."""
    written = clean_text(completion.text or "")
    text = without_thinking(written)
    if completion.finish == "aborted":
        raise ProviderError("aborted", "The server stopped before the model had finished.")
    if completion.finish == "invalid":
        raise ProviderError("malformed", "The server says that the reply is invalid and must be discarded.")
    if completion.finish == "refusal":
        raise ProviderError("refusal", f"The model or its filter refused. {text}", text=text)
    if completion.finish == "context_length":
        raise ProviderError("context_length", "The reply ran past the model's context window.", text=text)
    cut = completion.finish == "truncated"
    if not (text or completion.tool_calls or cut) and (written.strip() or completion.thinking):
        raise ProviderError("malformed", "The reply holds only thinking, and no answer.")
    try:
        calls = _with_ids([_checked_call(call, request.tools) for call in completion.tool_calls], request)
        data = None if calls or request.schema is None else find_json(text, request.schema)
    except _InvalidReply as problem:
        if cut:
            raise _truncated(request, text) from None
        wrote = text or "".join(f"{call.name}({call.arguments})" for call in completion.tool_calls)
        raise ProviderError("malformed", str(problem), text=wrote) from None
    if cut and data is None and not (allow_truncated and text):
        raise _truncated(request, text)
    if completion.text is None and not calls:
        raise ProviderError("malformed", "The reply has no content.")
    thinking = {name: value for name, value in completion.thinking.items() if calls and value is not None}
    return Reply(
        text=text, data=data, tool_calls=calls, truncated=cut, thinking=thinking, notes=completion.notes
    )


def _truncated(request: ChatRequest, text: str) -> ProviderError:
    message = f"The reply was cut off at max_tokens={request.max_tokens}, which thinking counts against too."
    return ProviderError("truncated", message, text=text)


def find_json(text: str, schema: Schema) -> Any:
    """The first JSON value that fits the schema. Tries the whole text, code fences, then JSON in prose."""
    problems = []
    for value in json_values(text):
        if not (problem := _encoding_error(value)):
            value = without_thinking_inside(value)
            problem = validation_error(value, schema)
        if problem is None:
            return value
        problems.append((not isinstance(value, dict), problem))
    if not problems:
        raise _InvalidReply("The reply holds no valid JSON.")
    # An object is more likely the intended answer than a "[1]" in the prose before it.
    raise _InvalidReply(f"The JSON does not fit the schema: {min(problems, key=lambda found: found[0])[1]}.")


def _encoding_error(value: object) -> str | None:
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return "it holds NaN, an infinite number or half a character"
    return None


def json_values(text: str) -> Iterator[Any]:
    """The JSON values in a reply, the likeliest answer first."""
    with suppress(ValueError, RecursionError):
        yield _DECODER.decode(text)
        return
    for block in _FENCED.findall(text)[:_MAX_CANDIDATES]:
        with suppress(ValueError, RecursionError):
            yield _DECODER.decode(block)
    position = 0
    for _ in range(_MAX_CANDIDATES):
        opening = _OPENING.search(text, position)
        if not opening:
            return
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            # A piece of a broken object must not pass for the answer.
            broken = _MEANT_AS_JSON.match(text, opening.start())
            position = _end_of_brackets(text, opening.start()) if broken else opening.end()
        else:
            yield value


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if depth == 0:
            return token.end()
    return len(text)


def _checked_call(call: ToolCall, tools: tuple[Tool, ...]) -> ToolCall:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        offered = ", ".join(tool.name for tool in tools) or "none"
        raise _InvalidReply(f"There is no tool {call.name[:80]!r}. Tools: {offered}.")
    arguments = {} if call.arguments in (None, "") else call.arguments
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = _DECODER.decode(arguments)
    if not isinstance(arguments, dict):
        raise _InvalidReply(f"The arguments for {tool.name} are not a JSON object.")
    if not (problem := _encoding_error(arguments)):
        arguments = without_thinking_inside(arguments)
    if problem := problem or validation_error(arguments, tool.parameters):
        raise _InvalidReply(f"The arguments for {tool.name} do not fit its schema: {problem}.")
    return attrs.evolve(call, arguments=arguments)


def _with_ids(calls: list[ToolCall], request: ChatRequest) -> tuple[ToolCall, ...]:
    """Replace a missing or repeated id. Mistral takes only ids of nine letters and digits."""
    earlier = sum(len(message.get("tool_calls") or ()) for message in request.messages)
    ids = [call.id for call in calls]
    return tuple(
        call if call.id and call.id not in ids[:n] else attrs.evolve(call, id=f"call{earlier + n:05d}")
        for n, call in enumerate(calls)
    )
