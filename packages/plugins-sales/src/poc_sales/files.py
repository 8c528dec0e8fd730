"""Writes a file so that a reader finds either the old one or the whole new one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from poc import BadInput


def check_free(*paths: Path) -> None:
    for path in paths:
        if path.exists():
            raise BadInput(f"{path} exists. Choose another --out, or pass --overwrite.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write. It becomes `path` if the block ends well."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()
