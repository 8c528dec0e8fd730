"""Reads the token counts in a reply, whichever fields its server puts them in."""

from __future__ import annotations

from typing import Any, TypedDict

_CACHE_READS = (
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "prompt_cache_hit_tokens",
    "cache_read_input_tokens",
    "cached_tokens",
    "num_cached_tokens",
)
_CACHE_WRITES = (
    "prompt_tokens_details.cache_write_tokens",
    "prompt_tokens_details.cache_creation_tokens",
    "cache_creation_input_tokens",
)
_REASONING = (
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "reasoning_tokens",
)


class TokenCounts(TypedDict):
    """The fields of `Completion`. Input includes the cache's part, and output includes thinking."""

    input_tokens: int | None
    output_tokens: int | None
    cached_input_tokens: int
    cache_write_tokens: int


def token_counts(usage: object) -> TokenCounts:
    """A count that is missing or not a number is None, as are both if the server reports only zeros."""
    read = _count(usage, "prompt_tokens", "input_tokens")
    wrote = _count(usage, "completion_tokens", "output_tokens")
    cached, stored = _count(usage, *_CACHE_READS) or 0, _count(usage, *_CACHE_WRITES) or 0
    thought, total = reasoning_tokens(usage), _count(usage, "total_tokens") or 0
    if read is not None and wrote is not None:
        apart = cached + stored
        unexplained = total - read - wrote
        anthropic_shape = _count(usage, "prompt_tokens", "input_tokens_details.cached_tokens") is None
        if anthropic_shape or apart > read or (unexplained == apart and unexplained != thought):
            read += apart
        # xAI lists its thinking beside `completion_tokens`. Gemini shows it only in the total.
        if total > read + wrote:
            wrote = total - read
        elif thought > wrote:
            wrote += thought
        if not (read or wrote):
            read = wrote = None
    return TokenCounts(
        input_tokens=read, output_tokens=wrote, cached_input_tokens=cached, cache_write_tokens=stored
    )


def reasoning_tokens(usage: object) -> int:
    return _count(usage, *_REASONING) or 0


def _count(usage: object, *paths: str) -> int | None:
    """The largest count at any of the dotted paths. Gateways fill the spellings they do not use with 0."""
    counts = []
    for path in paths:
        value: Any = usage
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if isinstance(value, str) and value.isdecimal():
            value = float(value)
        if isinstance(value, int | float) and 0 <= value < 2**53:
            counts.append(int(value))
    return max(counts, default=None)
