"""Finds what `poc mine` wrote, and keeps it the same for the length of a run."""

from __future__ import annotations

import gc
import logging
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from poc import BadInput
from poc_sales.settings import SalesSettings

STORE_FILE, GRAPH_FILE = "precedents.sqlite", "graph.json"
BUNDLED_STORE = Path(__file__).with_name(STORE_FILE)

T = TypeVar("T")
log = logging.getLogger(__name__)

_held: weakref.WeakValueDictionary[Path, Any] = weakref.WeakValueDictionary()
_stamps: dict[Path, tuple[int, ...]] = {}
_warned: set[tuple[int, ...]] = set()


def mined_file(given: str | Path | None, name: str) -> Path | None:
    """The file itself or the one in a folder: `given`, else the folder `POC_MINED`, else None."""
    chosen = given or SalesSettings.read().mined
    if not chosen:
        return None
    path = Path(str(chosen)).expanduser()
    path = path / name if path.is_dir() or not given else path
    if not path.is_file():
        source = "" if given else ", where POC_MINED points"
        raise BadInput(f"There is no {path}{source}. Make it with `poc mine SOURCE --out DIR`.")
    return path.resolve()


def read_once(path: Path, read: Callable[[Path], T]) -> T:
    """`read(path)`, or what an engine that is still in use read from there.

    A run builds an engine for each episode and keeps its first one to the end. So every episode gets the
    same content, even if the file is mined again meanwhile.
    """
    status = path.stat()
    stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
    if path in _held and _stamps[path] != stamp and stamp not in _warned:
        gc.collect()  # an engine of a finished run may only be waiting for this
    content: T | None = _held.get(path)
    if content is None:
        content = _held[path] = read(path)
        _stamps[path] = stamp
    elif _stamps[path] != stamp and stamp not in _warned:
        _warned.add(stamp)
        log.warning("%s has changed. Its earlier content is used until no engine holds it.", path)
    return content
