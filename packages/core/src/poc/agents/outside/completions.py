"""Reads an agent's chat completion by the rules that hold for a model's."""

from __future__ import annotations

from typing import Any

from pydantic import ValidationError

from poc.agents.replies import (
    SENT_BACK,
    Reply,
    Unreadable,
    calls_given,
    shown,
    telemetry,
    text_of,
    tool_calls_of,
    unanswered,
)
from poc.errors import describe_invalid
from poc.providers import Completion, ProviderError
from poc.providers.thinking import without_thinking

_UNFINISHED = {"truncated": "truncated", "refusal": "refusal", "aborted": "aborted"}
"""The error for each way of not finishing. Any other is a malformed reply."""


def read_completion(body: Any, after_calls: bool, model: str | None = None) -> Reply:
    """Its text and telemetry. Raises `ProviderError` if it is no answer; `after_calls` allows no content."""
    from poc.providers.error_parsing import error_in

    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]} if not error_in(body):
            calls = tool_calls_of(calls_given(message))
        case _:
            raise Unreadable(f"It has no choices[0].message, so use http[config=FILE]. It is {shown(body)}")
    completion = _completion(body, choice, calls)
    if completion.finish != "stop":
        reasons = (choice.get(name) for name in ("finish_reason", "native_finish_reason"))
        reason = ", ".join(dict.fromkeys(filter(None, reasons))) or "missing"
        raise unfinished(completion.finish, reason)
    text = without_thinking(written := completion.text or "")
    if not (text or calls) and (written.strip() or completion.thinking):
        raise ProviderError("malformed", "answered with thinking and nothing else.")
    if completion.text is None and not (calls or after_calls):
        raise ProviderError("malformed", "answered with no content.")
    meta = {"model": model or body.get("model"), "tool_calls": calls, "usage": _usage(body)}
    thinking = {name: value for name, value in completion.thinking.items() if value is not None}
    return text, telemetry(meta | unanswered(message) | {SENT_BACK: thinking})


def unfinished(finish: str, reason: str) -> ProviderError:
    kind = _UNFINISHED.get(finish, "malformed")
    return ProviderError(kind, f"did not finish its reply (finish_reason {reason}).")


def _completion(body: dict[str, Any], choice: dict[str, Any], calls: list[dict[str, Any]]) -> Completion:
    """Read the reply as a model's is read. An agent's calls have more shapes, and its refusal is speech."""
    from poc.providers.openai_chat import completion_of

    message = choice["message"]
    content = message.get("content")
    if not content and message.get("refusal"):
        content = message["refusal"]
    if isinstance(content, list) and all(isinstance(part, str) for part in content):
        content = text_of(content)
    plain = message | {"content": content, "refusal": None, "tool_calls": [{"function": c} for c in calls]}
    try:
        return completion_of(body | {"choices": [choice | {"message": plain}]})
    except ValidationError as error:
        raise Unreadable(f"It is not a chat reply: {describe_invalid(error)}.") from None


def _usage(body: dict[str, Any]) -> Any:
    match usage := body.get("usage"):
        case {"prompt_tokens": 0, "completion_tokens": 0, **rest} if "cost" not in rest:
            return None  # A server that does not count fills these required fields with zeros.
    return usage
