"""A turn's events for the record. Most are never read, so they are built when first asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from poc import Event

Recipe = tuple[Any, ...]
"""A function that returns an `Event`, then its arguments. Nothing may change those afterwards."""


class Happenings(Sequence[Event]):
    def __init__(self, recipes: list[Recipe]) -> None:
        self._recipes = recipes

    @cached_property
    def _events(self) -> list[Event]:
        return [recipe[0](*recipe[1:]) for recipe in self._recipes]

    def __getitem__(self, index: Any) -> Any:
        return self._events[index]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._recipes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._events == list(other)

    def __repr__(self) -> str:
        return repr(self._events)
