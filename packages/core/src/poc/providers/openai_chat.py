"""The provider for OpenAI's chat completions API and for servers compatible with it."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, Field, NonNegativeInt

from poc.providers.errors import ProviderError
from poc.providers.protocol import ChatRequest, Completion, Endpoint, Finish, ToolCall
from poc.providers.schemas import is_strict
from poc.providers.transport import HttpProvider

_PATH = "/chat/completions"
_FINISHES: dict[str | None, Finish] = {"length": "truncated", "content_filter": "refusal"}


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Candidate(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _PromptDetails(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Body(BaseModel):
    choices: list[_Candidate] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAIChat(HttpProvider):
    """`limit_field` is the server's name for `max_tokens`. `require_parameters` is an OpenRouter option."""

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        headers: dict[str, str] | None = None,
        limit_field: str = "max_tokens",
        require_parameters: bool = False,
    ) -> None:
        super().__init__(endpoint, str(endpoint.base_url).removesuffix(_PATH) + _PATH, headers or {})
        self._limit_field = limit_field
        self._require_parameters = require_parameters

    async def chat(self, request: ChatRequest) -> Completion:
        return _completion(await self.post(self._body(request), _Body))

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": request.model,
            "messages": request.messages,
            self._limit_field: request.max_tokens,
        }
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if request.schema is not None:
            named = {"name": "reply", "strict": is_strict(request.schema), "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {"name": t.name, "description": t.description, "parameters": t.parameters},
                }
                for t in request.tools
            ]
        if self._require_parameters and (request.schema is not None or request.tools):
            body["provider"] = {"require_parameters": True}
        return body


def _completion(body: _Body) -> Completion:
    choice, usage = body.choices[0], body.usage or _Usage()
    message = choice.message
    if choice.finish_reason == "error":
        raise ProviderError("overload", "The server failed while the model was writing.", status=200)
    text = message.content
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    details = usage.prompt_tokens_details
    return Completion(
        message.refusal or text,
        tuple(ToolCall(c.function.name, c.function.arguments, c.id or "") for c in message.tool_calls or ()),
        "refusal" if message.refusal else _FINISHES.get(choice.finish_reason, "stop"),
        usage.prompt_tokens,
        usage.completion_tokens,
        (details.cached_tokens or 0) if details else 0,
    )
