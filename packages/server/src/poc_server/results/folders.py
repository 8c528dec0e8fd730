"""Finds the results folders under the root. An id is looked up among them, and is never used as a path."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import attrs

from poc.errors import BadInput
from poc.runner.load import stored_arms
from poc.store.manifest import MANIFEST, Manifest
from poc_server.settings import Settings

_DEPTH = 4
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


def find_folders(settings: Settings) -> dict[str, Folder]:
    """Every run under the root, by id. Hidden folders and symbolic links are left out."""
    root, found = results_root(settings), {}
    for path, changed_at in _runs_in(root, 0):
        relative = os.fsencode(path.relative_to(root).as_posix())
        name = (relative if path != root else os.fsencode(root.name)).decode(errors="replace")
        own = _COMPARISON.fullmatch(name) if path != root else None
        id = own[1] if own else sha256(relative).hexdigest()[:24]
        found[id] = Folder(id, name, path, changed_at)
    return found


def _runs_in(path: Path, depth: int) -> Iterator[tuple[Path, float]]:
    # A folder may be unreadable, or deleted while this looks at it.
    with suppress(OSError):
        marker = path / MANIFEST if (path / MANIFEST).is_file() else path if stored_arms(path) else None
        if marker:
            yield path, marker.stat().st_mtime
        # The root may be a run itself, and still holds the server's comparisons.
        if depth == 0 or (not marker and depth < _DEPTH):
            with os.scandir(path) as entries:
                names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
            for name in names:
                if not name.startswith("."):
                    yield from _runs_in(path / name, depth + 1)
