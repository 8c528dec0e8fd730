"""The `/api/results` routes: every run under the results root, whoever wrote it."""

from __future__ import annotations

import asyncio
import json
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlencode

import attrs
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from starlette.responses import HTMLResponse, Response

from poc.errors import BadInput
from poc.store.attributes import attribute_names
from poc_server.api.comparisons import REPORT_FILES, Comparison, report_file
from poc_server.comparisons.jobs import Jobs
from poc_server.errors import NotFound
from poc_server.plugin_api.routes import PAGES
from poc_server.plugin_api.services import WithServices
from poc_server.results.folders import Folder, find_folders
from poc_server.results.reports import in_folder, report_of, report_text, saved_report, shown
from poc_server.store.documents import Document
from poc_server.web.replies import documented_errors

if TYPE_CHECKING:
    from poc.report.page import App
    from poc.report.selection import Selection

router = APIRouter(prefix="/api/results", tags=["results"], responses=documented_errors(404, 503))

# No script runs in the page. The app, which frames it, may read its height.
_FRAMED = {
    "Content-Security-Policy": "sandbox allow-same-origin allow-top-navigation-by-user-activation; "
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'",
    "Cache-Control": "no-store",
}


class Run(BaseModel):
    id: str
    title: str
    arms: list[str]
    folder: str | None = Field(description="Its path from the results root, if it has a folder.")
    started_at: float = Field(description="For a run that was resumed, the last start.")
    tournament: bool
    comparison: Comparison | None = Field(description="Its job, if the server played it.")

    @classmethod
    def of(cls, folder: Folder | None, job: Document | None) -> Run:
        if job:
            played = Comparison.of(job)
            return cls(
                id=job.id,
                title=played.title,
                arms=played.order.arms,
                folder=folder.name if folder else None,
                started_at=job.created_at,
                tournament=played.order.tournament,
                comparison=played,
            )
        assert folder
        title, arms = folder.title_and_arms()
        return cls(
            id=folder.id,
            title=title,
            arms=arms,
            folder=folder.name,
            started_at=folder.changed_at,
            tournament=folder.is_tournament(),
            comparison=None,
        )

    def mentions(self, words: list[str]) -> bool:
        parts: list[object] = [self.tournament and "tournament", self.title, *self.arms]
        if job := self.comparison:
            parts += [job.simulator, job.status, job.order.seat, *job.order.options.values()]
        else:
            parts.append(self.folder)
        text = " ".join(str(part) for part in parts if part).casefold()
        return all(word.casefold() in text for word in words)


class Runs(BaseModel):
    runs: list[Run]
    total: int


class Contents(BaseModel):
    problem: str | None = Field(None, description="Why there is no report.")
    attributes: list[str] = Field([], description="What the report can be sliced by.")
    questions: list[str] = Field([], description="The checks that a person can label.")


@router.get("")
async def list_runs(
    services: WithServices,
    q: Annotated[str, Query(max_length=200, description="Words to find, in any order.")] = "",
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Runs:
    """List the results folders and the server's comparisons, newest first."""
    folders, jobs = await asyncio.to_thread(find_folders, services.settings), Jobs(services)
    times = {id: folder.changed_at for id, folder in folders.items()} | await jobs.start_times()
    ids = sorted(times, key=lambda id: (-times[id], id))
    words, page = q.split(), slice(offset, offset + limit)
    found = [(folders.get(id), await jobs.find(id)) for id in (ids if words else ids[page])]
    runs = await asyncio.to_thread(lambda: [Run.of(folder, job) for folder, job in found if folder or job])
    matching = [run for run in runs if run.mentions(words)]
    return Runs(runs=matching[page], total=len(matching)) if words else Runs(runs=runs, total=len(ids))


@router.get("/{id}")
async def read_run(id: str, services: WithServices) -> Run:
    folder = (await asyncio.to_thread(find_folders, services.settings)).get(id)
    if not (job := await Jobs(services).find(id)) and not folder:
        raise NotFound(f"There is no run {id[:80]!r}.")
    return await asyncio.to_thread(Run.of, folder, job)


@router.get("/{id}/report")
async def read_run_report(id: str, services: WithServices) -> dict[str, Any]:
    """The report, as `poc report --json` prints it."""
    return dict(json.loads(await report_text(services, id, "json")))


@router.get("/{id}/report.{kind}", response_class=Response, responses=REPORT_FILES)
async def download_run_report(id: str, kind: Literal["html", "csv"], services: WithServices) -> Response:
    """The report, as `poc report --html` or `--csv` writes it."""
    run = await read_run(id, services)
    return await report_file(services, id, kind, run.title, run.arms, run.started_at)


@router.get("/{id}/contents")
async def read_contents(id: str, services: WithServices) -> Contents:
    """Whether the run has a report, and what else can be done with it."""

    def read(folder: Folder) -> Contents:
        from poc.report.report import findings_of

        findings = findings_of(report_of(folder))
        # Labels belong to one run's folder.
        checks = [] if folder.is_tournament() else [check.info for check in findings.checks]
        questions = [check.name for check in checks if check.question and check.yes_no]
        return Contents(attributes=attribute_names(findings.scores), questions=questions)

    try:
        return Contents() if await saved_report(services, id) else await in_folder(services, id, read)
    except (BadInput, NotFound) as error:
        await read_run(id, services)  # Raises `NotFound` if there is no such run at all.
        return Contents(problem=str(error))


@router.get("/{id}/page", include_in_schema=False)
async def report_page(id: str, services: WithServices, by: str = "") -> HTMLResponse:
    """The HTML report for the app to frame."""

    def render(folder: Folder) -> str:
        from poc.report import page
        from poc.report.report import findings_of
        from poc.report.tournament import Pooled

        report = report_of(folder).by(by) if by else report_of(folder)
        findings, app = findings_of(report), _app(folder)
        if isinstance(findings, Pooled):
            return shown(page.tournament(findings, whole=True, app=app), folder)
        return shown(page.document(findings, app), folder)

    saved = await saved_report(services, id)
    return HTMLResponse(saved["html"] if saved else await in_folder(services, id, render), headers=_FRAMED)


@router.get("/{id}/episodes", include_in_schema=False)
async def episodes_page(
    id: str,
    services: WithServices,
    kind: str,
    name: str,
    value: str = "",
    start: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> HTMLResponse:
    """The transcripts of a slice or of a cause of loss, for the app to frame."""

    def render(folder: Folder) -> str:
        from poc.report import page
        from poc.report.report import findings_of
        from poc.report.selection import Selection

        findings, selection = findings_of(report_of(folder)), Selection(kind, name, value, start)
        return shown(page.episodes(findings, selection, _app(folder)), folder)

    return HTMLResponse(await in_folder(services, id, render), headers=_FRAMED)


def _app(folder: Folder) -> App:
    from poc.report.page import App

    names = {word: name for page in PAGES.all() for word, name in page.names.items()}
    return App(partial(_address, folder), names)


def _address(folder: Folder, selection: Selection) -> str:
    """The app's link to these episodes. It is relative to a framed page, so it holds under any prefix."""
    return f"../../../#/compare/{folder.id}/episodes?{urlencode(attrs.asdict(selection), errors='replace')}"
