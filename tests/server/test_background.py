import asyncio
from types import SimpleNamespace

import pytest

from poc_server.plugin_api import background


async def test_a_failing_periodic_task_backs_off_and_recovers(monkeypatch):
    waits, fails, ended = [], iter([True] * 8 + [False, True]), asyncio.Event()

    async def work():
        if next(fails):
            raise OSError("out of order")

    async def sleep(seconds):
        waits.append(seconds)
        if len(waits) == 10:
            ended.set()
            await asyncio.Future()

    async def take(name):
        return "holder"

    monkeypatch.setattr(background, "time", SimpleNamespace(monotonic=lambda: sum(waits)))
    monkeypatch.setattr(background, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": sleep}))
    runs = background.Runs(SimpleNamespace(take=take, keep_during=lambda name, holder, work: work), "runs", 1)
    runs.repeat("task", 0.25, work)
    await asyncio.wait_for(ended.wait(), 30)
    await runs.stop()
    assert [wait - 0.25 for wait in waits] == pytest.approx([1, 2, 4, 8, 16, 32, 60, 60, 0, 1])
