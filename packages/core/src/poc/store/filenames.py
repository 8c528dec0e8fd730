"""Turns ids and labels into safe, unique file names. A name that is already safe is kept."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

_MAX_BYTES = 150
_PLAIN = re.compile(r"[\w\[(][\w .,+=#@()\[\]-]*(?<![ .])")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*@\d+", re.IGNORECASE)


class Names:
    """Assigns the file names in one folder. Names that differ only in case clash, as on many disks."""

    def __init__(self, existing: Iterable[str] = ()) -> None:
        self._holders = {_folded(name): name for name in existing}

    def of(self, text: str) -> str:
        plain = _PLAIN.fullmatch(text) and not _RESERVED.fullmatch(text) and len(text.encode()) <= _MAX_BYTES
        if plain and self._holders.setdefault(_folded(text), text) == text:
            return text
        return hashed_name(text)


def hashed_name(text: str) -> str:
    """A slug, a tilde and a hash. Names that are kept as written have no tilde, so none can clash."""
    slug = re.sub(r"[^A-Za-z0-9=_-]+", "_", text).strip("_-")[-60:]
    return f"{slug or 'id'}~{sha256(text.encode()).hexdigest()[:12]}"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
