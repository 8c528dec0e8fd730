"""Turns any model server's error response into a `ProviderError` of the right kind."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from poc.providers.errors import ProviderError
from poc.providers.retries import TOTAL_WAIT_S

_MAX_SEARCHED_CHARACTERS = 4000
_MAX_DEPTH = 8


def _near(subject: str, state: str) -> str:
    """A pattern for the two in one sentence, in either order."""
    return rf"(?:{subject})[^.]{{0,60}}(?:{state})|(?:{state})[^.]{{0,60}}(?:{subject})"


# These fields quote the prompt or the model, whose words must not pass for the server's.
_QUOTING_FIELDS = ("input", "flagged_input", "failed_generation", "request", "body")
_NOT_THE_SERVERS_WORDS = re.compile(r"https?://\S+|'input': .*?(?=\{'type': |$)", re.DOTALL)

_USED_UP = r"exceed|reach|exhaust|insufficient|too low|out of|used all|deplet|not enough|run out|ran out"
_QUOTA_CODE = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit_exceeded|blocked_api_access"
    r"|billing_(?:error|hard_limit|not_active)|exceeded_current_quota|arrearage"
)
_NO_MONEY = re.compile(
    r"enable billing|payment required|"
    + _near(
        r"credit|\bbalance\b|funds|\bspend|usage.limit|key limit|(?<!thinking )(?<!token )budget\b", _USED_UP
    )
)
# A plain 429 often mentions billing or a per-minute quota too, so these count only with another status.
_NO_QUOTA = re.compile(_near(r"quota|billing|(?:monthly|daily|weekly) limit", _USED_UP))
_PER_DAY = re.compile(r"per.(?:day|month)|daily|monthly")
_CONTEXT = re.compile(
    r"context[ _](length|size|window|limit)|exceed_context|(prompt|input) is too long|maximum model length"
    r"|request_too_large|maximum prompt length|too many input tokens|input token count[^.]{0,40}exceeds"
    r"|inputs\W+tokens \+"
)
_LIMIT_TOO_HIGH = re.compile(r"max_(?:completion_)?tokens\W+must be less")
_BAD_KEY = re.compile(
    r"authentication.(?:error|fail)|unauthenticated|location is not supported|unsupported_country|"
    + _near(
        r"api.?(?:key|token)|access.token|subscription.key|credentials",
        r"valid|incorrect|wrong|expired|missing|revoked|leaked|not found|disabled|blocked|required",
    )
    + r"|(?:organi[sz]ation|account|workspace|project)[^.]{0,30}(?:disabled|suspended|deactivated|restricted)"
)
_NO_MODEL = re.compile(
    r"model_not_found|model_not_supported|not a valid model|(unknown|invalid)[ _]model|deploymentnotfound"
    r"|\bmodel\b[^{}]{0,120}(not found|not exist|decommissioned|retired|no longer (?:available|supported))"
    r"|unexpected model name"
)
_REFUSED = re.compile(
    r"moderation|flagged|content.(?:filter|policy|management)|safety system|usage policy|content exists risk"
)
_NO_ROUTE = re.compile(r"no endpoints found that (can handle|support)")
_BAD_GENERATION = re.compile(r"tool_use_failed|json_validate_failed|output_parse_failed")
_WAIT = re.compile(r"(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[hms])[a-z]* ?)+)")
_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?(ms|milli|[hms]|$)")
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1.0, "": 1.0, "m": 60.0, "h": 3600.0}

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
    498: "overload",
    501: "bad_request",
}
_STATUS_BY_WORD = {
    "rate_limit": 429,
    "rate limit": 429,
    "resource_exhausted": 429,
    "permission_error": 403,
    "invalid_request": 400,
}


def error_in(body: object) -> object:
    """The error in a body, or None. Routers send one with HTTP 200 once generation has begun."""
    if isinstance(body, list) and body:
        body = body[0]  # Gemini wraps its errors in a list.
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
    fields = list(_fields(error))
    words = _NOT_THE_SERVERS_WORDS.sub("", ". ".join(text for _, text in fields)[:_MAX_SEARCHED_CHARACTERS])
    words, wait = words.lower(), retry_after(headers)
    meant = status if status >= 300 else _inner_status(error, words)
    if wait is None and (meant == 429 or meant >= 500):
        wait = _wait_in_body(fields, words)
    said = _said(fields)
    if 300 <= status < 400:
        said = "a redirect, which is not followed. Give the final address as the base URL."
    kind = _kind(meant, words, wait)
    wait = None if kind == "quota" else wait
    return ProviderError(kind, f"HTTP {status}: {said}", status=status, retry_after=wait)


def _fields(value: object, name: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Every value in an error, with its field's name. Routers pass on their host's error as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if depth > _MAX_DEPTH or value is None or name in _QUOTING_FIELDS:
        return
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _fields(part, name if key == "seconds" else key, depth + 1)
    elif isinstance(value, list) and name == "loc":
        yield name, ".".join(map(str, value))
    elif isinstance(value, list):
        for part in value:
            yield from _fields(part, name, depth + 1)
    else:
        yield name, str(value)


def _said(fields: list[tuple[str, str]]) -> str:
    """The server's message. It starts with the parameter at fault, if only another field names that."""
    sentences = [text for name, text in fields if name in ("", "message", "msg", "detail", "error", "raw")]
    said = " ".join(dict.fromkeys(sentences or [text for _, text in fields]))
    said = re.sub(r", 'input': .*?(?=\{'type': |$)", "} ", said[:_MAX_SEARCHED_CHARACTERS], flags=re.DOTALL)
    named = [text for name, text in fields if name in ("param", "loc") and text not in said]
    return f"{', '.join(named)}: {said}" if named else said


def _inner_status(error: object, words: str) -> int:
    """The HTTP status that an error inside a 200 response stands for."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    if re.fullmatch(r"[45][0-9][0-9]", code):
        return int(code)
    if any(pattern.search(words) for pattern in (_BAD_KEY, _NO_MODEL, _REFUSED, _NO_MONEY)):
        return 400
    return next((status for word, status in _STATUS_BY_WORD.items() if word in words), 500)


def _kind(status: int, words: str, wait: float | None) -> str:
    if status == 402 and wait is not None:
        return "rate_limit"
    if _QUOTA_CODE.search(words):
        return "quota"
    if status == 429:
        return "quota" if _lasting(words, wait) else "rate_limit"
    if _NO_MONEY.search(words):
        return "quota"
    if status == 401:
        return "auth"
    if _CONTEXT.search(words) and not _LIMIT_TOO_HIGH.search(words):
        return "context_length"
    if status >= 500:
        return _BY_STATUS.get(status, "overload")
    for pattern, kind in (
        (_BAD_GENERATION, "malformed"),
        (_NO_QUOTA, "quota"),
        (_BAD_KEY, "auth"),
        (_NO_ROUTE, "bad_request"),
        (_NO_MODEL, "unknown_model"),
        (_REFUSED, "refusal"),
    ):
        if pattern.search(words):
            return kind
    return "config" if status < 400 else _BY_STATUS.get(status, "bad_request")


def _lasting(words: str, wait: float | None) -> bool:
    """Whether a 429 is about money or a day's allowance, which no short wait restores."""
    # Gemini names a quota such as `RequestsPerDayPerProject`, and asks for a short wait all the same.
    if "perday" in words:
        return True
    soon = wait is not None and wait <= TOTAL_WAIT_S
    return not soon and bool(_NO_MONEY.search(words) or _PER_DAY.search(words))


def _wait_in_body(fields: list[tuple[str, str]], words: str) -> float | None:
    """The seconds in a field such as Gemini's `retryDelay`, or in a sentence such as "try again in 1m2s"."""
    for name, text in fields:
        if found := re.fullmatch(r"retry_?(?:delay|after)_?(?:seconds|(ms))?", name.lower()):
            return _seconds(text + (found[1] or ""))
    return _seconds(found[1]) if (found := _WAIT.search(words)) else None


def _seconds(text: str) -> float | None:
    parts = _DURATION.findall(text[:40]) if text[:1].isdigit() else []
    return sum(float(number) * _SECONDS[unit] for number, unit in parts) if parts else None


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
