"""What the model calls of one run share: the default model, prices, caps, throttles and the cache."""

from __future__ import annotations

import asyncio
import math
import os
import threading
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import attrs

from poc.errors import BadInput
from poc.providers.cache import ReplyCache
from poc.providers.errors import ProviderError
from poc.providers.list_prices import ListPrice, list_price
from poc.providers.models import Model, ModelBinding, ResolvedModel, check_model, locate
from poc.providers.prices import Price, price_of, read_prices
from poc.providers.rejections import Rejections
from poc.providers.settings import bare_name
from poc.providers.throttle import Throttle
from poc.settings import CoreSettings

_STOP_CHECK_S = 0.05
_RESERVE_CHECK_S = 0.005

_active: ContextVar[ModelSession | None] = ContextVar("poc_model_session", default=None)


class ModelSession:
    """Settings and spending for every `chat` inside `with session.active():`, in any task or thread.

    `prices` is a price table or its path, which overrides the list prices, and `cache` is a folder. After a
    fatal error, `stopped` holds it and every further call raises it without a request.

    `active` and `spend` are public. The other methods serve `chat` and the runner, and may change.
    """

    def __init__(
        self,
        model: Model | None = None,
        prices: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        for name, cap in (("token", max_tokens), ("cost", max_cost)):
            if cap is not None and not (isinstance(cap, int | float) and 0 <= cap < math.inf):
                raise BadInput(f"The {name} cap must be a number from 0 up, not {cap!r}.")
        self.model = model
        self.max_tokens = max_tokens
        self.max_cost = max_cost
        self.stopped: ProviderError | None = None
        self._prices, self._price_warnings = ({}, []) if prices is None else read_prices(prices)
        if model and max_cost is not None:
            self.price(model)
        self.cache = None if cache is None else ReplyCache(cache)
        self._lock = threading.Lock()
        self._throttles: dict[tuple[str | None, str], Throttle] = {}
        self._rejections: dict[tuple[str | None, str], Rejections] = {}
        self._counts = dict.fromkeys(("calls", "cached_calls", "retries", "input_tokens", "output_tokens"), 0)
        self._latency_s = 0.0
        self._cost: float | None = 0.0
        self._reserved: list[tuple[int, float]] = []

    @contextmanager
    def active(self) -> Iterator[ModelSession]:
        """Calls in the block, and in tasks started there, use this session. It may be entered again."""
        token = _active.set(self)
        try:
            yield self
        finally:
            _active.reset(token)

    def check(self, model: Model) -> None:
        """Raise `BadInput` if the model is misconfigured, or has no price although there is a cost cap."""
        check_model(bound(model, self))
        self.price(model)

    def warnings(self) -> list[str]:
        """What looks wrong in the price table."""
        return self._price_warnings

    def spend(self) -> dict[str, Any]:
        """Totals so far. A cache hit counts only in `cached_calls`. `cost` is None if a call was unpriced."""
        with self._lock:
            cost = self._cost if self._cost or self._prices or _has_tokens(self._counts) else None
            return {**self._counts, "latency_s": self._latency_s, "cost": cost}

    def settings(self) -> dict[str, Any]:
        """Picklable arguments that recreate this session, without its caps, in a worker process."""
        prices = {name: attrs.asdict(price) for name, price in self._prices.items()}
        return {"model": self.model, "prices": prices or None, "cache": self.cache and str(self.cache.folder)}

    def absorb(self, spend: Mapping[str, Any]) -> None:
        """Add another session's `spend()` to this one's, where it counts towards the caps."""
        with self._lock:
            for name in self._counts:
                self._counts[name] += spend[name]
            self._latency_s += spend["latency_s"]
            # A session that has spent nothing gives None too, which must not make the total unpriced.
            cost = spend["cost"] if _has_tokens(spend) else spend["cost"] or 0.0
            self._cost = None if cost is None or self._cost is None else self._cost + cost

    def price(self, model: Model) -> Price | ListPrice | None:
        """The price in the user's table, else the list price. Under a cost cap, none raises `BadInput`."""
        name = bare_name(str(model))
        price: Price | ListPrice | None = price_of(name, self._prices)
        with suppress(BadInput):
            price = price or list_price(*locate(bound(model, self)))
        if price is None and self.max_cost is not None:
            raise BadInput(
                f"The cost cap cannot be enforced: {name} has no price. Give it one in a price table "
                "(--prices), or cap tokens instead."
            )
        return price

    @property
    def has_price_table(self) -> bool:
        return bool(self._prices)

    def rejections(self, model: ResolvedModel) -> Rejections:
        return self._rejections.setdefault((model.endpoint.base_url, model.name), Rejections())

    def throttle(self, model: ResolvedModel) -> Throttle:
        key = (model.endpoint.base_url, model.name)
        return self._throttles.get(key) or self._throttles.setdefault(key, Throttle())

    def stop(self, error: ProviderError) -> None:
        self.stopped = self.stopped or error
        for throttle in list(self._throttles.values()):
            throttle.remove_limit()

    def raise_if_stopped(self) -> None:
        if self.stopped:
            raise SessionStopped(self.stopped.kind, self.stopped.message, status=self.stopped.status)

    async def sleep(self, seconds: float) -> None:
        """Sleep, but return early if the run stops."""
        end = time.monotonic() + seconds
        # Polled, because the call that stops the run may be on another thread's loop.
        while not self.stopped and (left := end - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(min(left, _STOP_CHECK_S))

    @asynccontextmanager
    async def room_for(self, tokens: int, cost: float) -> AsyncIterator[None]:
        """Reserve a request's highest possible spend, so that concurrent calls cannot far exceed a cap."""
        self.raise_if_stopped()
        if self.max_tokens is None and self.max_cost is None:
            yield
            return
        while not self._try_reserve(tokens, cost):
            await self.sleep(_RESERVE_CHECK_S)
            self.raise_if_stopped()
        try:
            yield
        finally:
            with self._lock:
                self._reserved.remove((tokens, cost))

    def _try_reserve(self, tokens: int, cost: float) -> bool:
        with self._lock:
            used = self._counts["input_tokens"] + self._counts["output_tokens"]
            caps = (("token", self.max_tokens, used), ("cost", self.max_cost, self._cost or 0.0))
            for n, (name, cap, spent) in enumerate(caps):
                if cap is not None and spent >= cap:
                    message = f"The run reached its {name} cap of {cap:,.10g}, with {spent:,.10g} spent."
                    raise SessionStopped("cap", message)
                if cap is not None and spent + sum(each[n] for each in self._reserved) >= cap:
                    return False
            self._reserved.append((tokens, cost))
            return True

    def charge(self, input_tokens: int, output_tokens: int, cost: float | None) -> None:
        with self._lock:
            self._counts["input_tokens"] += input_tokens
            self._counts["output_tokens"] += output_tokens
            self._cost = None if cost is None or self._cost is None else self._cost + cost

    def count(self, *, cached: bool, attempts: int, latency_s: float) -> None:
        with self._lock:
            if cached:
                self._counts["cached_calls"] += 1
            elif attempts:
                self._counts["calls"] += 1
                self._counts["retries"] += attempts - 1
                self._latency_s += latency_s


class SessionStopped(ProviderError):
    """The session refused to send a request. The kind and the message are those of the first cause."""


def _has_tokens(spend: Mapping[str, Any]) -> bool:
    return bool(spend["input_tokens"] or spend["output_tokens"])


def bound(model: Model, session: ModelSession) -> Model:
    """`model` at the address of the session's `ModelBinding`, if it has that name, with any settings."""
    own = session.model
    if isinstance(own, ModelBinding) and isinstance(model, str) and bare_name(model) == bare_name(own.name):
        return attrs.evolve(own, name=model)
    return model


def current_session() -> ModelSession:
    """The active session, or a new one if none is active."""
    return _active.get() or ModelSession()


def default_model() -> str | None:
    """The name of the active session's model, else `POC_MODEL`, else None."""
    session = _active.get()
    return str(session.model) if session and session.model else CoreSettings.read().model
