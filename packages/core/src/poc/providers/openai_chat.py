"""The provider for OpenAI's chat completions API and for servers compatible with it."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from poc.providers.finishes import finish_of
from poc.providers.protocol import (
    ANTHROPIC_BLOCKS,
    THINKING_FIELDS,
    ChatRequest,
    Completion,
    Endpoint,
    Message,
    ToolCall,
)
from poc.providers.schemas import is_strict
from poc.providers.token_counts import reasoning_tokens, token_counts
from poc.providers.transport import HttpProvider, url_of, with_extra_body

_PATH = "/chat/completions"
_SHORTEST_REPEATED_THINKING = 20


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function
    extra_content: Any = None


class _Part(BaseModel):
    type: str = "text"
    text: str = ""
    thought: bool = False


class _Message(BaseModel):
    model_config = ConfigDict(extra="allow")

    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Candidate(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    native_finish_reason: str | None = None


class _Body(BaseModel):
    choices: list[_Candidate] = Field(min_length=1)
    usage: Any = None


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
        super().__init__(endpoint, url_of(str(endpoint.base_url), _PATH), headers or {})
        self.limit_field = limit_field
        self._require_parameters = require_parameters

    async def chat(self, request: ChatRequest) -> Completion:
        return _completion(await self.post(self._body(request), _Body))

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": request.model,
            "messages": [_sent(message) for message in request.messages],
            request.limit_field or self.limit_field: request.max_tokens,
        }
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if request.reasoning_effort is not None:
            body["reasoning_effort"] = request.reasoning_effort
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
        return with_extra_body(body, request.extra_body)


def _sent(message: Message) -> Message:
    if not message.get("tool_calls"):
        return message
    # Servers give null beside tool calls, and some refuse empty text there.
    kept = {name: value for name, value in message.items() if name != ANTHROPIC_BLOCKS}
    return kept | {"content": message.get("content") or None}


def completion_of(body: object) -> Completion:
    """Read a chat completion's JSON. Raises `ValidationError` if it is not one."""
    return _completion(_Body.model_validate(body))


def _completion(body: _Body) -> Completion:
    choice, counts = body.choices[0], token_counts(body.usage)
    message = choice.message
    text, thinking = _text_and_thinking(message)
    if not (text or thinking) and reasoning_tokens(body.usage):
        thinking = {"reasoning": None}  # It thought, but the server does not show that.
    calls = [
        ToolCall(c.function.name, c.function.arguments, c.id or "", c.extra_content)
        for c in message.tool_calls or ()
    ]
    finish, notes = finish_of(choice.finish_reason, choice.native_finish_reason)
    # Some servers never give a reason. Ollama gives none, and counts no tokens, when its runner dies.
    no_reason = "finish_reason" in choice.model_fields_set and not choice.finish_reason
    uncounted = bool(body.usage) and counts["output_tokens"] is None
    if finish == "stop" and not calls and (((no_reason or notes) and not text) or (no_reason and uncounted)):
        finish = "aborted"
    elif choice.finish_reason == "tool_calls" and not (calls or text):
        finish = "invalid"
    return Completion(
        message.refusal or text,
        calls,
        "refusal" if message.refusal else finish,
        **counts,
        thinking=thinking,
        notes=notes,
    )


def _text_and_thinking(message: _Message) -> tuple[str | None, dict[str, Any]]:
    extra, text = message.model_extra or {}, message.content
    thinking = {name: extra[name] for name in (*THINKING_FIELDS, "extra_content") if extra.get(name)}
    if message.tool_calls and extra.get("reasoning_content") == "":
        thinking["reasoning_content"] = ""  # DeepSeek needs the field back even if it is empty.
    if isinstance(text, list):
        said = [part.text for part in text if part.type in ("text", "output_text") and not part.thought]
        if len(said) < len(text):
            thinking.setdefault("reasoning", None)
        text = "".join(said)
    for thought in thinking.values():
        # Some gateways give the thinking twice: in its field, and before the answer.
        if text and isinstance(thought, str) and len(thought.strip()) >= _SHORTEST_REPEATED_THINKING:
            text = text.lstrip().removeprefix(thought.strip())
    return text, thinking
