"""A lookup by id over what plugins offer through one hook, plus what is registered by hand."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from poc import plugins
from poc.errors import BadInput, Unknown

T = TypeVar("T")


class Catalog(Generic[T]):
    def __init__(
        self, hook: str, noun: str, *, key: Callable[[T], str], accepts: Callable[[object], bool]
    ) -> None:
        self.noun = noun
        self._hook = hook
        self._key = key
        self._accepts = accepts

    def offers(self) -> dict[str, plugins.Offer]:
        return plugins.current().offers(self._hook, self._checked_key)

    def has(self, name: str) -> bool:
        return name in self.offers()

    def get(self, name: str) -> T:
        offers = self.offers()
        if name not in offers:
            raise Unknown(f"{Unknown.among(self.noun, name, offers)}{plugins.current().hint()}")
        item: T = offers[name].item
        return item

    def all(self) -> list[T]:
        """Every item, sorted by id."""
        return [offer.item for _, offer in sorted(self.offers().items())]

    def register(self, item: T, *, replace: bool = False) -> T:
        name = self._checked_key(item)
        offers = self.offers()
        if name in offers and not replace:
            raise BadInput(
                f"The {self.noun} {name!r} is already registered. Pass replace=True to replace it."
            )
        offers[name] = plugins.Offer(item, None)
        return item

    def _checked_key(self, item: T) -> str:
        if not self._accepts(item):
            raise TypeError(f"{repr(item)[:80]} is not a valid {self.noun} declaration")
        name = self._key(item)
        if not isinstance(name, str) or not name:
            raise BadInput(f"Every {self.noun} needs a non-empty text id, not {name!r}.")
        return name
