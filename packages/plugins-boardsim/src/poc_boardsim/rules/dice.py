"""Many small draws for the price of one, which is most of what keeps a round fast."""

from __future__ import annotations

from hashlib import blake2b

from poc import Luck

COUNT = 64
FACES = 32
FRACTIONS = tuple(face / (FACES - 1) for face in range(FACES))
"""Each face as a number from 0 to 1."""

_FACE_OF_BYTE = bytes(byte % FACES for byte in range(256))


def roll(luck: Luck, *key: str | int) -> bytes:
    """`COUNT` independent dice. Each use reads a fixed position, so no draw depends on an earlier one."""
    return blake2b(luck.seed(*key).to_bytes(8)).digest().translate(_FACE_OF_BYTE)
