"""Tool calls through the prompt, for a server or a model that takes no tools."""

from __future__ import annotations

import json
import re
from typing import Any

import attrs

from poc.providers.errors import ProviderError
from poc.providers.prompts import arguments_of, with_instruction, with_schema_in_prompt
from poc.providers.protocol import ChatRequest, Completion, Message, ToolCall
from poc.providers.replies import json_values
from poc.providers.thinking import without_thinking

_HOW = (
    'To use a tool, answer with only this JSON: {"tool": NAME, "arguments": {...}}. '
    "Its result comes in the next message. Otherwise answer as usual. The tools:"
)
_MEANT_AS_CALL = re.compile(r"""\{\s*["']tool["']\s*:|<tool_call>""")


def uses_tools(request: ChatRequest) -> bool:
    return bool(request.tools) or any(message.get("tool_calls") for message in request.messages)


def with_tools_in_prompt(request: ChatRequest) -> ChatRequest:
    """Describe the tools in the system message, and write earlier calls and their results as text."""
    names = {c["id"]: c["function"]["name"] for m in request.messages for c in m.get("tool_calls") or ()}
    messages: list[Message] = []
    for message in request.messages:
        role, text = message["role"], message.get("content") or ""
        if role == "tool":
            role, text = "user", f"Result of {names.get(message['tool_call_id'], 'the tool')}: {text}"
        for call in message.get("tool_calls") or ():
            written = {"tool": call["function"]["name"], "arguments": arguments_of(call)}
            text = f"{text}\n{json.dumps(written, ensure_ascii=False)}".strip()
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += f"\n\n{text}"
        else:
            messages.append({"role": role, "content": text})
    tools, request = request.tools, attrs.evolve(request, messages=messages, tools=())
    if not tools:
        return request
    if request.schema is not None:
        request = with_schema_in_prompt(request)
    listed = [json.dumps(attrs.asdict(tool), ensure_ascii=False) for tool in tools]
    return with_instruction(request, "\n".join([_HOW, *listed]))


def with_calls_from_text(completion: Completion) -> Completion:
    """Read the calls that the model wrote. Text around them is dropped, since it may invent their results."""
    text = without_thinking(completion.text or "")
    calls = []
    # A call in a code fence is found twice.
    for value in {json.dumps(value): value for value in json_values(text)}.values():
        calls += [call for item in (value if isinstance(value, list) else [value]) if (call := _call(item))]
    if calls:
        return attrs.evolve(completion, text="", tool_calls=calls)
    if completion.finish == "stop" and _MEANT_AS_CALL.search(text):
        raise ProviderError("malformed", "The tool call is not valid JSON.", text=text)
    return completion


def _call(value: Any) -> ToolCall | None:
    """Models that were trained on another format write `name` and `parameters`."""
    if not isinstance(value, dict):
        return None
    arguments = value.get("arguments", value.get("parameters"))
    name = value.get("tool", None if arguments is None else value.get("name"))
    if not isinstance(name, str):
        return None
    beside = {key: part for key, part in value.items() if key != "tool"}
    return ToolCall(name, beside if arguments is None else arguments)
