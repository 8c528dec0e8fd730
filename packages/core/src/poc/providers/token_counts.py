"""Reads the token counts that a server or an agent reports, whichever fields it puts them in."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TypedDict

Numbers = Mapping[str, float]
"""The numbers in a usage table, by name in lower case and without underscores."""

# They cover OpenAI, Anthropic, Gemini, Bedrock, Ollama, the gateways to them, and agent frameworks.
_PROMPT = ("prompttokens", "prompttokencount", "requesttokens", "promptevalcount")
_INPUT = ("inputtokens", *_PROMPT)
_OUTPUT = ("outputtokens", "completiontokens", "candidatestokencount", "responsetokens", "evalcount")
_TOTAL = ("totaltokens", "totaltokencount")
_CACHE_READS = (
    "cachedtokens",
    "cachedinputtokens",
    "cachereadtokens",
    "cacheread",
    "cachedcontenttokencount",
    "promptcachehittokens",
    "numcachedtokens",
)
_CACHE_WRITES = ("cachewritetokens", "cachecreationtokens", "cachecreation")
# Anthropic and Bedrock leave these out of `input_tokens`.
_CACHE_READS_APART = ("cachereadinputtokens",)
_CACHE_WRITES_APART = ("cachecreationinputtokens", "cachewriteinputtokens")
_DETAILS = (
    "prompttokensdetails",
    "inputtokensdetails",
    "inputtokendetails",
    "completiontokensdetails",
    "outputtokensdetails",
)
_LARGEST = 1e15


class TokenCounts(TypedDict):
    """The fields of `Completion`. Input includes the cache's part, and output includes thinking."""

    input_tokens: int | None
    output_tokens: int | None
    cached_input_tokens: int
    cache_write_tokens: int


def token_counts(usage: object) -> TokenCounts:
    """A server's counts. One that is missing is None, as are both if it reports only zeros."""
    counts = counts_in(numbers_in(usage))
    if counts["input_tokens"] == counts["output_tokens"] == 0:
        counts["input_tokens"] = counts["output_tokens"] = None
    return counts


def reasoning_tokens(usage: object) -> int:
    return _count(numbers_in(usage), "reasoningtokens")


def numbers_in(usage: object) -> Numbers:
    """The numbers in a usage table and in its tables of details. Other values are left out."""
    numbers: dict[str, float] = {}
    for written, value in usage.items() if isinstance(usage, Mapping) else ():
        name = str(written).lower().replace("_", "")
        if name in _DETAILS:
            for detail, number in numbers_in(value).items():
                numbers[detail] = max(number, numbers.get(detail, 0))
        elif isinstance(value, int | float | str) and not isinstance(value, bool):
            with suppress(ValueError, OverflowError):
                if 0 <= (number := float(value)) < _LARGEST:
                    numbers[name] = max(number, numbers.get(name, 0))
    return numbers


def largest(numbers: Numbers, *names: str) -> float | None:
    """The largest number under any of these names. Gateways fill the spellings they do not use with 0."""
    return max((numbers[name] for name in names if name in numbers), default=None)


def counts_in(numbers: Numbers) -> TokenCounts:
    """The counts, with cached input and thinking counted once wherever they were listed."""
    read, wrote = largest(numbers, *_INPUT), largest(numbers, *_OUTPUT)
    cached = _count(numbers, *_CACHE_READS, *_CACHE_READS_APART)
    stored = _count(numbers, *_CACHE_WRITES, *_CACHE_WRITES_APART)
    if read is not None and wrote is not None:
        wrote += _count(numbers, "thoughtstokencount")
        thought, total = _count(numbers, "reasoningtokens"), _count(numbers, *_TOTAL)
        in_cache, unexplained = cached + stored, total - read - wrote
        anthropic_shape = not _count(numbers, *_PROMPT, *_CACHE_READS, *_CACHE_WRITES)
        if anthropic_shape or in_cache > read or (unexplained == in_cache and unexplained != thought):
            read += in_cache
        # xAI lists its thinking beside `completion_tokens`. Gemini shows it only in the total.
        if total > read + wrote:
            wrote = total - read
        elif thought > wrote:
            wrote += thought
    return TokenCounts(
        input_tokens=None if read is None else int(read),
        output_tokens=None if wrote is None else int(wrote),
        cached_input_tokens=cached,
        cache_write_tokens=stored,
    )


def _count(numbers: Numbers, *names: str) -> int:
    return int(largest(numbers, *names) or 0)
