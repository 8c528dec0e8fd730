"""Changes a request that a server refuses into one that it takes, and says what was changed."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import attrs

from poc.providers import prompts
from poc.providers.errors import ProviderError
from poc.providers.models import ResolvedModel
from poc.providers.prompted_tools import uses_tools, with_tools_in_prompt
from poc.providers.protocol import THINKING_FIELDS, ChatRequest

_DENIED = re.compile(
    r"unsupported|not\W(?:\w+\W){0,2}(?:support|enable|allow|permit|availab|accept|implement|recogni)"
    r"|n't (?:support|accept|allow)|no.support|unrecogni[sz]ed|unknown|unexpected (?:\w+ )?(?:role|field)"
    r"|extra.(?:inputs|forbidden)|requires? -|no endpoints|only .{0,40} supported|must alternate|unavailable"
    r"|disabled|incompatible|must be one of|invalid (?:\w+ )?role|input should be 'user'"
)
_TOOLS = r"\btools\b(?![.\[]\d)|\btool.(?:use|choice|calling)|function.call|for_function|'tool'|tool role"
_EFFORT = r"reasoning(?!_(?:content|details))|\beffort\b|\bthink(?:ing)?\b"
_SCHEMA = (
    r"response.?format|json.(?:schema|mode)|output_config(?!\.effort)|structured.output|response.mime"
    r"|response_schema|guided.decoding|grammar"
)
_LIMIT = r"max.?(?:completion.?|output.?|new.?)?tokens"
_SYSTEM = r"\bsystem\b|\bdeveloper\b|roles must alternate|only user and assistant"
_TOO_HIGH = re.compile(
    r"too (?:large|high|big)|at most|less than|greater than|maximum|range|exceed|limit of|[<>]|between"
)
_ANY_PARAMETER = "requested parameters"
_SMALLEST_LIMIT = 256
_OTHER_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@attrs.frozen
class Change:
    """One change to a request. `subject` is the value it is about, since a server may take another value."""

    kind: str
    subject: Any = None
    to: Any = None


@attrs.frozen
class _Remedy:
    """`applies` tells whether a request has what was refused. `note` is formatted with the change."""

    applies: Callable[[ChatRequest, Change], bool]
    apply: Callable[[ChatRequest, Change], ChatRequest]
    note: str


def _dropping(setting: str) -> _Remedy:
    return _Remedy(
        lambda request, change: getattr(request, setting) == change.subject,
        lambda request, _: attrs.evolve(request, **dict[str, Any]({setting: None})),
        f"{setting}={{subject}} was dropped, because the server does not take it",
    )


def _without_field(request: ChatRequest, change: Change) -> ChatRequest:
    kept = {name: value for name, value in request.extra_body.items() if name != change.subject}
    return attrs.evolve(request, extra_body=kept)


def _without_earlier_thinking(request: ChatRequest, _: Change) -> ChatRequest:
    messages = [{k: v for k, v in m.items() if k not in THINKING_FIELDS} for m in request.messages]
    return attrs.evolve(request, messages=messages)


# They are applied in this order, since some add what a later one changes, such as a system message.
_REMEDIES = {
    "tools": _Remedy(
        lambda request, _: uses_tools(request),
        lambda request, _: with_tools_in_prompt(request),
        "tools were described in the prompt, because the server does not take them",
    ),
    "effort_for_tools": _Remedy(
        lambda request, _: bool(request.tools) and request.reasoning_effort != "none",
        lambda request, _: attrs.evolve(request, reasoning_effort="none"),
        "calls with tools used reasoning_effort=none, because the server takes tools only then",
    ),
    "schema": _Remedy(
        lambda request, change: request.schema is not None and json.dumps(request.schema) == change.subject,
        lambda request, _: prompts.with_schema_in_prompt(request),
        "a JSON schema was given in the prompt, because the server does not enforce it",
    ),
    "temperature": _dropping("temperature"),
    "reasoning_effort": _dropping("reasoning_effort"),
    "extra_body": _Remedy(
        lambda request, change: change.subject in request.extra_body,
        _without_field,
        "{subject} in extra_body was dropped, because the server does not take it",
    ),
    "limit_field": _Remedy(
        lambda request, change: request.limit_field == change.subject,
        lambda request, change: attrs.evolve(request, limit_field=change.to),
        "the token limit was sent as {to}, because the server does not take {subject}",
    ),
    "max_tokens": _Remedy(
        lambda request, change: request.max_tokens > change.to,
        lambda request, change: attrs.evolve(request, max_tokens=change.to),
        "max_tokens was lowered to {to}, the most that the server takes",
    ),
    "earlier_thinking": _Remedy(
        lambda request, _: any(field in m for m in request.messages for field in THINKING_FIELDS),
        _without_earlier_thinking,
        "thinking was not sent back with tool results, because the server does not take it",
    ),
    "system": _Remedy(
        lambda request, _: any(m["role"] in prompts.SYSTEM_ROLES for m in request.messages),
        lambda request, _: prompts.without_system_role(request),
        "the system prompt was sent as the user's text, because the server does not take that role",
    ),
}
_ORDER = list(_REMEDIES)


def adapt(request: ChatRequest, changes: set[Change]) -> tuple[ChatRequest, list[Change]]:
    """The request after the changes that concern it, and those changes."""
    made = []
    for change in sorted(changes, key=lambda change: (_ORDER.index(change.kind), repr(change))):
        remedy = _REMEDIES[change.kind]
        if remedy.applies(request, change):
            request = remedy.apply(request, change)
            made.append(change)
    return request, made


def note_on(change: Change) -> str:
    subject = f"{change.subject:g}" if isinstance(change.subject, float) else change.subject
    return _REMEDIES[change.kind].note.format(subject=subject, to=change.to)


def from_the_start(model: ResolvedModel, request: ChatRequest) -> set[Change]:
    """The changes that need no refusal: the provider never sends that setting, or the user asked for it."""
    dropped = {change for change in _of_settings(request) if change.kind not in model.spec.settings}
    return dropped | ({Change("tools")} if model.settings.tools_in_prompt else set())


def remedy_for(error: ProviderError, sent: ChatRequest, tried: set[Change]) -> Change | None:
    """The change that this refusal calls for. If it names several parts, the first is the one refused."""
    words = error.message.lower()
    # llama.cpp answers with HTTP 500 when the model's chat template refuses something.
    refused = error.kind == "bad_request" or (error.status in (200, 500) and _DENIED.search(words))
    ranked: list[tuple[int, int, Change]] = []
    for change, pattern in _candidates(sent, words):
        if change in tried or not _REMEDIES[change.kind].applies(sent, change):
            continue
        if change.kind == error.unsupported:
            return change
        if refused and pattern and (found := re.search(pattern, words)):
            ranked.append((found.start(), len(ranked), change))
    return min(ranked)[2] if ranked else None


def _of_settings(request: ChatRequest) -> Iterator[Change]:
    for setting in ("temperature", "reasoning_effort"):
        if (value := getattr(request, setting)) is not None:
            yield Change(setting, value)
    yield from (Change("extra_body", name) for name in request.extra_body)


def _candidates(sent: ChatRequest, words: str) -> Iterator[tuple[Change, str | None]]:
    """Each possible change, with the words that would call for it in this message."""
    denied = bool(_DENIED.search(words))
    about_tools, about_effort = re.search(_TOOLS, words), re.search(_EFFORT, words)
    # A server that refuses tools together with something else takes them once that is gone.
    yield Change("effort_for_tools"), "^" if about_tools and about_effort else None
    schema = "^" if about_tools and re.search(_SCHEMA, words) else f"{_SCHEMA}|{_ANY_PARAMETER}"
    yield Change("schema", json.dumps(sent.schema)), schema
    thinking = r"reasoning_(?:content|details)|thinking_blocks|messages\b.{0,80}\breasoning\b"
    yield Change("earlier_thinking"), thinking if denied else None
    for change in _of_settings(sent):
        name = re.escape(change.subject.lower()).replace("_", "_?") if change.kind == "extra_body" else ""
        own = {"temperature": "temperature", "reasoning_effort": _EFFORT}.get(change.kind, rf"\b{name}\b")
        yield change, f"{own}|{_ANY_PARAMETER}"
    if limit := _highest_limit(words, sent.max_tokens):
        yield Change("max_tokens", to=limit), _LIMIT
    elif sent.limit_field in _OTHER_LIMIT_FIELD and not _TOO_HIGH.search(words):
        other = _OTHER_LIMIT_FIELD[sent.limit_field]
        yield Change("limit_field", sent.limit_field, other), f"{sent.limit_field}|{other}"
    # Without a denial, words about tools or roles point to a mistake in the request, which must show.
    yield Change("tools"), f"{_TOOLS}|{_ANY_PARAMETER}" if denied else None
    yield Change("system"), _SYSTEM if denied else None


def _highest_limit(words: str, sent: int) -> int | None:
    """The limit that a message such as "max_tokens: 90000 > 64000" gives."""
    # A message that counts the prompt too gives no limit that holds for other calls.
    if not _TOO_HIGH.search(words) or re.search(r"\b(?:prompt|inputs?)\W+(?:tokens|length)", words):
        return None
    said = re.sub(r"^http \d+:|(?<=\d),(?=\d{3}\b)", "", words)
    numbers = re.findall(r"(?<![\w.-])(\d{3,9})(?![\w-])( \(exclusive)?", said)
    limits = [int(number) - bool(exclusive) for number, exclusive in numbers]
    return max((limit for limit in limits if _SMALLEST_LIMIT <= limit < sent), default=None)
