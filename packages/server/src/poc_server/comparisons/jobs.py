"""Starts, watches and cancels comparisons. Any worker can read or cancel one that another runs."""

from __future__ import annotations

import asyncio
import json
import sys
import uuid
from contextlib import suppress
from typing import Any

import attrs
from pydantic import SecretStr

from poc.providers.models import check_model
from poc_server.comparisons.request import FILES, FORMAT, JOBS, REPORTS, ComparisonRequest, planned
from poc_server.errors import Conflict, NotFound, Unavailable
from poc_server.plugin_api.services import Services
from poc_server.store.documents import Document

RUNNING = "running"
_BEAT_S = 0.25
_GRACE_S = 2
_LOST = "The server stopped while this ran. Start it again."


class Jobs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._jobs = services.documents(JOBS)

    async def start(self, order: ComparisonRequest) -> Document:
        plan, arms = await asyncio.to_thread(planned, order, self._services)
        if order.model:
            check_model(order.model)
        id, stored = uuid.uuid4().hex, asyncio.Event()
        data = {"format_version": FORMAT, "order": order.model_dump(), "simulator": plan.simulator.id}
        data |= {
            "planned": plan.episodes * len(arms),
            "played": 0,
            "errors": 0,
            "verdict": None,
            "error": None,
        }
        # The lease comes first, so that a running job without one has surely been lost.
        await self._services.comparisons.start(_lease(id), lambda: self._watch(id, order, stored))
        try:
            return await self._jobs.create(data, id=id, status=RUNNING)
        finally:
            stored.set()

    async def get(self, id: str) -> Document:
        return await self._checked(await self._jobs.get(id))

    async def list(self, limit: int, offset: int) -> list[Document]:
        return [await self._checked(job) for job in await self._jobs.list(limit=limit, offset=offset)]

    async def cancel(self, id: str) -> Document:
        """A job that has ended stays as it is."""
        return await self._record(id, {}, "cancelled")

    async def delete(self, id: str) -> None:
        """The episodes that were kept from it go too."""
        await self.cancel(id)
        with suppress(NotFound):
            for case in (await self._services.documents(REPORTS).get(id)).data["disagreements"]:
                for side in case["arms"].values():
                    with suppress(NotFound):
                        await self._services.episodes.delete(side["episode_id"] or "")
        for collection, name in ((FILES, f"{id}.html"), (FILES, f"{id}.csv"), (REPORTS, id), (JOBS, id)):
            await self._services.documents(collection).delete(name)

    async def _checked(self, job: Document) -> Document:
        if job.status == RUNNING and not await self._services.comparisons.alive(_lease(job.id)):
            job = await self._jobs.get(job.id)
            if job.status == RUNNING:
                return attrs.evolve(job, status="failed", data=job.data | {"error": _LOST})
        return job

    async def _record(self, id: str, news: dict[str, Any], status: str = RUNNING) -> Document:
        while (job := await self._jobs.get(id)).status == RUNNING:
            if status == RUNNING and job.data | news == job.data:
                break
            with suppress(Conflict):
                return await self._jobs.replace(job, job.data | news, status=status)
        return job

    async def _watch(self, id: str, order: ComparisonRequest, stored: asyncio.Event) -> None:
        await stored.wait()
        pipe, news = asyncio.subprocess.PIPE, dict[str, Any]()
        command = (sys.executable, "-P", "-m", "poc_server.comparisons.worker")
        process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        assert process.stdin and process.stdout
        settings = {name: _revealed(value) for name, value in self._services.settings}
        job = {"id": id, "order": order.model_dump(), "settings": settings | {"cors_origin_regex": None}}
        process.stdin.write(json.dumps(job).encode() + b"\n")
        reader = asyncio.create_task(_gather(process.stdout, news))
        try:
            while not reader.done():
                await asyncio.wait([reader], timeout=_BEAT_S)
                with suppress(Unavailable):
                    if (await self._record(id, news)).status != RUNNING:
                        return
            if "verdict" not in news:
                news.setdefault("error", f"Its process ended with code {await process.wait()}.")
            await self._record(id, news, "failed" if "error" in news else "done")
        finally:
            reader.cancel()
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), _GRACE_S)
            except TimeoutError:
                process.kill()


async def _gather(lines: asyncio.StreamReader, news: dict[str, Any]) -> None:
    async for line in lines:
        news.update(json.loads(line))


def _revealed(value: object) -> object:
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def _lease(id: str) -> str:
    return f"comparison {id}"
