"""Randomness that is looked up by key instead of drawn from a stream."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from statistics import NormalDist
from typing import TypeVar

from poc.errors import BadInput

T = TypeVar("T")
Key = str | int

_BITS = 52  # so that a derived seed survives JavaScript's numbers
_SCALE = 2.0**-_BITS
_NORMAL = NormalDist()


class Luck:
    """Seeded randomness: the same key gives the same draw in any process, whatever was drawn before.

    Two arms therefore get the same random events however differently they play:

        luck = Luck(state.seed, state.turn)
        if luck.chance(0.2, "leak", seat): ...
    """

    __slots__ = ("_key",)

    def __init__(self, *key: Key) -> None:
        self._key = key

    def at(self, *key: Key) -> Luck:
        """A `Luck` whose key is this one's followed by `key`."""
        return Luck(*self._key, *key)

    def seed(self, *key: Key) -> int:
        """A whole number from 0 to 2**52 - 1."""
        digest = blake2b(ascii(self._key + key).encode(), digest_size=8).digest()
        return int.from_bytes(digest) >> (64 - _BITS)

    def uniform(self, *key: Key) -> float:
        """A number strictly between 0 and 1."""
        return (self.seed(*key) + 0.5) * _SCALE

    def between(self, low: float, high: float, *key: Key) -> float:
        """A uniform draw between `low` and `high`."""
        return low + (high - low) * self.uniform(*key)

    def chance(self, probability: float, *key: Key) -> bool:
        """True with this probability. For one key, raising the probability never turns True into False."""
        return self.uniform(*key) < probability

    def normal(self, *key: Key) -> float:
        """A draw with mean 0 and standard deviation 1."""
        return _NORMAL.inv_cdf(self.uniform(*key))

    def choice(self, items: Sequence[T], *key: Key) -> T:
        """One of the items, each as likely. There must be at least one."""
        return items[self.seed(*key) % len(items)]

    def shuffled(self, items: Iterable[T], *key: Key) -> list[T]:
        """A new list of the items, in an order that depends only on the key and their number."""
        order = sorted(enumerate(items), key=lambda pair: self.seed(*key, pair[0]))
        return [item for _, item in order]


def whole_seed(seed: int) -> int:
    """The seed as a plain int. `Luck` hashes a key's repr, and numpy's integers have a different one."""
    try:
        return int(operator.index(seed))
    except TypeError:
        raise BadInput(f"A seed is a whole number, not {seed!r}.") from None
