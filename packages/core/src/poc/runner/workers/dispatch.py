"""Sends batches of jobs to workers, and retries the jobs of a worker that died."""

from __future__ import annotations

import asyncio
import itertools
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence

import attrs

from poc.providers import ProviderError, default_model
from poc.providers.session import current_session
from poc.runner.jobs import EncodedResult, Halt, Job, encode_result
from poc.runner.local import Concurrency, cancel_all
from poc.runner.plan import Plan
from poc.runner.play import unplayable
from poc.runner.resume import ArmRun
from poc.runner.workers.budget import Budget
from poc.runner.workers.payload import Payload, pack
from poc.runner.workers.pools import DaskPool, LocalPool, WorkerDied
from poc.runner.workers.worker import Batch, BatchResult

_BATCH_S = 0.25
"""The target duration of a batch: long enough to hide the overhead, short enough to balance the load."""
_RECOUNT_S = 2.0
_MAX_DEATHS = 3
"""An episode whose worker dies this many times is stored as a crash."""


async def play_in_workers(
    plan: Plan,
    parts: Sequence[ArmRun],
    models: Collection[str],
    todo: Iterator[Job],
    keep: Callable[[Job, EncodedResult], object],
    concurrency: Concurrency,
    lent: LocalPool | None = None,
) -> None:
    """Play the jobs in the `lent` pool, which stays open, or else in one of the run's own."""
    workers, scheduler = plan.config.workers, plan.config.scheduler
    first = next(todo, None)
    if first is None:
        return
    settings = current_session().settings()
    settings["model"] = settings["model"] or default_model()
    payload = Payload(
        plan, [part.arm for part in parts], [part.setup() for part in parts], settings, [*models]
    )
    packed = pack(payload, with_files=bool(scheduler))
    pool = lent or (DaskPool(scheduler) if scheduler else LocalPool(workers or 1))
    try:
        await pool.open(packed)
        await _Dispatch(payload, pool, itertools.chain([first], todo), keep, concurrency).run()
    finally:
        if not lent:
            await pool.close()


@attrs.define
class _Dispatch:
    _payload: Payload
    _pool: LocalPool | DaskPool
    _todo: Iterator[Job]
    _keep: Callable[[Job, EncodedResult], object]
    _concurrency: Concurrency
    _budget: Budget = attrs.field(factory=lambda: Budget(current_session()))
    _again: deque[Job] = attrs.field(factory=deque)
    _deaths: Counter[tuple[int, str, int]] = attrs.field(factory=Counter)
    _slots: int = 0
    _taken: int = 0

    async def run(self) -> None:
        """Keep one task per worker slot until the jobs run out. A cluster may gain slots meanwhile."""
        tasks: set[asyncio.Task[None]] = set()
        try:
            while tasks or not self._slots:
                slots = max(1, await self._pool.slots())
                tasks |= {asyncio.create_task(self._serve(slot)) for slot in range(self._slots, slots)}
                self._slots = max(self._slots, slots)
                ended, _ = await asyncio.wait(tasks, timeout=_RECOUNT_S, return_when=asyncio.FIRST_EXCEPTION)
                for task in ended:
                    task.result()
                tasks -= ended
        finally:
            await cancel_all(tasks)

    async def _serve(self, slot: int) -> None:
        size, concurrency = 1, self._concurrency
        waits = self._payload.models or any(arm.engine is not None for arm in self._payload.all_arms)
        while jobs := self._take(max(size, concurrency.first if waits else 1)):
            caps = await self._budget.lend(self._slots)
            if caps is None:
                raise Halt
            try:
                played = await self._pool.play(slot, Batch(jobs, concurrency, caps))
            except WorkerDied:
                self._budget.settle(caps, None, ran_out=False)
                self._lost(jobs)
                continue
            ran_out = bool(played.stopped and played.stopped[0] == "cap")
            self._budget.settle(caps, played.spend, ran_out=ran_out)
            self._received(jobs, played)
            fits = int(_BATCH_S * len(jobs) / max(played.elapsed_s, 1e-6))
            size, concurrency = max(1, min(4 * len(jobs), fits)), played.concurrency

    def _take(self, count: int) -> list[Job]:
        """The next batch. A job whose worker died is sent alone, so that another death is its fault only."""
        if self._again and self._deaths[_key(self._again[0])]:
            return [self._again.popleft()]
        # An upper bound: a resumed run has fewer jobs left.
        left = self._payload.plan.episodes * len(self._payload.arms) - self._taken
        count = min(count, max(1, -(-left // self._slots)))
        jobs: list[Job] = []
        while self._again and len(jobs) < count and not self._deaths[_key(self._again[0])]:
            jobs.append(self._again.popleft())
        fresh = list(itertools.islice(self._todo, count - len(jobs)))
        self._taken += len(fresh)
        return jobs + fresh

    def _received(self, jobs: Sequence[Job], played: BatchResult) -> None:
        for place, job in enumerate(jobs):
            if place in played.results:
                self._keep(job, played.results[place])
            else:
                self._again.append(job)
        if played.stopped and played.stopped[0] != "cap":
            current_session().stop(ProviderError(*played.stopped))
            raise Halt

    def _lost(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._deaths[_key(job)] += 1
            if self._deaths[_key(job)] < _MAX_DEATHS:
                self._again.append(job)
                continue
            message = f"The worker process died each of the {_MAX_DEATHS} times that this episode was played."
            plan, arms, setups = self._payload.plan, self._payload.arms, self._payload.setups
            result = unplayable(plan, arms[job.arm], job.unit, job.repeat, message)
            self._keep(job, encode_result(job, result, setups[job.arm]))


def _key(job: Job) -> tuple[int, str, int]:
    return job.arm, job.unit.id, job.repeat
