"""Finds out which column of an export holds what."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated

import attrs
from pydantic import BeforeValidator

from poc.files import Content

_NOT_A_LETTER = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Normalise a name, so that `Conversation ID`, `conversation_id` and `conversationId` are equal."""
    return _NOT_A_LETTER.sub("", name).casefold()


_Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [folded(name) for name in names.split()])]


class _KnownNames(Content):
    columns: dict[str, _Names]
    values: dict[str, _Names]


_KNOWN_NAMES = _KnownNames.beside(__file__)
VALUES = {meaning: frozenset(words) for meaning, words in _KNOWN_NAMES.values.items()}


@attrs.frozen
class WantedColumns:
    """The fields to look for. `named` holds the user's own column for a field, which must then exist."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    named: Mapping[str, str] = attrs.field(factory=dict)

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each field that the header has. A column serves one field."""
        names = [folded(name) for name in header]
        found = {name: names.index(folded(own)) for name, own in self.named.items() if folded(own) in names}
        for name in (*self.required, *self.optional):
            if name not in self.named:
                usual = _KNOWN_NAMES.columns.get(name, (folded(name),))
                places = (names.index(spelling) for spelling in usual if spelling in names)
                if (place := next((p for p in places if p not in found.values()), None)) is not None:
                    found[name] = place
        return found

    def missing(self, header: Sequence[str]) -> list[str]:
        found = self.find(header)
        return [name for name in self.required if name not in found]

    def outranking(self, header: Sequence[str]) -> set[str]:
        """The usual names that would win a field from the column that has it in this header."""
        found = {name: folded(header[place]) for name, place in self.find(header).items()}
        usual = {name: _KNOWN_NAMES.columns[name] for name in found.keys() - self.named.keys()}
        return {rival for name, names in usual.items() for rival in names[: names.index(found[name])]}

    def advice(self, name: str) -> str:
        if name in self.named:
            return f"no column {self.named[name]!r} (given as --{name})"
        return f"no column for the {name} (name it with --{name} COLUMN)"
