"""The provider interface, and the request and reply types of a model call."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Protocol

import attrs

from poc.settings import env_value

Message = dict[str, Any]
Schema = Mapping[str, Any]
Finish = Literal["stop", "truncated", "refusal", "context_length", "aborted", "invalid"]
"""`aborted`: the server stopped writing. `invalid`: it says that the reply must not be used."""

ANTHROPIC_BLOCKS = "anthropic_blocks"
THINKING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details", "reasoning_text", "thinking_blocks")
"""The fields of an OpenAI-shaped message in which servers give their thinking, and expect it back."""


@attrs.frozen
class Tool:
    """A function the model may call. `parameters` is the JSON schema of its arguments."""

    name: str
    description: str = ""
    parameters: Schema = attrs.field(factory=lambda: {"type": "object", "properties": {}})


@attrs.frozen
class ToolCall:
    """A model's call of a `Tool`. The message with its result gives `id` as `tool_call_id`."""

    name: str
    arguments: Any
    """In a `Reply`, a dict that fits the tool's schema. A provider may give JSON text instead."""
    id: str = ""
    extra_content: Any = None
    """What the server attached and needs back unchanged, such as Gemini's thought signature."""


@attrs.frozen(kw_only=True)
class ChatRequest:
    """One request. `model` has no provider prefix, and `messages` have OpenAI's shape."""

    model: str
    messages: list[Message]
    max_tokens: int
    schema: Schema | None = None
    tools: tuple[Tool, ...] = ()
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] = attrs.field(factory=dict)
    """Fields to add to the request's body."""
    limit_field: str | None = None
    """The name to send `max_tokens` under, for a provider that has a `limit_field` attribute."""


def _as_tuple(calls: Iterable[ToolCall]) -> tuple[ToolCall, ...]:
    return tuple(calls)


@attrs.frozen
class Completion:
    """A provider's answer, before validation. Token counts left at None are estimated."""

    text: str | None
    tool_calls: tuple[ToolCall, ...] = attrs.field(default=(), converter=_as_tuple)
    finish: Finish = "stop"
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_input_tokens: int = 0
    """The part of `input_tokens` that the provider read from its prompt cache."""
    cache_write_tokens: int = 0
    """The part of `input_tokens` that it wrote to that cache."""
    thinking: Mapping[str, Any] = attrs.field(factory=dict)
    """The message fields that hold the model's thinking. They are sent back with its tool calls."""
    notes: tuple[str, ...] = ()
    """What the user should know about how this answer came about. Reports show it."""


@attrs.frozen(kw_only=True)
class Reply:
    """The validated answer that `chat` returns.

    Tokens, cost and latency cover all attempts. A cache hit spends no tokens.
    """

    text: str
    """The model's text, without its thinking."""
    data: Any = None
    """The JSON value that fits the schema. None without a schema, or if the model called tools instead."""
    tool_calls: tuple[ToolCall, ...] = ()
    truncated: bool = False
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    latency_s: float = 0.0
    cached: bool = False
    attempts: list[dict[str, Any]] = attrs.field(factory=list)
    notes: tuple[str, ...] = ()
    """What was dropped or changed to suit the server."""
    thinking: Mapping[str, Any] = attrs.field(factory=dict, repr=False)
    """Fields that the server needs back with the tool calls. Empty without calls. Show them to no seat."""

    @property
    def message(self) -> Message:
        """This reply as the next entry of `messages`, with all that the server needs back."""
        calls = [
            {
                "id": c.id,
                "type": "function",
                "function": {"name": c.name, "arguments": json.dumps(c.arguments)},
            }
            | ({} if c.extra_content is None else {"extra_content": c.extra_content})
            for c in self.tool_calls
        ]
        return {"role": "assistant", "content": self.text} | (
            {"tool_calls": calls, **self.thinking} if calls else {}
        )


@attrs.frozen(kw_only=True)
class Endpoint:
    """Where a provider sends its requests."""

    base_url: str | None
    key: str | None = attrs.field(repr=False)
    timeout: float
    rebound: bool = False
    """True if a `ModelBinding` chose another host. Do not send it the provider's account settings."""


class Provider(Protocol):
    """A client for one model API. It sends each request once, and raises `ProviderError` if that fails.

    `chat` adds the timeout, retries, validation, caps and records. An instance serves one event loop. If
    it has an `aclose` coroutine, that is awaited when the loop is done with it.
    """

    async def chat(self, request: ChatRequest) -> Completion:
        """Return the model's answer unchanged. Report a refusal or a cut-off in `finish`; do not raise."""
        ...


@attrs.frozen
class ProviderSpec:
    """Describes a provider to the `poc_providers` hook. `factory` builds the provider for one endpoint."""

    id: str
    factory: Callable[[Endpoint], Provider]
    description: str = ""
    base_url: str | None = attrs.field(default=None, kw_only=True)
    key_variable: str | None = attrs.field(default=None, kw_only=True)
    needs_key: bool = attrs.field(default=False, kw_only=True)
    needs_url: bool = attrs.field(default=False, kw_only=True)
    concurrency: int = attrs.field(default=32, kw_only=True)
    """The default number of episodes to play at once against this service."""
    model_id: Callable[[str], str] = attrs.field(default=str, kw_only=True)
    """Turns the part of a name after the slash into the id that is sent. May raise `BadInput`."""
    settings: tuple[str, ...] = attrs.field(default=("temperature",), kw_only=True)
    """Which of `temperature`, `reasoning_effort` and `extra_body` it sends. Others count as dropped."""

    @property
    def url_variable(self) -> str:
        """The environment variable that overrides `base_url`, such as `OLLAMA_BASE_URL`."""
        return re.sub(r"\W", "_", self.id.upper()) + "_BASE_URL"

    @property
    def missing(self) -> list[str]:
        """The environment variables to set before this provider can be used."""
        needed = [self.url_variable] if self.needs_url and not self.base_url else []
        needed += [self.key_variable] if self.needs_key and self.key_variable else []
        return [name for name in needed if not env_value(name)]

    @property
    def configured(self) -> bool:
        """Whether every required environment variable is set. No server is contacted."""
        return not self.missing
