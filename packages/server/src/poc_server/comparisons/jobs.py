"""Starts, watches and cancels comparisons. Any worker can read or cancel one that another runs."""

from __future__ import annotations

import asyncio
import json
import shutil
import sys
import uuid
from contextlib import suppress
from typing import Any

import attrs
import sqlalchemy as sa
from pydantic import SecretStr

from poc.providers.models import check_model
from poc_server.comparisons.request import (
    DISAGREEMENTS,
    FORMAT,
    JOBS,
    SAVED_REPORTS,
    ComparisonRequest,
    checked_size,
)
from poc_server.errors import Conflict, NotFound, Unavailable
from poc_server.plugin_api.services import Services
from poc_server.results.folders import comparison_path
from poc_server.store.documents import Document
from poc_server.store.tables import documents

RUNNING = "running"
_POLL_S = 0.25
_GRACE_S = 2
_NOT_STARTED = {"played": 0, "errors": 0, "verdict": None, "error": None}
_LOST = "The server stopped while this ran. Start it again."


class Jobs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._jobs = services.documents(JOBS)

    async def start(self, request: ComparisonRequest) -> Document:
        simulator, episodes = await asyncio.to_thread(checked_size, request, self._services)
        if request.model:
            check_model(request.model)
        id, stored = uuid.uuid4().hex, asyncio.Event()
        data = {"format_version": FORMAT, "order": request.model_dump(), "simulator": simulator}
        data |= {"planned": episodes, **_NOT_STARTED}
        # Take the lease first, so that a running job without a lease is known to have died.
        await self._services.comparisons.start(_lease(id), lambda: self._run_worker(id, request, stored))
        try:
            return await self._jobs.create(data, id=id, status=RUNNING)
        finally:
            stored.set()

    async def get(self, id: str) -> Document:
        return await self._failed_if_lost(await self._jobs.get(id))

    async def find(self, id: str) -> Document | None:
        with suppress(NotFound):
            return await self.get(id)
        return None

    async def start_times(self) -> dict[str, float]:
        query = sa.select(documents.c.id, documents.c.created_at).where(documents.c.collection == JOBS)
        return {row.id: row.created_at for row in await self._services.database.select(query)}

    async def list(self, limit: int, offset: int) -> list[Document]:
        return [await self._failed_if_lost(job) for job in await self._jobs.list(limit=limit, offset=offset)]

    async def cancel(self, id: str) -> Document:
        """Cancel a running job. One that has already ended is returned unchanged."""
        return await self._update(id, {}, "cancelled")

    async def delete(self, id: str) -> None:
        """Delete a job, its results folder and the episodes that were stored from it."""
        job = await self.cancel(id)
        # Until its process has ended, it could write the folder again.
        with suppress(TimeoutError):
            async with asyncio.timeout(2 * _GRACE_S):
                while await self._services.comparisons.alive(_lease(id)):  # noqa: ASYNC110 - on any worker
                    await asyncio.sleep(_POLL_S / 5)
        folder = comparison_path(self._services.settings, job.id)
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        with suppress(NotFound):
            for case in (await self._services.documents(DISAGREEMENTS).get(id)).data["disagreements"]:
                for side in case["arms"].values():
                    with suppress(NotFound):
                        await self._services.episodes.delete(side["episode_id"] or "")
        for collection in (SAVED_REPORTS, DISAGREEMENTS, JOBS):
            await self._services.documents(collection).delete(id)

    async def _failed_if_lost(self, job: Document) -> Document:
        if job.status == RUNNING and not await self._services.comparisons.alive(_lease(job.id)):
            job = await self._jobs.get(job.id)
            if job.status == RUNNING:
                return attrs.evolve(job, status="failed", data=job.data | {"error": _LOST})
        return job

    async def _update(self, id: str, progress: dict[str, Any], status: str = RUNNING) -> Document:
        while (job := await self._jobs.get(id)).status == RUNNING:
            if status == RUNNING and job.data | progress == job.data:
                break
            with suppress(Conflict):
                return await self._jobs.replace(job, job.data | progress, status=status)
        return job

    async def _run_worker(self, id: str, request: ComparisonRequest, stored: asyncio.Event) -> None:
        await stored.wait()
        pipe, progress = asyncio.subprocess.PIPE, dict[str, Any]()
        command = (sys.executable, "-P", "-m", "poc_server.comparisons.worker")
        process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        assert process.stdin and process.stdout
        settings = {name: _revealed(value) for name, value in self._services.settings}
        job = {"id": id, "order": request.model_dump(), "settings": settings | {"cors_origin_regex": None}}
        process.stdin.write(json.dumps(job).encode() + b"\n")
        reader = asyncio.create_task(_read_progress(process.stdout, progress))
        try:
            while not reader.done():
                await asyncio.wait([reader], timeout=_POLL_S)
                with suppress(Unavailable):
                    if (await self._update(id, progress)).status != RUNNING:
                        return
            if "verdict" not in progress:
                progress.setdefault("error", f"Its process ended with code {await process.wait()}.")
            await self._update(id, progress, "failed" if "error" in progress else "done")
        finally:
            reader.cancel()
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), _GRACE_S)
            except TimeoutError:
                process.kill()
                await process.wait()


async def _read_progress(lines: asyncio.StreamReader, progress: dict[str, Any]) -> None:
    async for line in lines:
        progress.update(json.loads(line))


def _revealed(value: object) -> object:
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def _lease(id: str) -> str:
    return f"comparison {id}"
