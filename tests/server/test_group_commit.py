import asyncio
import json
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
import sqlalchemy as sa
from pydantic_core import to_json

from poc.game.record import Turn
from poc_server import Conflict, NotFound
from poc_server.episodes.pace import Pace
from poc_server.episodes.playing import EpisodeRunner
from poc_server.store.database import Database
from poc_server.store.prepared import json_text
from poc_server.store.tables import logs
from tests.live_server import ok


@pytest.fixture
def database(tmp_path):
    with closing(Database(f"{tmp_path}/strategist.db")) as opened:
        opened.migrate()
        yield opened


def on_disk(database):
    with closing(sqlite3.connect(database.url.database)) as other:
        return {name for (name,) in other.execute("SELECT name FROM logs")}


def add(*names, then=None):
    def work(connection):
        for name in names:
            connection.execute(logs.insert(), {"name": name, "seq": 0, "closed": False})
        if then:
            raise then

    return work


async def together(database, *writes):
    """Hold the writer until every write is waiting."""
    entered, release = threading.Event(), threading.Event()
    holding = asyncio.create_task(database.write(lambda _: entered.set() or release.wait(30)))
    await asyncio.to_thread(entered.wait, 30)
    waiting = asyncio.gather(*writes, return_exceptions=True)
    await asyncio.sleep(0.01)
    release.set()
    await holding
    return await waiting


async def test_waiting_writes_share_a_commit_and_none_returns_before_it(database):
    async def write(name):
        await database.write(add(name))
        return on_disk(database)

    commits = []
    sa.event.listen(database._engine, "commit", commits.append)
    assert await together(database, *map(write, "abcde")) == [set("abcde")] * 5
    assert len(commits) == 2
    assert await database.write(lambda c: c.exec_driver_sql("PRAGMA synchronous").scalar()) == 2  # FULL


async def test_a_refused_write_stores_nothing_and_fails_no_other(database):
    works = [add("a"), add("b", then=NotFound("no")), add("c", "a"), add("d")]
    results = await together(database, *map(database.write, works))
    assert [type(result) for result in results] == [type(None), NotFound, Conflict, type(None)]
    assert on_disk(database) == {"a", "d"}


def test_stored_json_is_what_pydantic_would_write():
    plain = {
        "n": [2**100, float("nan"), 1e22, np.float64(0.5)],
        "é\0": Turn(moves={"a": {}}),
        3: (True, None),
    }
    for value in (plain, {(1, 2): "a", None: "b"}):
        assert json.loads(json_text(value)) == json.loads(to_json(value, inf_nan_mode="null"))


def test_a_step_is_not_acknowledged_once_the_file_is_deleted(api, tmp_path):
    id = ok(api.post("/reset", json={"seed": 1}))["info"]["episode_id"]
    (tmp_path / "strategist.db").unlink()
    assert api.post("/step", json={"action": {"decision": "cut_prices"}, "episode_id": id}).status_code == 503


async def test_steps_leave_the_loop_while_they_are_slow(monkeypatch):
    now, loop_thread = [0.0], threading.current_thread()
    monkeypatch.setattr("poc_server.episodes.pace.perf_counter", lambda: now[0])
    pace = Pace(EpisodeRunner(None, None))

    async def on_the_loop(seconds):
        def step(_):
            now[0] += seconds
            return threading.current_thread() is loop_thread

        return await pace.run(step)

    assert [await on_the_loop(s) for s in (0.001, 0.001, 1, 1, 0.001)] == [False, True, True, False, False]
    assert [await on_the_loop(0.001) for _ in range(40)][-1]
    assert [await on_the_loop(s) for s in [0.1] * 4][::3] == [True, False]
    assert [await on_the_loop(0.001) for _ in range(40)][-1]
    assert [await on_the_loop(s) for s in (0.1, 0.001)] == [True, True]
