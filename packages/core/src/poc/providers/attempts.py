"""The retry loop of one `chat` call. Each attempt is throttled, timed, charged and traced."""

from __future__ import annotations

import asyncio
import json
import time
from typing import Any

import attrs
import tenacity

from poc.errors import describe
from poc.providers import prompts
from poc.providers.connections import Connection
from poc.providers.errors import ProviderError, safe_message
from poc.providers.models import ResolvedModel
from poc.providers.protocol import ChatRequest, Completion, Reply, ToolCall
from poc.providers.replies import read_reply
from poc.providers.retries import TOTAL_WAIT_S, RetryBudget
from poc.providers.session import ModelSession, SessionStopped

_CHARACTERS_PER_TOKEN = 4
# Shorter keys are placeholders such as "ollama", which a reply may well contain.
_SHORTEST_REAL_KEY = 12


class Attempts:
    """Sends one request until it succeeds or runs out of retries. `trace` has a dict per attempt."""

    def __init__(
        self, model: ResolvedModel, request: ChatRequest, session: ModelSession, *, allow_truncated: bool
    ) -> None:
        self.trace: list[dict[str, Any]] = []
        self.input_tokens = self.output_tokens = 0
        self._price = session.price(model.name)
        self.cost = 0.0 if self._price else None
        self._model = model
        self._original = self._request = self._sent = request
        self._session = session
        self._throttle = session.throttle(model)
        self._allow_truncated = allow_truncated
        self._retry_budget = RetryBudget(model.max_attempts)
        self._wait: float | None = None

    async def run(self, connection: Connection) -> Reply:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(lambda _: self._wait is not None),
            wait=lambda _: self._wait or 0.0,
            sleep=self._session.sleep,
        )
        reply: Reply = await retrying(self._attempt, connection)
        return reply

    async def _attempt(self, connection: Connection) -> Reply:
        self._wait = None
        cuts_at_entry = await self._throttle.enter()
        try:
            while not self._session.stopped and (pause := self._throttle.pause):
                await self._session.sleep(pause)
            request = self._supported(connection)
            # Twice the usual estimate, since other scripts and JSON take more tokens than English.
            most = (2 * prompts.characters(request) // _CHARACTERS_PER_TOKEN + 16, request.max_tokens)
            async with self._session.room_for(sum(most), self._price.cost(*most) if self._price else 0.0):
                reply = await self._traced(connection, request)
            self._throttle.speed_up()
            return reply
        except SessionStopped:
            raise
        except ProviderError as error:
            self._plan_retry(error, connection)
            if error.kind == "rate_limit":
                pause = error.retry_after or 0.0
                self._throttle.slow_down(cuts_at_entry, pause if pause <= TOTAL_WAIT_S else 0.0)
            raise
        finally:
            self._throttle.leave()

    async def _traced(self, connection: Connection, request: ChatRequest) -> Reply:
        entry: dict[str, Any] = {"attempt": len(self.trace) + 1, "kind": "cancelled", "latency_s": 0.0}
        self.trace.append(entry)
        started = time.perf_counter()
        try:
            completion = await self._send(connection, request)
            entry |= self._charge(completion, request)
            reply = read_reply(completion, self._original, allow_truncated=self._allow_truncated)
        except ProviderError as error:
            error.message = safe_message(error.message, self._model.endpoint.key)
            entry |= {"kind": error.kind, "status": error.status, "message": error.message}
            raise
        finally:
            entry["latency_s"] = round(time.perf_counter() - started, 6)
        entry["kind"] = "ok"
        return reply

    async def _send(self, connection: Connection, request: ChatRequest) -> Completion:
        endpoint = self._model.endpoint
        try:
            async with asyncio.timeout(endpoint.timeout):
                completion = await connection.provider.chat(request)
        except TimeoutError:
            raise ProviderError("read_timeout", f"No reply within {endpoint.timeout:g} s.") from None
        except ProviderError:
            raise
        except Exception as error:  # noqa: BLE001 - a plugin's code; the cause is reported
            raise ProviderError("crash", f"The provider raised {describe(error)}") from None
        if not isinstance(completion, Completion):
            raise ProviderError(
                "crash", f"The provider returned a {type(completion).__name__}, not a Completion."
            )
        key = endpoint.key or ""
        if len(key) < _SHORTEST_REAL_KEY:
            return completion
        calls = [ToolCall(*_redact(key, [c.name, c.arguments, c.id])) for c in completion.tool_calls]
        return attrs.evolve(completion, text=_redact(key, completion.text), tool_calls=calls)

    def _charge(self, completion: Completion, request: ChatRequest) -> dict[str, Any]:
        """Add the tokens and cost to the totals. Unreported usage is estimated, so that caps still work."""
        read, wrote = completion.input_tokens, completion.output_tokens
        estimated = {"estimated": True} if read is None or wrote is None else {}
        if read is None:
            read = prompts.characters(request) // _CHARACTERS_PER_TOKEN + 1
        if wrote is None:
            written = (completion.text or "") + "".join(str(c.arguments) for c in completion.tool_calls)
            wrote = len(written) // _CHARACTERS_PER_TOKEN + 1
        cost = self._price.cost(read, wrote, completion.cached_input_tokens) if self._price else None
        self._session.charge(read, wrote, cost)
        self.input_tokens += read
        self.output_tokens += wrote
        if cost is not None:
            self.cost = (self.cost or 0.0) + cost
        return {"input_tokens": read, "output_tokens": wrote, **estimated}

    def _supported(self, connection: Connection) -> ChatRequest:
        """The request without the parameters that this server has rejected."""
        request = self._request
        if connection.unsupported:
            if request.schema is not None and self._parameter_key("schema") in connection.unsupported:
                request = prompts.with_schema_in_prompt(request)
            if self._parameter_key("temperature") in connection.unsupported:
                request = attrs.evolve(request, temperature=None)
        self._sent = request
        return request

    def _parameter_key(self, parameter: str) -> tuple[str, str]:
        # A server may reject one schema and accept another.
        return self._original.model, json.dumps(self._original.schema) if parameter == "schema" else parameter

    def _plan_retry(self, error: ProviderError, connection: Connection) -> None:
        sent = {"schema": self._sent.schema, "temperature": self._sent.temperature}
        if error.unsupported and sent.get(error.unsupported) is not None:
            connection.unsupported.add(self._parameter_key(error.unsupported))
            self._wait = 0.0
        else:
            self._wait = self._retry_budget.wait_after(error)
        if error.kind == "malformed" and error.text:
            self._request = prompts.with_correction(self._original, error.text, error.message)
        if self._wait is not None:
            self.trace[-1]["wait_s"] = round(self._wait, 3)


def _redact(key: str, value: Any) -> Any:
    """Replace the API key throughout a JSON value, so that a key echoed by a server is never stored."""
    if isinstance(value, dict):
        return {_redact(key, name): _redact(key, part) for name, part in value.items()}
    if isinstance(value, list):
        return [_redact(key, part) for part in value]
    return value.replace(key, "[key]") if isinstance(value, str) else value
