"""Plays a plain function of the messages, sync or async, as an engine."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from poc.agents.exchanges import show
from poc.agents.outside.completions import read_completion, unfinished
from poc.agents.outside.conversation import Conversation, OutsideAgent
from poc.agents.replies import (
    Unreadable,
    blocks_of,
    calls_given,
    shown,
    telemetry,
    text_of,
    tool_calls_of,
    unanswered,
)
from poc.agents.timeouts import in_thread
from poc.agents.tools.toolbox import MAPPING
from poc.errors import BadInput, Unknown
from poc.files.json_values import strict_json
from poc.providers import ProviderError
from poc.providers.finishes import finish_of
from poc.providers.protocol import THINKING_FIELDS

_OFFERED = ("context", "conversation_id")
"""A function gets these too, if it has parameters of these names."""
_RETURNS = 'Return text, {"text": ..., "tool_calls": [...], "usage": {...}} or a list of messages.'
_ROLES = {"ai": "assistant", "human": "user"}


def takes_messages(function: Callable[..., Any], given: Collection[str]) -> bool:
    """Whether this is a function of the messages, and not an engine's factory or its `produce`.

    It is if its first parameter is named `messages`, or is the only one that still needs a value.
    """
    parameters = _parameters(function)
    if isinstance(function, type) or not parameters or parameters[0].name in given:
        return False
    if parameters[0].name == "messages":
        return True
    if (
        inspect.iscoroutinefunction(function)
        and len(parameters) >= 3
        and not _asks_for_more(parameters, given)
    ):
        # An async function that can take the three arguments of `produce` gets them, whatever their names.
        return False
    return not is_produce(function) and _needed(parameters, [*given, *_OFFERED]) == [parameters[0].name]


def _asks_for_more(parameters: Iterable[inspect.Parameter], given: Collection[str]) -> bool:
    return any(parameter.name in (*given, *_OFFERED) for parameter in parameters)


def is_produce(function: Callable[..., Any]) -> bool:
    """Whether it is written to take the three arguments of `produce`."""
    parameters = _parameters(function)
    return len(parameters) >= 3 and parameters[0].name == "opp_meta"


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def _needed(parameters: Iterable[inspect.Parameter], given: Collection[str]) -> list[str]:
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return [p.name for p in named if p.default is p.empty and p.name not in given]


class FunctionAgent(OutsideAgent):
    """Calls `function(messages, **params)`. A sync function runs in a thread, so that episodes overlap."""

    def __init__(self, function: Callable[..., Any], /, **params: Any) -> None:
        name, rest = getattr(function, "__name__", "The function"), _parameters(function)[1:]
        names = [parameter.name for parameter in rest]
        mapped = None if "tools" in names else params.pop("tools", None)
        super().__init__(getattr(function, MAPPING, None) if mapped is None else mapped)
        self.function = function
        self._params = params
        self._wanted = [offered for offered in _OFFERED if offered in names and offered not in params]
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in rest):
            for unknown in sorted(params.keys() - names):
                raise Unknown.among(f"{name} parameter", unknown, names)
        for missing in _needed(rest, [*params, *_OFFERED]):
            raise BadInput(
                f"{name} needs a value for {missing}. Give it a default, or write [{missing}=VALUE] after "
                f"the arm. Besides the messages, a function is offered {' and '.join(_OFFERED)}."
            )

    async def answer(self, conversation: Conversation) -> tuple[str, dict[str, Any]]:
        offered = {"context": lambda: conversation.context, "conversation_id": lambda: self.conversation_id}
        keywords = {name: offered[name]() for name in self._wanted}
        messages = copy.deepcopy(conversation.with_tools)
        show("sent", {"messages": messages, **keywords})

        def call() -> Any:
            result = self.function(messages, **keywords, **self._params)
            return _joined(result) if inspect.isgenerator(result) else result

        result = call() if inspect.iscoroutinefunction(self.function) else await in_thread(call)
        while inspect.isawaitable(result):
            result = await result
        if inspect.isasyncgen(result):
            result = _joined([piece async for piece in result])
        show("received", result)
        try:
            return _read(result, {message.get("tool_call_id") for message in conversation.exchange} - {None})
        except ProviderError as error:
            raise ProviderError(error.kind, f"The function {error.message}") from None

    def advice(self, conversation: Conversation) -> list[str]:
        if "context" in self._wanted:
            return []
        return [
            "It is not told the scenario's facts, terms or rules. To get them, add a parameter `context`."
        ]


def _joined(pieces: Iterable[object]) -> str:
    """The text that a function yields. A model's stream has None for a chunk without text."""
    text = ""
    for piece in pieces:
        if not isinstance(piece, str | None):
            raise Unreadable(f"The function yielded {type(piece).__name__} {shown(piece)}. Yield only text.")
        text += piece or ""
    return text


def _read(result: object, answered: Collection[object]) -> tuple[str, dict[str, Any]]:
    match strict_json(result):
        case str(text) if isinstance(result, str):
            return text, {}
        case [str() | None as text, dict() | None as meta] if isinstance(result, tuple):
            return text or "", telemetry(meta or {})
        case {"choices": [{"message": dict()}, *_]} as whole:
            return read_completion(whole, bool(answered))
        case {"text": _} | {"tool_calls": _} as fields if "content" not in fields:
            return text_of(fields.pop("text", None)), telemetry((fields.pop("meta", None) or {}) | fields)
        case {"content": _} as message:
            return _of_messages([message])
        case {"messages": [*messages]} | [*messages] if messages and all(
            isinstance(m, dict) for m in messages
        ):
            return _of_messages(_after(answered, [plain for m in messages for plain in _as_chat(m)]))
    raise Unreadable(f"The function returned {type(result).__name__} {shown(result)}. {_RETURNS}")


def _as_chat(item: dict[str, Any]) -> list[dict[str, Any]]:
    """Anthropic's tool results, and the calls and results of OpenAI's Responses API, as chat messages."""
    match item:
        case {"type": "function_call"}:
            return [{"role": "assistant", "tool_calls": [item | {"id": item.get("call_id")}]}]
        case {"type": "function_call_output"}:
            return [{"role": "tool", "tool_call_id": item.get("call_id"), "content": item.get("output")}]
    return [
        {"role": "tool", "tool_call_id": block.get("tool_use_id"), "content": block.get("content")}
        for block in blocks_of(item, "tool_result")
    ] or [item]


def _after(answered: Collection[object], messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Leave out the calls that were answered for the function, which it may return with the rest."""
    ends = [index + 1 for index, message in enumerate(messages) if message.get("tool_call_id") in answered]
    return messages[max(ends, default=0) :]


def _of_messages(messages: list[dict[str, Any]]) -> tuple[str, dict[str, Any]]:
    """Read chat messages. Only those after the last from the user are this turn's."""
    roles = [_role(message) for message in messages]
    start = max((index + 1 for index, role in enumerate(roles) if role == "user"), default=0)
    new = list(zip(roles[start:], messages[start:], strict=True))
    own = [message for role, message in new if role == "assistant"]
    if not own:
        raise Unreadable(f"The function returned no new message from the assistant. {_RETURNS}")
    about = (own[-1].get("response_metadata") or {}) | own[-1]
    reason = str(about.get("finish_reason") or about.get("stop_reason") or "")
    if (finish := finish_of(reason)[0]) != "stop":
        raise unfinished(finish, reason)
    results = {message.get("tool_call_id"): message.get("content") for role, message in new if role == "tool"}
    calls = []
    for given in (call for message in own for call in calls_given(message)):
        (call,) = tool_calls_of([given])
        if "id" in given and given["id"] in results:
            call["result"] = results[given["id"]]
        calls.append(call)
    usage = [message.get("usage") or message.get("usage_metadata") for message in own]
    model = own[-1].get("model") or (own[-1].get("response_metadata") or {}).get("model_name")
    meta = {"model": model, "tool_calls": calls, "usage": usage if any(usage) else None}
    text = text_of(own[-1].get("content"))
    thought = any(own[-1].get(name) or blocks_of(own[-1], name) for name in (*THINKING_FIELDS, "thinking"))
    if thought and not (text.strip() or calls):
        raise ProviderError("malformed", "answered with thinking and nothing else.")
    return text, telemetry(meta | (unanswered(own[-1]) if roles[-1] == "assistant" else {}))


def _role(message: Mapping[str, Any]) -> str:
    role = str(message.get("role") or message.get("type") or "assistant")
    return _ROLES.get(role, role)
