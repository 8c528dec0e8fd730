"""Reports on results folders, fit for a reply: without secrets or the server's paths."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from poc.errors import BadInput, PocError
from poc.runner.load import load_report
from poc_server.comparisons.request import SAVED_REPORTS
from poc_server.errors import NotFound
from poc_server.plugin_api.services import Services
from poc_server.redact import redacted
from poc_server.results.folders import Folder, find_folders

if TYPE_CHECKING:
    from poc.report import Report

T = TypeVar("T")
Kind = Literal["json", "html", "csv"]

_CACHED_REPORTS = 4


async def in_folder(services: Services, id: str, work: Callable[[Folder], T]) -> T:
    """Do `work` on a run's folder, in a thread. Raises `NotFound` if no folder has that id."""

    def run() -> T:
        if not (folder := find_folders(services.settings).get(id)):
            raise NotFound(f"No results folder under POC_RESULTS_DIR has the id {id[:80]!r}.")
        try:
            return work(folder)
        except PocError as error:
            raise BadInput(shown(str(error), folder)) from None

    return await asyncio.to_thread(run)


async def saved_report(services: Services, id: str) -> dict[str, str] | None:
    """A comparison's report by kind, if it is from release 0.1.0, which kept no results folder."""
    with suppress(NotFound):
        return (await services.documents(SAVED_REPORTS).get(id)).data
    return None


async def report_text(services: Services, id: str, kind: Kind) -> str:
    if saved := await saved_report(services, id):
        return saved[kind]
    return await in_folder(services, id, lambda folder: shown(_rendered(report_of(folder), kind), folder))


def shown(text: str, folder: Folder) -> str:
    """The text without secrets, and with the folder's name in place of its path."""
    return redacted(text.replace(str(folder.path), folder.path.name))


def report_of(folder: Folder) -> Report:
    """The folder's report. It is read again after anything was played, judged or labelled there."""
    # A result is written by renaming, which changes the time of its arm's folder.
    patterns, stamps = ["*", ".judgements/*"], []
    if folder.is_tournament():
        patterns += ["*/*", "*/.judgements/*"]
    for path in sorted(path for pattern in patterns for path in folder.path.glob(pattern)):
        with suppress(OSError):
            stat = path.stat()
            stamps.append((path.name, stat.st_mtime_ns, stat.st_size))
    return _loaded(folder.path, tuple(stamps))


@lru_cache(maxsize=_CACHED_REPORTS)
def _loaded(path: Path, _stamps: object) -> Report:
    return load_report(path)


def _rendered(report: Report, kind: Kind) -> str:
    from poc.report.export import as_csv
    from poc.report.report import findings_of

    if kind == "json":
        return json.dumps(report.to_dict() | {"directory": None})
    return report.to_html() if kind == "html" else "\ufeff" + as_csv(findings_of(report))
