import json
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from websockets.sync.client import connect

from poc_server.store.tables import metadata
from tests.live_server import COLD, app_client, begin, eventually, live_server, ok

SEATS = ("us", "israel", "iran", "hezbollah", "gulf", "oversight")
HOLD = {"move": {"type": "hold"}}


def long_game(client):
    return begin(
        client, "trenches", options={"max_turns": 1000}, players=dict.fromkeys(SEATS[1:], "heuristic")
    )


def test_the_migrations_build_the_tables_that_the_code_expects(tmp_path, database_url):
    with app_client(tmp_path, database_url=database_url):
        engine = sa.create_engine(database_url.replace("postgresql:", "postgresql+psycopg:"))
        with engine.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        engine.dispose()


def test_a_match_that_was_stopped_before_the_upgrade_is_listed_as_stopped(tmp_path, database_url):
    with app_client(tmp_path, database_url=database_url) as api:
        match = ok(api.post("/sales/api/run/ins-001", json={"seed_end_override": 1, "speed": "1x"}))
        with api.websocket_connect(f"/sales/ws/{match['session_id']}") as socket:
            socket.send_json({"action": "stop"})
            while socket.receive_json()["event"] != "session_complete":
                pass
        paths = [f"/api/episodes/{id}" for id in match["episodes"].values()]
        ok(api.post(f"{paths[1]}/step", json={"turns": 1}))
    engine = sa.create_engine(database_url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE episodes DROP COLUMN halted")
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0002'")
    engine.dispose()
    with app_client(tmp_path, database_url=database_url) as api:
        assert [ok(api.get(f"{path}/summary"))["halted"] for path in paths] == ["stopped", None]


def test_every_acknowledged_turn_survives_kill_9(tmp_path, database_url):
    env, acknowledged = {"POC_DATABASE_URL": database_url}, {}

    def play(path):
        with httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as http:
            try:
                while True:
                    acknowledged[path] += ok(http.post(f"{path}/step", json=HOLD))["turns"]
            except httpx2.TransportError:
                return

    with live_server(tmp_path, env=env) as server, ThreadPoolExecutor(4) as pool:
        acknowledged |= {long_game(server.http): [] for _ in range(4)}
        players = [pool.submit(play, path) for path in acknowledged]
        try:
            eventually(lambda: min(map(len, acknowledged.values())) > 20)
        finally:
            server.kill()
        assert [player.result() for player in players] == [None] * 4
    with live_server(tmp_path, env=env) as server:
        for path, turns in acknowledged.items():
            stored = ok(server.http.get(f"{path}/turns", params={"limit": 1000}))["turns"]
            assert stored[: len(turns)] == turns
            assert ok(server.http.post(f"{path}/step", json=HOLD))["episode"]["turn"] == len(stored) + 1


def test_two_workers_serve_the_same_episodes_and_streams(tmp_path, postgres):
    env = {"POC_DATABASE_URL": postgres.url}
    with live_server(tmp_path, env=env) as one, live_server(tmp_path, env=env) as two:
        path = long_game(one.http)
        with connect(f"{two.ws_url}{path}/stream", proxy=None) as socket, ThreadPoolExecutor(2) as pool:
            for turn in range(8):
                racing = [
                    pool.submit(worker.http.post, f"{path}/step", json=HOLD | {"at_turn": turn})
                    for worker in (one, two)
                ]
                assert sorted(race.result().status_code for race in racing) == [200, 409]
            ok(one.http.post(f"{path}/step", json=HOLD))
            heard = []
            while len(heard) < 9:
                event = json.loads(socket.recv(30))
                heard += [event["seq"]] * (event["type"] == "turn")
        assert heard == list(range(1, 10))
        assert ok(one.http.get(f"{path}/state")) == ok(two.http.get(f"{path}/state"))
        ok(one.http.delete(path))
        assert two.http.get(path).status_code == 404


def test_the_workers_flag_serves_from_several_processes(tmp_path, postgres):
    with live_server(
        tmp_path, "--workers", "2", command=COLD, env={"POC_DATABASE_URL": postgres.url}
    ) as server:
        path = long_game(server.http)
        for turn in range(1, 7):
            reply = server.http.post(f"{path}/step", json=HOLD, headers={"Connection": "close"})
            assert ok(reply)["episode"]["turn"] == turn
        assert (server.stop(), server.log) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process's files")
def test_a_full_disk_gives_503_and_leaves_the_episode_as_it_was(tmp_path):
    with live_server(tmp_path, command=COLD) as server:
        path = long_game(server.http)
        ok(server.http.post(f"{path}/step", json=HOLD))
        before, pid = ok(server.http.get(f"{path}/state")), server.process.pid
        room = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(
            pid, resource.RLIMIT_FSIZE, ((tmp_path / "strategist.db-wal").stat().st_size, room[1])
        )
        assert server.http.post(f"{path}/step", json=HOLD).status_code == 503
        assert ok(server.http.get(f"{path}/state")) == before
        resource.prlimit(pid, resource.RLIMIT_FSIZE, room)
        assert ok(server.http.post(f"{path}/step", json=HOLD))["episode"]["turn"] == 2


def test_a_lost_database_gives_503_until_it_is_back(tmp_path, postgres):
    with app_client(tmp_path, database_url=postgres.url) as api:
        path = long_game(api)
        ok(api.post(f"{path}/step", json=HOLD))
        postgres.admin.execute(f"ALTER DATABASE {postgres.name} ALLOW_CONNECTIONS false")
        postgres.admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [postgres.name]
        )
        refused = api.post(f"{path}/step", json=HOLD)
        assert refused.status_code == 503
        assert sa.make_url(postgres.url).password not in refused.text
        time.sleep(1.1)
        assert api.get("/health").json()["db"] is False
        postgres.admin.execute(f"ALTER DATABASE {postgres.name} ALLOW_CONNECTIONS true")
        assert ok(api.post(f"{path}/step", json=HOLD))["episode"]["turn"] == 2
