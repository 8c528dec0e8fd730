"""The `/api/comparisons` routes: start a comparison, follow it and read its report."""

from __future__ import annotations

import json
import time
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from starlette.responses import Response

from poc_server.comparisons.jobs import Jobs
from poc_server.comparisons.request import DISAGREEMENTS, ComparisonRequest
from poc_server.errors import Conflict, NotFound
from poc_server.plugin_api.services import Services, WithServices
from poc_server.results.reports import report_text
from poc_server.store.documents import Document
from poc_server.store.tables import episodes
from poc_server.web.downloads import saved_as
from poc_server.web.replies import documented_errors

router = APIRouter(
    prefix="/api/comparisons", tags=["comparisons"], responses=documented_errors(404, 409, 429, 503)
)

_MEDIA = {"html": "text/html", "csv": "text/csv"}
REPORT_FILES: dict[int | str, dict[str, Any]] = {
    200: {"content": {media: {"schema": {"type": "string"}} for media in _MEDIA.values()}}
}
_NO_SCRIPTS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
}


class Comparison(BaseModel):
    id: str
    status: Literal["running", "done", "failed", "cancelled"]
    order: ComparisonRequest
    simulator: str
    planned: int = Field(description="Episodes, over all arms.")
    played: int
    errors: int
    verdict: str | None
    error: str | None
    created_at: float
    updated_at: float

    @property
    def title(self) -> str:
        return self.order.pack or self.simulator

    @classmethod
    def of(cls, job: Document) -> Comparison:
        return cls(
            id=job.id, status=job.status, created_at=job.created_at, updated_at=job.updated_at, **job.data
        )


class Comparisons(BaseModel):
    comparisons: list[Comparison]


class Side(BaseModel):
    value: float
    episode_id: str | None = Field(description="Null if it was not stored, or has been deleted.")


class Disagreement(BaseModel):
    scenario_id: str
    repeat: int
    arms: dict[str, Side]
    leader: str | None = Field(None, description="The arm that did best. Release 0.1.0 did not store it.")


class Disagreements(BaseModel):
    disagreements: list[Disagreement] = Field(description="The largest gaps, alternating which arm leads.")
    disagreed: int = Field(description="How many there were in all.")
    leads: dict[str, int] = Field({}, description="How many of those each `leader` has, the most first.")


@router.post("", status_code=202)
async def start_comparison(request: ComparisonRequest, services: WithServices) -> Comparison:
    """Play every arm on the same scenarios, in the background."""
    return Comparison.of(await Jobs(services).start(request))


@router.get("")
async def list_comparisons(
    services: WithServices,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Comparisons:
    """List the comparisons, newest first."""
    return Comparisons(comparisons=[Comparison.of(job) for job in await Jobs(services).list(limit, offset)])


@router.get("/{id}")
async def read_comparison(id: str, services: WithServices) -> Comparison:
    return Comparison.of(await Jobs(services).get(id))


@router.post("/{id}/cancel")
async def cancel_comparison(id: str, services: WithServices) -> Comparison:
    return Comparison.of(await Jobs(services).cancel(id))


@router.delete("/{id}", status_code=204)
async def delete_comparison(id: str, services: WithServices) -> None:
    """Delete a comparison, its results folder and the episodes that were stored from it."""
    await Jobs(services).delete(id)


@router.get("/{id}/report")
async def read_report(id: str, services: WithServices) -> dict[str, Any]:
    """The report, as `poc run --json` prints it."""
    await _require_report(id, services)
    return dict(json.loads(await report_text(services, id, "json")))


@router.get("/{id}/disagreements", response_model_exclude_unset=True)
async def read_disagreements(id: str, services: WithServices) -> Disagreements:
    """The scenarios on which the arms scored differently. Their episodes can be read and forked."""
    found = Disagreements.model_validate(await _require_report(id, services))
    sides = [side for case in found.disagreements for side in case.arms.values()]
    query = sa.select(episodes.c.id).where(episodes.c.id.in_([side.episode_id or "" for side in sides]))
    stored = {row.id for row in await services.database.select(query)}
    for side in sides:
        side.episode_id = side.episode_id if side.episode_id in stored else None
    return found


@router.get("/{id}/report.{kind}", response_class=Response, responses=REPORT_FILES)
async def download_report(id: str, kind: Literal["html", "csv"], services: WithServices) -> Response:
    """The report, as `poc run --html` or `--csv` writes it."""
    await _require_report(id, services)
    job = Comparison.of(await Jobs(services).get(id))
    return await report_file(services, id, kind, job.title, job.order.arms, job.created_at)


async def report_file(
    services: Services, id: str, kind: Literal["html", "csv"], title: str, arms: list[str], begun: float
) -> Response:
    parts = (title, " vs ".join(arms), time.strftime("%Y-%m-%d %H%M", time.localtime(begun)))
    headers = _NO_SCRIPTS | saved_as(*parts, extension=kind, disposition="inline")
    return Response(await report_text(services, id, kind), media_type=_MEDIA[kind], headers=headers)


async def _require_report(id: str, services: Services) -> dict[str, Any]:
    """Raise `Conflict` unless the job has a report. Returns its disagreements, which it stores last."""
    job = await Jobs(services).get(id)
    try:
        return (await services.documents(DISAGREEMENTS).get(id)).data
    except NotFound:
        raise Conflict(f"This comparison has no report: its status is {job.status}.") from None
