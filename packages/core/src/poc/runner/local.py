"""Plays jobs in this process, a bounded number at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import attrs

from poc.agents.arms import Arm
from poc.providers.models import Model, suggested_concurrency
from poc.providers.session import current_session
from poc.runner.jobs import Halt, Job
from poc.runner.plan import Plan
from poc.runner.play import play

T = TypeVar("T")

DEFAULT_CONCURRENCY = 64
_FAST_CALL_S = 1.0
_WIDEN_CHECK_S = 0.05
_SHUTDOWN_S = 2.0


@attrs.frozen
class Concurrency:
    """How many episodes are played at once. It doubles, up to `most`, while the models answer fast."""

    first: int
    most: int

    @classmethod
    def of(cls, asked: int | None, models: Iterable[Model]) -> Concurrency:
        if asked:
            return cls(asked, asked)
        suggested = min([DEFAULT_CONCURRENCY, *map(suggested_concurrency, models)])
        return cls(suggested, DEFAULT_CONCURRENCY)


async def play_locally(
    plan: Plan,
    arms: Sequence[Arm],
    todo: Iterator[Job],
    concurrency: Concurrency,
    keep: Callable[[Job, dict[str, Any]], object],
) -> Concurrency:
    """Returns the concurrency reached. Stops early if the model session stops or `keep` raises `Halt`."""
    session = current_session()

    async def work() -> None:
        for job in todo:
            result = await play(plan, arms[job.arm], job.unit, job.repeat)
            if session.stopped:
                # An engine may have swallowed the error and played on without its model.
                if result["outcome"] == "error" and session.stopped.kind != "cap":
                    keep(job, result)
                raise Halt
            keep(job, result)
            # Built-in policies never await, so yield here for Ctrl-C and other tasks.
            await asyncio.sleep(0)

    tasks = {asyncio.create_task(work()) for _ in range(concurrency.first)}
    count, before = concurrency.first, session.spend()
    try:
        while tasks:
            pause = _WIDEN_CHECK_S if count < concurrency.most else None
            ended, _ = await asyncio.wait(tasks, timeout=pause, return_when=asyncio.FIRST_EXCEPTION)
            for task in ended:
                task.result()
            tasks -= ended
            now = session.spend()
            if tasks and (calls := now["calls"] - before["calls"]) >= count:
                if now["latency_s"] - before["latency_s"] < calls * _FAST_CALL_S:
                    more = min(count, concurrency.most - count)
                    tasks |= {asyncio.create_task(work()) for _ in range(more)}
                    count += more
                before = now
    except Halt:
        pass
    finally:
        await cancel_all(tasks)
    return Concurrency(count, concurrency.most)


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def run_in_new_loop(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but with a time limit on shutting down, since an engine may have hung."""
    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(work)
    finally:
        for task in (tasks := asyncio.all_tasks(loop)):
            task.cancel()
        ending = [*tasks, loop.create_task(loop.shutdown_asyncgens())]
        loop.run_until_complete(asyncio.wait(ending, timeout=_SHUTDOWN_S))
        loop.close()
