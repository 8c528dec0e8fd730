"""Atomic file writes: after a crash a file is either the old one or the complete new one."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from poc.errors import BadInput, PocError

PARTIAL = ".partial"


class WriteError(BadInput, OSError):
    """A file could not be written. Any earlier version of it is unchanged."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write a file atomically: the block writes the temporary path, which then replaces `path`.

    Missing folders are created. If the block raises, `path` is unchanged. A disk error becomes `BadInput`.
    """
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        yield partial
        partial.replace(path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError) and not isinstance(error, PocError):
            raise WriteError(f"Cannot write {path}: {error.strerror or error}.") from None
        raise
