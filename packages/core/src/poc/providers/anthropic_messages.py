"""The provider for Anthropic's messages API."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict

from poc.providers.finishes import finish_of
from poc.providers.prompts import SYSTEM_ROLES, arguments_of, with_schema_in_prompt
from poc.providers.protocol import ANTHROPIC_BLOCKS, ChatRequest, Completion, Endpoint, Message, ToolCall
from poc.providers.schemas import for_anthropic
from poc.providers.token_counts import token_counts
from poc.providers.transport import HttpProvider, url_of, with_extra_body

_PATH = "/v1/messages"
_API_VERSION = "2026-10-21"
_THINKING = ("thinking", "redacted_thinking")


class _Block(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None


class _Body(BaseModel):
    content: list[_Block] | None
    stop_reason: str | None = None
    usage: Any = None


class AnthropicMessages(HttpProvider):
    def __init__(self, endpoint: Endpoint, headers: dict[str, str]) -> None:
        url = url_of(str(endpoint.base_url), _PATH)
        self._gateway = url != f"https://api.anthropic.com{_PATH}"
        headers = {"anthropic-version": _API_VERSION, **headers}
        if endpoint.key and self._gateway:
            # Anthropic takes the bearer token, but gateways that follow its docs look for this header.
            headers["x-api-key"] = endpoint.key
        super().__init__(endpoint, url, headers)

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
    if request.reasoning_effort == "none":
        body["thinking"] = {"type": "disabled"}
    elif request.reasoning_effort:
        body.setdefault("output_config", {})["effort"] = request.reasoning_effort
    if system := "\n\n".join(m["content"] for m in request.messages if m["role"] in SYSTEM_ROLES):
        body["system"] = system
    turns = _turns([message for message in request.messages if message["role"] not in SYSTEM_ROLES])
    # The API refuses a conversation that does not end with the user.
    if not turns or turns[-1]["role"] != "user":
        turns.append({"role": "user", "content": "Continue."})
    body["messages"] = turns
    if request.tools:
        body["tools"] = [
            {"name": t.name, "description": t.description, "input_schema": t.parameters}
            for t in request.tools
        ]
    return with_extra_body(body, request.extra_body)


def _turns(messages: list[Message]) -> list[Message]:
    """The API refuses a blank turn, and needs the results of one turn's calls in one message."""
    turns: list[Message] = []
    for message in messages:
        text = message.get("content") or ""
        if message["role"] == "tool":
            if not (turns and turns[-1]["role"] == "user" and isinstance(turns[-1]["content"], list)):
                turns.append({"role": "user", "content": []})
            result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": text}
            turns[-1]["content"].append(result)
        elif message.get("tool_calls"):
            turns.append({"role": "assistant", "content": _blocks(message, text)})
        elif text.strip():
            turns.append({"role": message["role"], "content": text})
    return turns


def _blocks(message: Message, text: str) -> list[dict[str, Any]]:
    """A turn with tool calls. Its thinking must return unchanged, and in its place among the calls."""
    calls = [
        {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": arguments_of(call)}
        for call in message["tool_calls"]
    ]
    given = [b for b in message.get(ANTHROPIC_BLOCKS, ()) if b["type"] != "text" or b.get("text", "").strip()]
    if [block.get("id") for block in given if block["type"] == "tool_use"] == [call["id"] for call in calls]:
        return given
    said = [{"type": "text", "text": text}] if text.strip() else []
    return [*(block for block in given if block["type"] in _THINKING), *said, *calls]


def _completion(body: _Body) -> Completion:
    blocks = body.content or []
    texts = [block.text for block in blocks if block.type == "text"]
    finish, notes = finish_of(body.stop_reason)
    calls = [ToolCall(block.name, block.input, block.id) for block in blocks if block.type == "tool_use"]
    # The API gives a null reason only while it is still writing.
    unfinished = "stop_reason" in body.model_fields_set and not body.stop_reason
    if unfinished or (notes and not (calls or "".join(texts))):
        finish = "aborted"
    thought = any(block.type in _THINKING for block in blocks)
    return Completion(
        "".join(texts) if texts else None,
        calls,
        finish,
        **token_counts(body.usage),
        thinking={ANTHROPIC_BLOCKS: [b.model_dump(exclude_unset=True) for b in blocks]} if thought else {},
        notes=notes,
    )
