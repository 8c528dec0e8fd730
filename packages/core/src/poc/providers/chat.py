"""`chat`, the function through which every model call goes."""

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
from poc.providers.errors import Misconfigured, ProviderError, safe_message
from poc.providers.models import Model, ResolvedModel, resolve
from poc.providers.protocol import ChatRequest, Reply, Schema, Tool
from poc.providers.rejections import MOST_IN_A_ROW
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
    """Call a model and return its validated reply. Retries temporary failures, then raises `ProviderError`.

        reply = await chat("ollama/llama3.2:3b", "Name a price.", schema={"type": "number"})
        reply.data

    `messages` is one user message as text, or dicts with `role` and `content`. `purpose` labels the call
    in records. With `allow_truncated`, text that was cut at `max_tokens` is returned and not an error.
    Settings in the model's name, as in `openai/gpt-5[max_tokens=8000]`, take the place of the arguments.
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
    call = _ChatCall(bound(model, session), request, session)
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


class _ChatCall:
    """One call of `chat`: the cache lookup, the attempts and the accounting."""

    def __init__(self, model: Model, request: ChatRequest, session: ModelSession) -> None:
        self._model = model
        self._request = request
        self._session = session
        self._started = time.perf_counter()
        self._resolved: ResolvedModel | None = None
        self._attempts: Attempts | None = None
        self._cached = False
        self._cached_notes: tuple[str, ...] = ()

    async def answer(self, allow_truncated: bool) -> Reply:
        from poc.providers.attempts import Attempts

        self._session.raise_if_stopped()
        try:
            resolved = self._resolved = resolve(self._model)
            request = attrs.evolve(self._request, model=resolved.model_id, **resolved.settings.of_request())
            price = self._session.price(self._model)
            self._attempts = Attempts(
                resolved, request, self._session, price, allow_truncated=allow_truncated
            )
        except BadInput as error:
            raise Misconfigured("config", str(error)) from None
        entry = self._session.cache.next_path(resolved, request) if self._session.cache else None
        if entry and (stored := cache.load(entry)):
            with suppress(ProviderError):
                reply = read_reply(stored, request, allow_truncated=allow_truncated)
                self._cached, self._cached_notes = True, reply.notes
                return reply
        connection = await _connection(resolved)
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
        if self._resolved and not isinstance(error, SessionStopped | Misconfigured):
            tries = f" after {len(trace)} attempts" if len(trace) > 1 else ""
            cause = f"{error.kind.replace('_', ' ')}{tries}"
            message = f"{self._resolved.name} failed ({cause}). {message.rstrip('. ')}."
            message += _advice(error, self._resolved)
        return (Misconfigured if isinstance(error, Misconfigured) else ProviderError)(
            error.kind,
            message,
            status=error.status,
            retry_after=error.retry_after,
            text=error.text,
            attempts=trace,
        )

    def close(self, purpose: str, *, text: str = "", error: dict[str, str] | None = None) -> dict[str, Any]:
        """Add the call to the session's totals and to open recordings. Returns its `Reply` usage fields."""
        made = self._attempts
        latency_s = round(time.perf_counter() - self._started, 6)
        trace = made.trace if made else []
        name = f"{self._resolved.name}{self._resolved.settings}" if self._resolved else str(self._model)
        figures = {
            "model": name,
            "input_tokens": made.input_tokens if made else 0,
            "output_tokens": made.output_tokens if made else 0,
            "cost": made.cost if made else None,
            "latency_s": latency_s,
            "cached": self._cached,
            "attempts": trace,
        }
        notes = (*self._cached_notes, *made.notes, *made.price_notes) if made else ()
        self._session.count(cached=self._cached, attempts=len(trace), latency_s=latency_s)
        said = {"purpose": purpose, "messages": self._request.messages, "text": text, "error": error}
        usage.record(figures | said | ({"notes": list(notes)} if notes else {}))
        return figures | {"notes": notes}


async def _connection(resolved: ResolvedModel) -> Connection:
    try:
        return await connect(resolved.spec, resolved.endpoint)
    except Exception as error:  # noqa: BLE001 - a plugin's code; the cause is reported
        cause = safe_message(describe(error), resolved.endpoint.key)
        raise Misconfigured("config", f"The provider of {resolved.name} did not start: {cause}") from None


def _advice(error: ProviderError, resolved: ResolvedModel) -> str:
    if error.kind == "auth" and not resolved.key_variable:
        return " No key was sent: name the variable that holds this host's key."
    if error.kind == "auth":
        return f" {'Check the key in' if resolved.endpoint.key else 'Set'} {resolved.key_variable}."
    if error.kind == "unknown_model":
        return " Check the model's name and the base URL."
    if error.kind == "quota":
        return " Add credit or raise the account's limit."
    if error.kind == "rejected":
        return f" The last {MOST_IN_A_ROW} calls or more were all turned down, so no more are sent."
    if error.kind == "truncated":
        return f" Raise the limit in the model's name, as in {resolved.name}[max_tokens=16000]."
    if error.kind == "read_timeout":
        return " For a slow server, raise POC_MODEL_TIMEOUT or lower the concurrency."
    if error.retry_after:
        return f" The server asks for a wait of {math.ceil(error.retry_after):,} s."
    return ""
