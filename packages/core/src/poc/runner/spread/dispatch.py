"""Hands batches of jobs to workers, and plays again whatever a lost worker held."""

from __future__ import annotations

import asyncio
import itertools
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence

from poc.providers import ProviderError, default_model
from poc.providers.session import current_session
from poc.runner.here import Width, cancel_all
from poc.runner.jobs import Halt, Job, Sealed, seal
from poc.runner.plan import Plan
from poc.runner.play import unplayable
from poc.runner.resume import ArmRun
from poc.runner.spread.budget import Budget
from poc.runner.spread.order import Order, pack
from poc.runner.spread.pools import DaskPool, LocalPool, Pool, WorkerDied
from poc.runner.spread.worker import Batch, Delivery

_BATCH_S = 0.25
"""Long enough to hide the trip to a worker, short enough that all workers end together."""
_RECOUNT_S = 2.0
_DEATHS = 3
"""An episode that was lost this often is taken to be the cause."""


async def play_elsewhere(
    plan: Plan,
    parts: Sequence[ArmRun],
    models: Collection[str],
    todo: Iterator[Job],
    keep: Callable[[Job, Sealed], object],
    width: Width,
    workers: int | None,
    scheduler: str | None,
) -> None:
    first = next(todo, None)
    if first is None:
        return
    settings = current_session().settings()
    settings["model"] = settings["model"] or default_model()
    order = Order(plan, [part.arm for part in parts], [part.setup() for part in parts], settings, [*models])
    packed = pack(order, with_files=bool(scheduler))
    pool: Pool = DaskPool(packed, scheduler) if scheduler else LocalPool(packed, workers or 1)
    try:
        await pool.open()
        await _Dispatch(order, pool, itertools.chain([first], todo), keep, width).run()
    finally:
        await pool.close()


class _Dispatch:
    def __init__(
        self,
        order: Order,
        pool: Pool,
        todo: Iterator[Job],
        keep: Callable[[Job, Sealed], object],
        width: Width,
    ) -> None:
        self._order, self._pool, self._todo, self._keep, self._width = order, pool, todo, keep, width
        self._session = current_session()
        self._budget = Budget(self._session)
        self._again: deque[Job] = deque()
        self._deaths: Counter[tuple[int, str, int]] = Counter()
        self._slots = 0
        self._untaken = order.plan.episodes * len(order.arms)
        """At most: a resumed run has fewer."""
        players = [*order.arms, *order.plan.others.values()]
        self._waits = bool(order.models) or any(arm.engine is not None for arm in players)

    async def run(self) -> None:
        """A cluster may gain workers on the way."""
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
        size, width = 1, self._width
        while jobs := self._take(max(size, width.first if self._waits else 1)):
            caps = await self._budget.lend(self._slots)
            if caps is None:
                raise Halt
            try:
                delivery = await self._pool.play(slot, Batch(jobs, width, caps))
            except WorkerDied:
                self._budget.settle(caps, None, ran_out=False)
                self._lost(jobs)
                continue
            ran_out = bool(delivery.stopped and delivery.stopped[0] == "cap")
            self._budget.settle(caps, delivery.spend, ran_out=ran_out)
            self._received(jobs, delivery)
            fits = int(_BATCH_S * len(jobs) / max(delivery.elapsed_s, 1e-6))
            size, width = max(1, min(4 * len(jobs), fits)), delivery.width

    def _take(self, count: int) -> list[Job]:
        """A job that was lost is played alone, so that only the one that kills its worker is blamed."""
        if self._again and self._deaths[_key(self._again[0])]:
            return [self._again.popleft()]
        count = min(count, max(1, -(-self._untaken // self._slots)))
        jobs: list[Job] = []
        while self._again and len(jobs) < count and not self._deaths[_key(self._again[0])]:
            jobs.append(self._again.popleft())
        fresh = list(itertools.islice(self._todo, count - len(jobs)))
        self._untaken -= len(fresh)
        return jobs + fresh

    def _received(self, jobs: Sequence[Job], delivery: Delivery) -> None:
        for place, job in enumerate(jobs):
            if place in delivery.results:
                self._keep(job, delivery.results[place])
            else:
                self._again.append(job)
        if delivery.stopped and delivery.stopped[0] != "cap":
            self._session.stop(ProviderError(*delivery.stopped))
            raise Halt

    def _lost(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._deaths[_key(job)] += 1
            if self._deaths[_key(job)] < _DEATHS:
                self._again.append(job)
                continue
            message = f"The worker process died each of the {_DEATHS} times that this episode was played."
            result = unplayable(self._order.plan, self._order.arms[job.arm], job.unit, job.repeat, message)
            self._keep(job, seal(job, result, self._order.setups[job.arm]))


def _key(job: Job) -> tuple[int, str, int]:
    return job.arm, job.unit.id, job.repeat
