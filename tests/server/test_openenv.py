import json
import os
import socket as sockets
import subprocess
from pathlib import Path

import pytest
from websockets.sync.client import connect

from poc_server import OpenEnvShapes
from poc_server.web import serving
from tests.live_server import eventually, live_server, ok


def ask(socket, kind, **data):
    socket.send_json({"type": kind, "data": data})
    return socket.receive_json()["data"]


def test_openenvs_own_client_plays_and_its_validator_passes(tmp_path, examples):
    python = os.environ.get("STRATEGIST_TEST_OPENENV_PYTHON")
    if not python:
        pytest.skip("no openenv: run .ci/openenv DIR and set STRATEGIST_TEST_OPENENV_PYTHON=DIR/bin/python")
    with live_server(tmp_path) as server:
        peer = subprocess.run(
            [python, Path(__file__).with_name("openenv_peer.py"), server.url], capture_output=True, text=True
        )
        assert peer.returncode == 0, peer.stderr[-3000:]
        assert server.log == ""
    found = json.loads(peer.stdout.splitlines()[-1])
    assert len(found) == 4
    for name, result in found.items():
        first, again = result["games"]
        assert result["valid"] and first == again and first["steps"] == len(first["rewards"]) > 0, name


def test_seeds_decide_the_world_and_sockets_store_nothing_unless_asked(api):
    with api.websocket_connect("/kuhn/openenv/ws") as socket:
        cards = [json.dumps(ask(socket, "reset", seed=seed)["observation"]) for seed in [*range(12)] * 2]
        assert cards[:12] == cards[12:] and len(set(cards)) == 3
        assert ok(api.get("/api/episodes"))["total"] == 0
        ask(socket, "reset", store=True)
        assert ask(socket, "step", action="bet")["done"]
    assert ok(api.get("/api/episodes"))["episodes"][0]["done"]


@pytest.mark.parametrize("pack", [None, "insurance-renewal"])
def test_a_seed_draws_the_sales_scenario_unless_one_is_named(api, pack):
    def dealt(**reset):
        begun = ok(api.post("/sales/openenv/reset", json={"pack": pack, **reset}))
        episode = ok(api.get(f"/api/episodes/{begun['metadata']['episode_id']}"))
        return episode["scenario_id"], episode["seed"], json.dumps(begun["observation"])

    games = [dealt(seed=seed) for seed in range(10)]
    assert len({id for id, _, _ in games}) >= 6
    assert dealt(seed=3) == dealt(seed=3, scenario=games[3][0]) == games[3]
    assert dealt(seed=4, scenario=games[3][0])[0] == games[3][0] != games[4][0]
    unseeded = dealt()
    assert dealt(seed=unseeded[1]) == unseeded


def test_a_subclass_that_overrides_reply_is_heard_on_the_socket():
    class Brief(OpenEnvShapes):
        def reply(self, game, stepped):
            return {"observation": "mine"}

    assert json.loads(Brief("kuhn")._reply_json(None, None)) == {"observation": "mine"}


def test_an_error_leaves_the_socket_and_the_game_usable(api):
    with api.websocket_connect("/kuhn/openenv/ws") as socket:
        assert ask(socket, "step", action="bet")["code"] == "EXECUTION_ERROR"
        ask(socket, "reset", seed=1)
        socket.send_text("{")
        assert socket.receive_json()["data"]["code"] == "INVALID_JSON"
        assert ask(socket, "dance")["code"] == "UNKNOWN_TYPE"
        assert ask(socket, "step", action="raise")["code"] == "VALIDATION_ERROR"
        assert ask(socket, "step", action="bet")["done"]
        assert ask(socket, "step", action="bet")["code"] == "EXECUTION_ERROR"


def test_http_steps_continue_the_episode_that_was_reset(api):
    ok(api.post("/sales/openenv/reset", json={"seed": 1}))
    step = {"action": {"text": "What matters most to you?"}, "request_id": "once"}
    assert ok(api.post("/sales/openenv/step", json=step)) == ok(api.post("/sales/openenv/step", json=step))
    assert ok(api.get("/sales/openenv/state"))["step_count"] == 1


def test_a_dropped_socket_frees_its_slot(tmp_path):
    def first_reply():
        with connect(url, proxy=None) as other:
            try:
                return json.loads(other.recv(0.5))["data"]["code"]
            except TimeoutError:
                return "admitted"

    with live_server(tmp_path, env={"POC_MAX_OPENENV_SESSIONS": "1"}) as server:
        url = f"{server.ws_url}/boardsim/openenv/ws"
        with connect(url, proxy=None) as dropped:
            eventually(lambda: first_reply() == "CAPACITY_REACHED")
            dropped.socket.shutdown(sockets.SHUT_RDWR)
        eventually(lambda: first_reply() == "admitted")
        assert server.log == ""


def test_a_client_that_answers_no_ping_stays_connected(tmp_path, monkeypatch):
    """Uvicorn would drop it after its ping timeout. `perf/server.py --silence` waits for real."""
    configs = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("uvicorn.Server.run", lambda server, listeners: configs.append(server.config))
    monkeypatch.setattr(serving, "LOGGING", None)  # It would replace the logging of the later tests.
    monkeypatch.setenv("POC_PORT", "0")
    serving.run(access_log=False)
    assert configs[0].ws_ping_timeout is None
