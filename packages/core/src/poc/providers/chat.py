"""`chat`: the one way to call a model."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import attrs

from poc.errors import BadInput, describe
from poc.providers import cache, prompts, usage
from poc.providers.connections import Connection, connect
from poc.providers.errors import Misconfigured, ProviderError, publishable
from poc.providers.models import Model, ResolvedModel, resolve
from poc.providers.protocol import ChatRequest, Reply, Schema, Tool
from poc.providers.replies import read_reply
from poc.providers.session import ModelSession, SessionStopped, bound, current_session

if TYPE_CHECKING:
    from poc.providers.attempts import Attempts

DEFAULT_MAX_TOKENS = 2048


async def chat(
    model: Model,
    messages: str | Iterable[Mapping[str, Any]],
    *,
    schema: Schema | None = None,
    tools: Iterable[Tool | Mapping[str, Any]] = (),
    max_tokens: int = DEFAULT_MAX_TOKENS,
    temperature: float | None = None,
    purpose: str = "",
    allow_truncated: bool = False,
) -> Reply:
    """Ask a model, retrying where that helps, and return its checked reply or raise `ProviderError`.

        reply = await chat("ollama/llama3.2:3b", "Name a price.", schema={"type": "number"})
        reply.data

    `messages` is one user message as text, or dicts with `role` and `content`. `purpose` labels the call
    in records. With `allow_truncated`, text that was cut at `max_tokens` is returned and not an error.
    """
    prompts.check_settings(schema, max_tokens, temperature)
    request = ChatRequest(
        model="",
        messages=prompts.checked_messages(messages),
        max_tokens=max_tokens,
        schema=schema,
        tools=prompts.checked_tools(tools),
        temperature=temperature,
    )
    session = current_session()
    call = _Call(bound(model, session), request, session)
    try:
        reply = await call.answer(allow_truncated)
    except ProviderError as error:
        failure = call.explain(error)
    except asyncio.CancelledError:
        call.close(purpose, error={"kind": "cancelled", "message": "The caller stopped waiting."})
        raise
    else:
        return attrs.evolve(reply, **call.close(purpose, text=reply.text))
    if failure.fatal:
        session.stop(failure)
    call.close(purpose, text=failure.text, error={"kind": failure.kind, "message": failure.message})
    # Raised outside `except`, so that it has no link to the original error, which may hold the key.
    raise failure


class _Call:
    def __init__(self, model: Model, request: ChatRequest, session: ModelSession) -> None:
        self._model = model
        self._request = request
        self._session = session
        self._started = time.perf_counter()
        self._target: ResolvedModel | None = None
        self._attempts: Attempts | None = None
        self._cached = False

    async def answer(self, allow_truncated: bool) -> Reply:
        from poc.providers.attempts import Attempts

        self._session.raise_if_stopped()
        try:
            target = self._target = resolve(self._model)
            request = attrs.evolve(self._request, model=target.model_id)
            self._attempts = Attempts(target, request, self._session, allow_truncated=allow_truncated)
        except BadInput as error:
            raise Misconfigured("config", str(error)) from None
        entry = self._session.cache.claim(target, request) if self._session.cache else None
        if entry and (stored := cache.load(entry)):
            with suppress(ProviderError):
                reply = read_reply(stored, request, allow_truncated=allow_truncated)
                self._cached = True
                return reply
        connection = await _connection(target)
        # Importing the HTTP client does not count towards the model's latency.
        self._started = time.perf_counter()
        reply = await self._attempts.run(connection)
        if entry:
            cache.store(entry, reply)
        return reply

    def explain(self, error: ProviderError) -> ProviderError:
        """The error for the caller: it names the model, says what to do, and carries the trace."""
        trace = self._attempts.trace if self._attempts else []
        message = error.message
        if self._target and not isinstance(error, SessionStopped | Misconfigured):
            tries = f" after {len(trace)} attempts" if len(trace) > 1 else ""
            cause = f"{error.kind.replace('_', ' ')}{tries}"
            message = f"{self._target.name} failed ({cause}). {message.rstrip('. ')}."
            message += _advice(error, self._target)
        return (Misconfigured if isinstance(error, Misconfigured) else ProviderError)(
            error.kind,
            message,
            status=error.status,
            retry_after=error.retry_after,
            text=error.text,
            attempts=trace,
        )

    def close(self, purpose: str, *, text: str = "", error: dict[str, str] | None = None) -> dict[str, Any]:
        """Enters the call in the session's totals and in open recordings, and returns its figures."""
        made = self._attempts
        latency_s = round(time.perf_counter() - self._started, 6)
        trace = made.trace if made else []
        figures = {
            "model": self._target.name if self._target else str(self._model),
            "input_tokens": made.input_tokens if made else 0,
            "output_tokens": made.output_tokens if made else 0,
            "cost": made.cost if made else None,
            "latency_s": latency_s,
            "cached": self._cached,
            "attempts": trace,
        }
        self._session.count(cached=self._cached, attempts=len(trace), latency_s=latency_s)
        said = {"purpose": purpose, "messages": self._request.messages, "text": text, "error": error}
        usage.note(figures | said)
        return figures


async def _connection(target: ResolvedModel) -> Connection:
    try:
        return await connect(target)
    except Exception as error:  # noqa: BLE001 - a stranger's code; the cause is reported
        cause = publishable(describe(error), target.endpoint.key)
        raise Misconfigured("config", f"The provider of {target.name} did not start: {cause}") from None


def _advice(error: ProviderError, target: ResolvedModel) -> str:
    if error.kind == "auth" and not target.key_variable:
        return " No key was sent: name the variable that holds this host's key."
    if error.kind == "auth":
        return f" {'Check the key in' if target.endpoint.key else 'Set'} {target.key_variable}."
    if error.kind == "unknown_model":
        return " Check the model's name and the base URL."
    if error.kind == "quota":
        return " Add credit or raise the account's limit."
    if error.kind == "read_timeout":
        return " For a slow server, raise POC_MODEL_TIMEOUT or lower the concurrency."
    if error.retry_after:
        return f" The server asks for a wait of {math.ceil(error.retry_after):,} s."
    return ""
