"""Choosing a reader over HTTP, on a tiny world of the tests' own."""

import pytest

import poc
from tests.core.reading import inn
from tests.live_server import app_client, bearer, begin, ok
from tests.model_server import Fault
from tests.server.jobs import ended, start_comparison

ALLOWED, OTHER = "custom/test", "custom/other"


@pytest.fixture
def api(tmp_path, monkeypatch, model_server):
    inn.install(tmp_path, monkeypatch)
    with poc.plugins.using(), app_client(tmp_path, models=(ALLOWED, "custom/small-*")) as client:
        yield client


def step(api, path, text=inn.RUDE):
    return api.post(f"{path}/step", json={"move": text})


def ask(socket, kind, **data):
    socket.send_json({"type": kind, "data": data})
    return socket.receive_json()


def test_the_catalog_offers_installed_readers_and_named_models(api):
    (entry,) = ok(api.get("/api/simulators"))["simulators"]
    offered = [reader["id"] for reader in entry["readers"]]
    assert set(offered) == {"words", "local", "first", "first-later", ALLOWED}
    assert entry["options_schema"]["properties"]["reader"]["choices"] == offered


def test_an_episode_is_read_by_the_reader_that_it_names(api):
    for reader, tip in {"words": 0, "first-later": 1, ALLOWED: 1, "custom/small-1": 1}.items():
        path = begin(api, "inn", options={"reader": reader})
        assert ok(step(api, path))["rewards"] == {"host": tip}, reader


def test_an_unlisted_model_or_unknown_reader_is_refused(api, model_server):
    bodies = {
        "/api/episodes": {"simulator": "inn"},
        "/api/comparisons": {"simulator": "inn", "arms": ["rude", "heuristic"]},
        "/inn/openenv/reset": {},
    }
    for route, body in bodies.items():
        for reader, message in {OTHER: "POC_MODELS", "wrods": "Did you mean 'words'"}.items():
            reply = api.post(route, json=body | {"options": {"reader": reader}})
            assert reply.is_client_error and message in reply.text, (route, reader)
    assert (ok(api.get("/api/episodes"))["total"], model_server.requests) == (0, [])


def test_an_import_needs_no_reading_and_cannot_bring_in_an_unlisted_model(api, model_server):
    path = begin(api, "inn", options={"reader": ALLOWED})
    ok(step(api, path))
    exported = api.get(f"{path}/export").text
    assert ok(api.post("/api/episodes/import", content=exported))["returns"] == {"host": 1}
    refused = api.post("/api/episodes/import", content=exported.replace(ALLOWED, OTHER))
    assert (refused.status_code, len(model_server.requests)) == (403, 1)


def test_an_openenv_socket_obeys_the_list_and_survives_a_readers_failure(api, model_server):
    with api.websocket_connect("/inn/openenv/ws") as socket:
        assert "POC_MODELS" in str(ask(socket, "reset", options={"reader": OTHER}))
        ask(socket, "reset", options={"reader": ALLOWED})
        model_server.queue(Fault(400))
        assert ask(socket, "step", text=inn.RUDE)["type"] == "error"
        played = ask(socket, "step", text=inn.RUDE)["data"]
        assert (played["reward"], played["done"]) == (1, False)


def test_a_comparison_is_read_by_a_listed_model_and_says_so(api, model_server):
    order = {"simulator": "inn", "arms": ["rude", "heuristic"], "options": {"reader": ALLOWED}}
    path = start_comparison(api, **order)
    assert ended(api, path)["status"] == "done"
    assert ok(api.get(f"{path}/report"))["reader"]["name"] == ALLOWED
    assert len(model_server.requests) == 2


@pytest.mark.parametrize(("reader", "code"), [("broken", "reader_failed"), (ALLOWED, "provider_failed")])
def test_a_failing_reader_commits_nothing(api, model_server, reader, code):
    inn.add_reader("broken", lambda texts, question: [{"friendly": 1}])
    model_server.queue(Fault(400))
    path = begin(api, "inn", options={"reader": reader})
    reply = step(api, path)
    assert (reply.status_code, reply.json()["code"], ok(api.get(path))["turn"]) == (502, code, 0)


def test_a_remote_player_cannot_supply_its_own_reading(api):
    path = begin(api, "inn")
    token = ok(api.post(f"{path}/seats/host/token"))["token"]
    forged = {"move": inn.RUDE, "inputs": {"tone": {"warm": 1.0}}}
    assert api.post(f"{path}/step", json=forged, headers=bearer(token)).status_code == 403
