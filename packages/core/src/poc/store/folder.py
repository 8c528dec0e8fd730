"""One arm's results on disk: `{arm}/{scenario_id}.json`, and `{scenario_id}@2.json` for later repeats."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from poc.errors import BadInput, PocError
from poc.files.atomic import PARTIAL, WriteError, replacing
from poc.store.filenames import Names, hashed_name
from poc.store.result import NewerFormat, Score, read_score_fields

DEFAULT_RESULTS = "benchmark_results"
"""The folder under which runs are kept, unless another is named."""


class NotStored(PocError, OSError):
    """A result could not be written. Results stored earlier are intact."""


class ArmFolder:
    def __init__(self, path: Path, label: str) -> None:
        self.path = path
        self.label = label
        self.damaged: list[Path] = []
        self._names: Names | None = None

    def read(self) -> Iterator[tuple[Score, Mapping[str, Any] | None]]:
        """Each result with its config (None in a legacy file). Unreadable files are added to `damaged`."""
        for path in self._files():
            try:
                result = {"scenario_id": path.stem, **read_score_fields(path), "arm": self.label}
                yield Score.of(result, path), result.get("config")
            except NewerFormat:
                raise
            except BadInput:
                self.damaged.append(path)

    def place(self, scenario_id: str, repeat: int) -> Path:
        if self._names is None:
            self._names = Names(path.stem for path in self._files())
        return self.path / f"{self._names.of(scenario_id)}{f'@{repeat + 1}' if repeat else ''}.json"

    def write(self, path: Path, content: bytes) -> None:
        """Write a result. A damaged file at that path is first renamed to `*.damaged`."""
        if path in self.damaged:
            path.replace(path.with_name(f"{path.name}.damaged"))
        write_atomically(path, content)

    @contextmanager
    def held(self) -> Iterator[ArmFolder]:
        """Lock the folder against other runs."""
        lock = self.path.with_name(f".{self.path.name}.lock")
        busy = f"Another run is writing to {self.path}. Wait, or use another folder."
        with locked(lock, self.path, busy, f"Cannot store results in {self.path}"):
            for leftover in self.path.glob(f".*{PARTIAL}"):
                leftover.unlink()
            yield self

    def _files(self) -> list[Path]:
        try:
            with os.scandir(self.path) as entries:
                names = [entry.name for entry in entries if entry.name.endswith(".json") and entry.is_file()]
        except OSError:
            return []
        return [self.path / name for name in sorted(names) if not name.startswith(".")]


def arm_folders(directory: Path, labels: Sequence[str]) -> list[ArmFolder]:
    existing = [path.name for path in directory.glob("*/")]
    names = Names(existing)
    chosen = [hashed_name(label) if hashed_name(label) in existing else names.of(label) for label in labels]
    return [ArmFolder(directory / name, label) for name, label in zip(chosen, labels, strict=True)]


@contextmanager
def locked(file: Path, folder: Path, busy: str, failed: str) -> Iterator[None]:
    """Make the folder and hold the lock `file`. The operating system releases it if the process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(file, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise BadInput(busy) from None
    except OSError as error:
        raise BadInput(f"{failed}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def write_atomically(path: Path, content: bytes) -> None:
    try:
        with replacing(path) as partial:
            partial.write_bytes(content)
    except WriteError as error:
        raise NotStored(f"{error} Earlier results are kept.") from None
