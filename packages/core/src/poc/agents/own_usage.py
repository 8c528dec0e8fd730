"""Counts the model use that an agent reports itself, as `usage` in its telemetry."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakSet

from poc.errors import BadInput
from poc.providers import ProviderError
from poc.providers.list_prices import ListPrice, list_price
from poc.providers.prices import Price
from poc.providers.session import ModelSession, current_session
from poc.providers.token_counts import counts_in, largest, numbers_in

_COST = ("cost", "totalcost", "totalprice")
_CALLS = ("calls", "requests")
_MAKERS = ("openai", "anthropic")
_UNNAMED = "unnamed"
_NO_PRICE = (
    "The cost cap cannot be enforced: the agent's own usage has no price. Have it report a cost, "
    "or add its model to the price table. The row agent/* prices any agent."
)

_capped: WeakSet[ModelSession] = WeakSet()
"""The sessions with a cap that an agent's own usage has counted towards."""


class OwnUsage(NamedTuple):
    """What an agent says that one reply took."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    latency_s: float = 0.0


def read_usage(meta: Mapping[str, Any]) -> OwnUsage | None:
    """The usage in an engine's telemetry: one table or a list. None unless each gives tokens or a cost."""
    given = meta.get("usage")
    parts = [_read(part, meta.get("model")) for part in (given if isinstance(given, list) else [given])]
    known = [part for part in parts if part]
    if not known or len(known) < len(parts):
        return None
    calls, read, wrote, costs, _ = zip(*known, strict=True)
    return OwnUsage(sum(calls), sum(read), sum(wrote), None if None in costs else sum(costs))


def charge(usage: OwnUsage) -> None:
    """Count the usage towards the run's caps. Stops the run if it has a cost cap and this has no price."""
    session = current_session()
    if usage.cost is None and session.max_cost is not None:
        session.stop(ProviderError("config", _NO_PRICE))
        session.raise_if_stopped()
    session.charge(usage.input_tokens, usage.output_tokens, usage.cost)
    if session.max_tokens is not None or session.max_cost is not None:
        _capped.add(session)


async def check_caps() -> None:
    """Stop the run, and raise `ProviderError`, if agents' own usage has taken it to a cap."""
    if _capped and (session := current_session()) in _capped:
        try:
            async with session.room_for(0, 0.0):
                pass
        except ProviderError as error:
            session.stop(error)
            raise


def _read(given: object, model: object) -> OwnUsage | None:
    if not isinstance(given, Mapping):
        return None
    numbers = numbers_in(given)
    cost, calls = largest(numbers, *_COST), largest(numbers, *_CALLS)
    # Beside a cost, the counts are optional.
    counts = counts_in(numbers if cost is None else {"inputtokens": 0, "outputtokens": 0, **numbers})
    read, wrote = counts["input_tokens"], counts["output_tokens"]
    if read is None or wrote is None:
        return None
    if cost is None and not (read or wrote):
        cost = 0.0
    elif cost is None and (price := _price(given.get("model") or model)):
        cost = price.cost(read, wrote, counts["cached_input_tokens"], counts["cache_write_tokens"])
    return OwnUsage(int(bool(read or wrote or cost) if calls is None else calls), read, wrote, cost)


def _price(model: object) -> Price | ListPrice | None:
    """The model's price, or else that of `agent/*`, or else that of a bare name under its maker."""
    name = model if isinstance(model, str) and model else _UNNAMED
    if price := _known_price(name) or _known_price(f"agent/{name}"):
        return price
    # Frameworks and servers name a model without its provider.
    for maker in _MAKERS if name != _UNNAMED else ():
        if listed := list_price(maker, name, None):
            return _known_price(f"{maker}/{name}") or listed
    return None


def _known_price(name: str) -> Price | ListPrice | None:
    try:
        return current_session().price(name)
    except BadInput:
        return None
