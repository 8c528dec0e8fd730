"""Turns any model server's error response into a `ProviderError` of the right kind."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from poc.providers.errors import ProviderError

_MAX_SEARCHED_CHARACTERS = 4000

# A plain 429 often mentions billing or a per-minute quota too, so only these exact words count.
_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit_exceeded|billing_error"
    r"|billing_hard_limit|credit balance is too low|insufficient credits"
)
_CONTEXT = re.compile(
    r"context[ _](length|size|window)|exceed_context|prompt is too long"
    r"|maximum model length|request_too_large"
)
_BAD_KEY = re.compile(
    r"authentication_error|invalid_api_key|(invalid|incorrect) (x-)?api.key|api key not valid"
)
_NO_MODEL = re.compile(
    r"model_not_found|model_not_supported|not a valid model|(unknown|invalid) model"
    r"|\bmodel\b[^{}]{0,120}(not found|does not exist)"
)
_REFUSED = re.compile(r"moderation|flagged|content_filter|content_policy")
_NO_ROUTE = re.compile(r"no endpoints found that (can handle|support)")
_NO_SCHEMA = re.compile(r"response_format|json.schema|output_config|structured.output|requested parameters")

_BY_STATUS = {
    401: "auth",
    402: "quota",
    403: "auth",
    404: "unknown_model",
    407: "auth",
    408: "read_timeout",
    409: "overload",
    413: "context_length",
    429: "rate_limit",
    501: "bad_request",
}
_STATUS_BY_WORD = {"rate_limit": 429, "rate limit": 429, "permission_error": 403, "invalid_request": 400}


def error_in(body: object) -> object:
    """The error in a body, or None. Routers send one with HTTP 200 once generation has begun."""
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    first = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    return body.get("error") or first.get("error") or (body if body.get("object") == "error" else None)


def classify(status: int, headers: Mapping[str, str], content: bytes) -> ProviderError:
    try:
        body: Any = json.loads(content)
    except (ValueError, RecursionError):
        body = content.decode(errors="replace")
    error = error_in(body) or body
    said = error.get("message") or error.get("detail") or error if isinstance(error, dict) else error
    words = str(error)[:_MAX_SEARCHED_CHARACTERS].lower()
    wait = retry_after(headers)
    kind = _kind(status if status >= 300 else _inner_status(error, words), words, wait)
    if 300 <= status < 400:
        said = "a redirect, which is not followed. Give the final address as the base URL."
    return ProviderError(
        kind,
        f"HTTP {status}: {said}",
        status=status,
        retry_after=wait,
        unsupported=_unsupported(words) if kind == "bad_request" else None,
    )


def _inner_status(error: object, words: str) -> int:
    """The HTTP status that an error inside a 200 response stands for."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    if re.fullmatch(r"[45][0-9][0-9]", code):
        return int(code)
    if any(pattern.search(words) for pattern in (_BAD_KEY, _NO_MODEL, _REFUSED)):
        return 400
    return next((status for word, status in _STATUS_BY_WORD.items() if word in words), 500)


def _kind(status: int, words: str, wait: float | None) -> str:
    if status == 402 and wait is not None:
        return "rate_limit"
    if _QUOTA.search(words):
        return "quota"
    if status in (401, 429):
        return _BY_STATUS[status]
    if _CONTEXT.search(words):
        return "context_length"
    if status >= 500:
        return _BY_STATUS.get(status, "overload")
    for pattern, kind in (
        (_BAD_KEY, "auth"),
        (_NO_ROUTE, "bad_request"),
        (_NO_MODEL, "unknown_model"),
        (_REFUSED, "refusal"),
    ):
        if pattern.search(words):
            return kind
    return "config" if status < 400 else _BY_STATUS.get(status, "bad_request")


def _unsupported(words: str) -> str | None:
    if _NO_SCHEMA.search(words):
        return "schema"
    return "temperature" if "temperature" in words and "support" in words else None


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds to wait, from a Retry-After header given in milliseconds, seconds or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            seconds = float(headers.get(name, "")) * unit
            if 0 <= seconds < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(0.0, mktime_tz(date) - time.time())
    return None
