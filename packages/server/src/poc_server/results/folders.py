"""Finds the results folders under the root. An id is looked up among them, and is never used as a path."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import attrs

from poc.errors import BadInput
from poc.runner.load import stored_arms
from poc.store.manifest import MANIFEST, Manifest
from poc_server.settings import Settings

_DEPTH = 4
_KEPT_S = 30
"""How long a scan is reused if no run was added or removed. A resumed run moves up the list after this."""
_SETTLED_NS = 2 * 10**9
"""A folder's time may be this coarse, so one that changed more recently could change again unseen."""
_COMPARISON = re.compile(r"comparison-([0-9a-f]{32})")


@attrs.frozen
class Folder:
    id: str
    """The comparison's id if the server played it, and otherwise a hash of `name`."""
    name: str
    """Its path from the root."""
    path: Path
    changed_at: float

    def title_and_arms(self) -> tuple[str, list[str]]:
        manifest = self._manifest()
        return manifest.title or self.name, manifest.arms or list(stored_arms(self.path))

    def is_tournament(self) -> bool:
        return bool(self._manifest().matches)

    def _manifest(self) -> Manifest:
        try:
            return Manifest.read(self.path)
        except BadInput:
            return Manifest()  # One from a later release is still listed. Opening it says why it fails.


def results_root(settings: Settings) -> Path:
    return Path(settings.results_dir).expanduser().resolve()


def comparison_path(settings: Settings, id: str) -> Path:
    """Where a comparison is kept. `id` is a stored job's, which the server made."""
    return results_root(settings) / f"comparison-{id}"


@attrs.frozen
class _Scan:
    root: Path
    started_ns: int
    folders: dict[str, Folder]
    searched: dict[Path, int | None]
    """The time of each folder that was searched for runs. Adding or removing a run changes one of them."""

    def is_current(self) -> bool:
        return 0 <= time.time_ns() - self.started_ns < _KEPT_S * 10**9 and all(
            then is not None and then < self.started_ns - _SETTLED_NS and then == _changed_ns(path)
            for path, then in self.searched.items()
        )


_last_scan: _Scan | None = None


def find_folders(settings: Settings) -> Mapping[str, Folder]:
    """Every run under the root, by id. Hidden folders and symbolic links are left out."""
    global _last_scan
    root, scan = results_root(settings), _last_scan
    if not (scan and scan.root == root and scan.is_current()):
        _last_scan = scan = _scanned(root)
    return scan.folders


def _changed_ns(path: Path) -> int | None:
    with suppress(OSError):
        return path.lstat().st_mtime_ns
    return None


def _scanned(root: Path) -> _Scan:
    scan = _Scan(root, time.time_ns(), {}, {})
    for path, changed_at in _runs_in(root, 0, scan.searched):
        relative = os.fsencode(path.relative_to(root).as_posix())
        name = (relative if path != root else os.fsencode(root.name)).decode(errors="replace")
        own = _COMPARISON.fullmatch(name) if path != root else None
        id = own[1] if own else sha256(relative).hexdigest()[:24]
        scan.folders[id] = Folder(id, name, path, changed_at)
    return scan


def _runs_in(path: Path, depth: int, searched: dict[Path, int | None]) -> Iterator[tuple[Path, float]]:
    searched[path] = _changed_ns(path)
    # A folder may be unreadable, or deleted while this looks at it.
    with suppress(OSError):
        has_manifest = (path / MANIFEST).is_file()
        is_run = has_manifest or bool(stored_arms(path))
        if is_run:
            if depth:
                del searched[path]
            yield path, (path / MANIFEST if has_manifest else path).stat().st_mtime
        # The root may be a run itself, and still holds the server's comparisons.
        if depth == 0 or (not is_run and depth < _DEPTH):
            with os.scandir(path) as entries:
                names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
            for name in names:
                if not name.startswith("."):
                    yield from _runs_in(path / name, depth + 1, searched)
