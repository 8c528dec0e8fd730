"""The provider for Anthropic's messages API."""

from __future__ import annotations

import json
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from poc.providers.prompts import with_schema_in_prompt
from poc.providers.protocol import ChatRequest, Completion, Endpoint, Finish, Message, ToolCall
from poc.providers.schemas import for_anthropic
from poc.providers.transport import HttpProvider

_PATH = "/v1/messages"
_API_VERSION = "2026-10-21"
_SYSTEM_ROLES = ("system", "developer")
_FINISHES: dict[str | None, Finish] = {
    "max_tokens": "truncated",
    "pause_turn": "truncated",
    "refusal": "refusal",
    "model_context_window_exceeded": "context_length",
}


class _Block(BaseModel):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None


class _Body(BaseModel):
    content: list[_Block] | None
    stop_reason: str | None = None
    usage: _Usage | None = None


class AnthropicMessages(HttpProvider):
    def __init__(self, endpoint: Endpoint, headers: dict[str, str]) -> None:
        base_url = str(endpoint.base_url).removesuffix(_PATH).removesuffix("/v1")
        self._gateway = base_url != "https://api.anthropic.com"
        headers = {"anthropic-version": _API_VERSION, **headers}
        if endpoint.key and self._gateway:
            # Anthropic takes the bearer token, but gateways that follow its docs look for this header.
            headers["x-api-key"] = endpoint.key
        super().__init__(endpoint, base_url + _PATH, headers)

    async def chat(self, request: ChatRequest) -> Completion:
        return _completion(await self.post(_body(request, self._gateway), _Body))


def _body(request: ChatRequest, gateway: bool) -> dict[str, Any]:
    """The request body. It never has a temperature, which the API answers with HTTP 400."""
    body: dict[str, Any] = {"model": request.model, "max_tokens": request.max_tokens}
    if request.schema is not None:
        if enforced := for_anthropic(request.schema):
            body["output_config"] = {"format": {"type": "json_schema", "schema": enforced}}
        # Other servers, llama.cpp among them, may silently ignore `output_config`.
        if gateway or not enforced:
            request = with_schema_in_prompt(request)
    if system := "\n\n".join(m["content"] for m in request.messages if m["role"] in _SYSTEM_ROLES):
        body["system"] = system
    turns = [_turn(message) for message in request.messages if message["role"] not in _SYSTEM_ROLES]
    # The API refuses a blank turn, and a conversation that does not end with the user.
    turns = [turn for turn in turns if str(turn["content"]).strip()]
    if not turns or turns[-1]["role"] != "user":
        turns.append({"role": "user", "content": "Continue."})
    body["messages"] = turns
    if request.tools:
        body["tools"] = [
            {"name": t.name, "description": t.description, "input_schema": t.parameters}
            for t in request.tools
        ]
    return body


def _turn(message: Message) -> Message:
    text = message.get("content") or ""
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": text}
        return {"role": "user", "content": [result]}
    if not message.get("tool_calls"):
        return {"role": message["role"], "content": text}
    blocks: list[dict[str, Any]] = [{"type": "text", "text": text}] if text.strip() else []
    for call in message["tool_calls"]:
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    return {"role": "assistant", "content": blocks}


def _completion(body: _Body) -> Completion:
    blocks, usage = body.content or [], body.usage or _Usage()
    texts = [block.text for block in blocks if block.type == "text"]
    cached, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    return Completion(
        "".join(texts) if texts else None,
        tuple(ToolCall(block.name, block.input, block.id) for block in blocks if block.type == "tool_use"),
        _FINISHES.get(body.stop_reason, "stop"),
        None if usage.input_tokens is None else usage.input_tokens + cached + written,
        usage.output_tokens,
        cached,
    )
