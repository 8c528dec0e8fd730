"""Counts the model use that an agent reports itself, as `usage` in its telemetry."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakSet

from poc.errors import BadInput
from poc.providers import ProviderError
from poc.providers.list_prices import list_price
from poc.providers.session import ModelSession, current_session
from poc.providers.token_counts import reasoning_tokens

# In lower case and without underscores. They cover OpenAI, Anthropic, Gemini, Bedrock, Ollama and LangChain.
_INPUT = ("inputtokens", "prompttokens", "prompttokencount", "requesttokens", "promptevalcount")
_OUTPUT = ("outputtokens", "completiontokens", "candidatestokencount", "responsetokens", "evalcount")
_TOTAL = ("totaltokens", "totaltokencount")
_CACHED = (
    "cachedinputtokens",
    "cachedtokens",
    "cachereadtokens",
    "cacheread",
    "cachedcontenttokencount",
    "promptcachehittokens",
    "numcachedtokens",
)
_CACHED_APART = "cachereadinputtokens"
_WRITTEN_APART = ("cachecreationinputtokens", "cachewriteinputtokens")
_DETAILS = ("prompttokensdetails", "inputtokensdetails", "inputtokendetails")
_THOUGHT_APART = "thoughtstokencount"
_COST = ("cost", "totalcost", "totalprice")
_CALLS = ("calls", "requests")
_MAKERS = ("openai", "anthropic")
_UNNAMED = "unnamed"
_LARGEST = 1e15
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
    fields = _fields(given)
    for details in _DETAILS:
        if isinstance(fields.get(details), Mapping):
            fields = _fields(fields[details]) | fields
    read, wrote, cost = (_number(fields, *names) for names in (_INPUT, _OUTPUT, _COST))
    if cost is None and (read is None or wrote is None):
        return None
    cached_apart = _number(fields, _CACHED_APART) or 0
    cached = _number(fields, *_CACHED) or cached_apart
    stored = _number(fields, *_WRITTEN_APART) or 0
    if "inputtokens" in fields:
        # Anthropic and Bedrock leave cached tokens out of this count.
        read = (read or 0) + cached_apart + stored
    wrote, thought = (wrote or 0) + (_number(fields, _THOUGHT_APART) or 0), reasoning_tokens(given)
    # Some servers count reasoning beside the output, or only in the total.
    wrote += thought if thought > wrote else 0
    tokens = int(read or 0), int(max(wrote, (_number(fields, *_TOTAL) or 0) - (read or 0)))
    if cost is None:
        name = fields.get("model") or model
        cost = _priced(name, *tokens, int(cached), int(stored)) if any(tokens) else 0.0
    calls = _number(fields, *_CALLS)
    return OwnUsage(int(any(tokens) or bool(cost)) if calls is None else int(calls), *tokens, cost)


def _fields(table: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name).lower().replace("_", ""): value for name, value in table.items()}


def _number(fields: Mapping[str, Any], *names: str) -> float | None:
    for name in names:
        if name in fields and not isinstance(fields[name], bool):
            try:
                number = float(fields[name])
            except (TypeError, ValueError, OverflowError):
                number = math.nan
            if 0 <= number < _LARGEST:
                return number
    return None


def _priced(model: object, read: int, wrote: int, cached: int, stored: int) -> float | None:
    """The cost at the model's price, or else at that of `agent/*`, or else at a bare name's list price."""
    name = model if isinstance(model, str) and model else _UNNAMED
    for candidate in (name, f"agent/{name}"):
        try:
            price = current_session().price(candidate)
        except BadInput:
            continue
        if price:
            return price.cost(read, wrote, cached, stored)
    # Frameworks and servers name a model without its provider.
    for maker in _MAKERS if name != _UNNAMED else ():
        if listed := list_price(maker, name, None):
            return listed.cost(read, wrote, cached, stored)
    return None
