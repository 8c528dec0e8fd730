"""Derive 64 dice rolls from one hash, for speed."""

from __future__ import annotations

from hashlib import blake2b

from poc import Luck

FACES = 32
FRACTIONS = tuple(face / (FACES - 1) for face in range(FACES))
"""Each face as a number from 0 to 1."""

_FACE_OF_BYTE = bytes(byte % FACES for byte in range(256))


def roll(luck: Luck, *key: str | int) -> bytes:
    """64 independent dice, each from 0 to 31. Every use reads a fixed position, so no draw shifts another."""
    return blake2b(luck.seed(*key).to_bytes(8)).digest().translate(_FACE_OF_BYTE)
