"""Fills `{{value}}` and `${VARIABLE}` into a request. It works on parsed JSON, so nothing needs escaping."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

TEXT_VALUES = ("message", "transcript", "context", "business_rules", "conversation_id", "session_id")
JSON_VALUES = ("messages", "dialog_history", "opp_meta")

SLOT = re.compile(r"\{\{\s*(?P<value>[^{}]*?)\s*\}\}|\$\{(?P<variable>[^{}]*)\}")
_ABSENT = object()


def strings(template: object) -> Iterator[str]:
    """Every string in a JSON value, except the keys."""
    if isinstance(template, str):
        yield template
    elif isinstance(template, Mapping | list):
        for part in template.values() if isinstance(template, Mapping) else template:
            yield from strings(part)


def slots(template: object, kind: str) -> set[str]:
    """The names of the `value` or the `variable` slots in a template."""
    return {
        slot[kind] for text in strings(template) for slot in SLOT.finditer(text) if slot[kind] is not None
    }


class Filler:
    """Fills templates for one request. A field whose value is None, as a first session id is, is left out."""

    def __init__(self, values: Mapping[str, Any], variables: Mapping[str, str]) -> None:
        self._values = values
        self._variables = variables

    def json(self, template: Any) -> Any:
        """A string that is one slot becomes that value. In a list, a list's items take the slot's place."""
        if isinstance(template, str):
            if (slot := SLOT.fullmatch(template)) and slot["value"]:
                return _ABSENT if self._values[slot["value"]] is None else self._values[slot["value"]]
            return self._text(template, str)
        if isinstance(template, Mapping):
            filled = {name: self.json(part) for name, part in template.items()}
            return {name: value for name, value in filled.items() if value is not _ABSENT}
        if not isinstance(template, list):
            return template
        items = []
        for part in template:
            if (value := self.json(part)) is not _ABSENT:
                items += value if isinstance(part, str) and isinstance(value, list) else [value]
        return items

    def headers(self, template: Mapping[str, str]) -> dict[str, str]:
        known = {name for name, value in self._values.items() if value is not None}
        return {
            name.lower(): self._text(text, str)
            for name, text in template.items()
            if slots(text, "value") <= known
        }

    def url(self, template: str) -> str:
        """Values are percent-encoded, so that none can change where the request goes."""
        return self._text(template, lambda text: quote(text, safe=""))

    def _text(self, template: str, escaped: Callable[[str], str]) -> str:
        def filled(slot: re.Match[str]) -> str:
            if slot["variable"]:
                return self._variables[slot["variable"]]
            value = self._values[slot["value"]]
            return "" if value is None else escaped(str(value))

        return SLOT.sub(filled, template)
