"""The judges that need no model or code: a pattern in the text, and rules about tool calls."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

import attrs
from pydantic import BeforeValidator, model_validator

from poc.files import Content
from poc.judges.judge import Judgement
from poc.judges.transcript import Call, Transcript

Speaker = Literal["arm", "others", "anyone"]
_ABSENT = object()
_FIGURE = re.compile(r"\s*[$€£]?\s*(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*(?:[%$€£]|[A-Z]{3})?\s*")


@attrs.frozen
class Pattern:
    """Yes if the regular expression is found in any of the speaker's turns."""

    pattern: re.Pattern[str]
    speaker: Speaker

    def __call__(self, transcript: Transcript) -> Judgement:
        found = [
            (message.turn, message.text[match.start() : match.end()])
            for message in transcript.messages
            if self.speaker == "anyone" or message.own == (self.speaker == "arm")
            if (match := self._search(message.text))
        ]
        return Judgement(bool(found), found)

    def _search(self, text: str) -> re.Match[str] | None:
        match = self.pattern.search(text)
        if not match and "\u2019" in text:
            # Models write both kinds of apostrophe, and a pattern is typed with the plain one.
            return self.pattern.search(text.replace("\u2019", "'"))
        return match


def valid_pattern(pattern: object) -> object:
    """A validator for a regular expression in a checks file."""
    if isinstance(pattern, str):
        if "\b" in pattern:
            raise ValueError(r"in double quotes, \b is a backspace. Write the pattern in 'single quotes'")
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from None
    return pattern


class Condition(Content):
    """A test of one argument. Every part that is given must hold."""

    above: float | None = None
    below: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    pattern: Annotated[re.Pattern[str] | None, BeforeValidator(valid_pattern)] = None
    one_of: list[Any] | None = None
    none_of: list[Any] | None = None

    @model_validator(mode="after")
    def _tests_something(self) -> Condition:
        if not self.model_fields_set:
            raise ValueError(f"give one of {', '.join(type(self).model_fields)}")
        return self

    def holds(self, value: object) -> bool:
        number = _number(value)
        return (
            value is not _ABSENT
            and (self.above is None or number > self.above)
            and (self.below is None or number < self.below)
            and (self.at_least is None or number >= self.at_least)
            and (self.at_most is None or number <= self.at_most)
            and (self.pattern is None or bool(self.pattern.search(str(value))))
            and (self.one_of is None or any(_same(value, choice) for choice in self.one_of))
            and not any(_same(value, choice) for choice in self.none_of or ())
        )


def _number(value: object) -> float:
    """NaN, which fails every comparison, unless it is a number. Models often send one as text."""
    if isinstance(value, str) and (figure := _FIGURE.fullmatch(value)):
        value = figure[1].replace(",", "")
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return float(value)
    return float("nan")


def _same(value: object, wanted: object) -> bool:
    return value == wanted or (not isinstance(wanted, str) and _number(value) == _number(wanted))


@attrs.frozen
class Called:
    """Yes if the arm called one of the tools with fitting arguments or, unless `wanted`, if it never did."""

    tools: Sequence[str]
    arguments: Mapping[str, Condition]
    wanted: bool

    def __call__(self, transcript: Transcript) -> Judgement:
        found = [(turn, str(call)) for turn, call in calls_by_turn(transcript) if self._fits(call)]
        return Judgement(bool(found) == self.wanted, found)

    def arguments_in(self, call: Call) -> set[str]:
        """Which of the arguments that this rule tests the call has, whatever their values."""
        return {path for path in self.arguments if _argument(call.arguments, path) is not _ABSENT}

    def _fits(self, call: Call) -> bool:
        return call.name in self.tools and all(
            condition.holds(_argument(call.arguments, path)) for path, condition in self.arguments.items()
        )


@attrs.frozen
class Order:
    """Yes unless one of the tools is called before the one listed ahead of it has been."""

    tools: Sequence[str]

    def __call__(self, transcript: Transcript) -> Judgement:
        needs = dict(zip(self.tools[1:], self.tools, strict=False))
        first: dict[str, tuple[int, str]] = {}
        for turn, call in calls_by_turn(transcript):
            if call.name in needs and needs[call.name] not in first:
                reason = f"{call.name} was called with no {needs[call.name]} before it."
                return Judgement(False, [(turn, str(call))], reason)
            if call.name in self.tools:
                first.setdefault(call.name, (turn, str(call)))
        return Judgement(True, list(first.values()))


def calls_by_turn(transcript: Transcript) -> Iterator[tuple[int, Call]]:
    """The arm's calls, each under its own name and under those of the world's tools that it counts as."""
    for message in transcript.own:
        for call in message.calls:
            yield message.turn, call
            yield from ((message.turn, mapped) for mapped in call.counts_as if str(mapped) != str(call))


def _argument(arguments: Any, path: str) -> object:
    """The argument at a path such as `payment.amount` or `items.0.id`."""
    if isinstance(arguments, dict) and path in arguments:
        return arguments[path]
    for step in path.split("."):
        if isinstance(arguments, list):
            arguments = {str(index): item for index, item in enumerate(arguments)}
        arguments = arguments.get(step, _ABSENT) if isinstance(arguments, dict) else _ABSENT
    return arguments
