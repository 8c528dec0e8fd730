"""The retry loop of one `chat` call. Each attempt is throttled, timed, charged and traced."""

from __future__ import annotations

import asyncio
import logging
import time
from typing import Any

import attrs

from poc.errors import describe
from poc.providers import adapting, prompts
from poc.providers.connections import Connection
from poc.providers.errors import SHORTEST_KEY_IN_REPLY, ProviderError, safe_message
from poc.providers.list_prices import ListPrice
from poc.providers.models import ResolvedModel
from poc.providers.prices import Price
from poc.providers.prompted_tools import with_calls_from_text
from poc.providers.protocol import ChatRequest, Completion, Reply, ToolCall
from poc.providers.replies import read_reply
from poc.providers.retries import TOTAL_WAIT_S, RetryBudget
from poc.providers.session import ModelSession, SessionStopped

_CHARACTERS_PER_TOKEN = 4
_NOT_IN_TABLE = "it is not in the price table, so its list price in US dollars was used"

log = logging.getLogger(__name__)


class Attempts:
    """Sends one request until it succeeds or runs out of retries. `trace` has a dict per attempt."""

    def __init__(
        self,
        model: ResolvedModel,
        request: ChatRequest,
        session: ModelSession,
        price: Price | ListPrice | None,
        *,
        allow_truncated: bool,
    ) -> None:
        self.trace: list[dict[str, Any]] = []
        self.input_tokens = self.output_tokens = 0
        self.notes: tuple[str, ...] = ()
        """What was changed in the last request that the server took."""
        self._price = price
        self.cost = 0.0 if self._price else None
        self._model = model
        self._original = self._request = self._sent = request
        self._session = session
        self._throttle = session.throttle(model)
        self._allow_truncated = allow_truncated
        self._retry_budget = RetryBudget(model.max_attempts)
        self._wait: float | None = None
        """Seconds before the next attempt, or None if there is to be none."""
        self._changes = adapting.from_the_start(model, request)
        """The changes that this call makes, besides those that the connection has learned."""
        self._made: list[adapting.Change] = []
        """The changes that applied to the request last sent."""

    async def run(self, connection: Connection) -> Reply:
        with self._session.rejections(self._model).watching():
            while True:
                try:
                    return await self._attempt(connection)
                except ProviderError:
                    if self._wait is None:
                        raise
                await self._session.sleep(self._wait)

    @property
    def price_notes(self) -> tuple[str, ...]:
        """A table may be in another currency, so a list price beside it is pointed out."""
        mixed = isinstance(self._price, ListPrice) and self._session.has_price_table
        return (_NOT_IN_TABLE,) if mixed and self.cost else ()

    async def _attempt(self, connection: Connection) -> Reply:
        self._wait = None
        cuts_at_entry = await self._throttle.enter()
        try:
            while not self._session.stopped and (pause := self._throttle.pause):
                await self._session.sleep(pause)
            request = self._adapted(connection)
            # Twice the usual estimate, since other scripts and JSON take more tokens than English.
            most = (2 * prompts.characters(request) // _CHARACTERS_PER_TOKEN + 16, request.max_tokens)
            async with self._session.room_for(sum(most), self._price.cost(*most) if self._price else 0.0):
                reply = await self._traced(connection, request)
            self._throttle.speed_up()
            return reply
        except SessionStopped:
            raise
        except ProviderError as error:
            self._plan_retry(error)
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
            self._remember(connection)
            self.notes = (*map(adapting.note_on, self._made), *completion.notes)
            if self._original.tools and not request.tools:
                completion = with_calls_from_text(completion)
            completion = attrs.evolve(completion, notes=self.notes)
            asked = attrs.evolve(self._original, max_tokens=request.max_tokens)
            reply = read_reply(completion, asked, allow_truncated=self._allow_truncated)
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
        if len(key) < SHORTEST_KEY_IN_REPLY:
            return completion
        calls = [
            ToolCall(*_redact(key, list(attrs.astuple(c, recurse=False)))) for c in completion.tool_calls
        ]
        text, thinking, notes = _redact(
            key, [completion.text, dict(completion.thinking), list(completion.notes)]
        )
        return attrs.evolve(completion, text=text, tool_calls=calls, thinking=thinking, notes=tuple(notes))

    def _charge(self, completion: Completion, request: ChatRequest) -> dict[str, Any]:
        """Add the tokens and cost to the totals. Unreported usage is estimated, so that caps still work."""
        read, wrote = completion.input_tokens, completion.output_tokens
        estimated = {"estimated": True} if read is None or wrote is None else {}
        if read is None:
            read = prompts.characters(request) // _CHARACTERS_PER_TOKEN + 1
        if wrote is None:
            written = (completion.text or "") + "".join(str(c.arguments) for c in completion.tool_calls)
            thought = max((len(str(part or "")) for part in completion.thinking.values()), default=0)
            wrote = (len(written) + thought) // _CHARACTERS_PER_TOKEN + 1
        cached = completion.cached_input_tokens
        cost = self._price.cost(read, wrote, cached, completion.cache_write_tokens) if self._price else None
        self._session.charge(read, wrote, cost)
        self.input_tokens += read
        self.output_tokens += wrote
        if cost is not None:
            self.cost = (self.cost or 0.0) + cost
        from_cache = {"cached_input_tokens": cached} if cached else {}
        return {"input_tokens": read, "output_tokens": wrote, **from_cache, **estimated}

    def _adapted(self, connection: Connection) -> ChatRequest:
        """The request with the changes that this server is known to need, and those now being tried."""
        request = attrs.evolve(self._request, limit_field=getattr(connection.provider, "limit_field", None))
        known = connection.changes.get(request.model, set())
        self._sent, self._made = adapting.adapt(request, known | self._changes)
        return self._sent

    def _remember(self, connection: Connection) -> None:
        """Keep the changes only now that they have worked, so that a misread error affects no other call."""
        known = connection.changes.setdefault(self._sent.model, set())
        for change in self._made:
            if change not in known:
                known.add(change)
                log.warning("%s: %s.", self._model.name, adapting.note_on(change))

    def _plan_retry(self, error: ProviderError) -> None:
        if change := adapting.remedy_for(error, self._sent, {*self._changes, *self._made}):
            self._changes.add(change)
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
