"""`Catalog`: look up by id the items that plugins provide through one hook, or that code registers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from poc.errors import BadInput
from poc.plugins import manager

T = TypeVar("T")


class Catalog(Generic[T]):
    def __init__(
        self, hook: str, noun: str, *, key: Callable[[T], str], accepts: Callable[[object], bool]
    ) -> None:
        self.noun = noun
        self._hook = hook
        self._key = key
        self._accepts = accepts

    def registrations(self) -> dict[str, manager.Registration]:
        return manager.current().registrations(self._hook, self._checked_key)

    def has(self, name: str) -> bool:
        return name in self.registrations()

    def get(self, name: str) -> T:
        registered = self.registrations()
        if name not in registered:
            raise manager.unknown(self.noun, name, registered)
        item: T = registered[name].item
        return item

    def all(self) -> list[T]:
        """Every item, sorted by id."""
        return [registration.item for _, registration in sorted(self.registrations().items())]

    def register(self, item: T, *, replace: bool = False) -> T:
        name = self._checked_key(item)
        registered = self.registrations()
        if name in registered and not replace:
            raise BadInput(
                f"The {self.noun} {name!r} is already registered. Pass replace=True to replace it."
            )
        registered[name] = manager.Registration(item, None)
        return item

    def _checked_key(self, item: T) -> str:
        if not self._accepts(item):
            raise TypeError(f"{repr(item)[:80]} is not a valid {self.noun} declaration")
        name = self._key(item)
        if not isinstance(name, str) or not name:
            raise BadInput(f"Every {self.noun} needs a non-empty text id, not {name!r}.")
        return name
