import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import poc
from tests.live_server import app_client, bearer, begin, ok
from tests.model_server import Fault

SIMULATORS = ["sales", "boardsim", "trenches", "kuhn"]


def suggested(api, path):
    seats = ok(api.get(path))["to_move"]
    return {seat: ok(api.get(f"{path}/suggestion", params={"seat": seat}))["move"] for seat in seats}


def advance(api, path, turns=1):
    for _ in range(turns):
        reply = ok(api.post(f"{path}/step", json={"moves": suggested(api, path)}))
    return reply


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_a_served_episode_equals_one_played_in_python(tmp_path, examples, database_url, simulator):
    local = poc.make(simulator, seed=5)
    with app_client(tmp_path, database_url=database_url) as api:
        path = begin(api, simulator, seed=5)
        while not local.done:
            step = local.step({seat: local.suggest(seat, "heuristic") for seat in local.to_move})
            assert advance(api, path)["rewards"] == pytest.approx(dict(step.rewards))
        assert api.post(f"{path}/step", json={}).status_code == 409
    with app_client(tmp_path, database_url=database_url) as restarted:
        assert ok(restarted.get(path))["returns"] == pytest.approx(dict(local.returns))
        assert len(ok(restarted.get(f"{path}/turns"))["turns"]) == local.turn


def test_the_state_at_a_past_turn_is_what_it_was_then(tmp_path):
    with app_client(tmp_path, cached_episodes=1) as api:
        seats = poc.make("trenches").simulator.seats
        path = begin(
            api, "trenches", options={"max_turns": 80}, players=dict.fromkeys(seats[1:], "heuristic")
        )
        states = [ok(api.get(f"{path}/state"))]
        for _ in range(60):
            advance(api, path)
            states.append(ok(api.get(f"{path}/state")))
    with app_client(tmp_path) as api:
        for turn in (0, 1, 31, 32, 33, 50, 59, 60):
            assert ok(api.get(f"{path}/state", params={"turn": turn})) == states[turn]
        assert api.get(f"{path}/state", params={"turn": 61}).status_code == 404


def test_a_fork_shares_the_past_and_outlives_its_parent(api):
    path = begin(api, "boardsim", seed=1)
    advance(api, path, 4)
    turns = ok(api.get(f"{path}/turns"))["turns"]
    fork = ok(api.post(f"{path}/fork", json={"turn": 2}))
    assert (fork["turn"], fork["parent_turn"]) == (2, 2)
    ok(api.delete(path))
    assert api.get(path).status_code == 404
    forked = f"/api/episodes/{fork['id']}"
    advance(api, forked, 2)
    assert ok(api.get(f"{forked}/turns"))["turns"] == turns


def test_an_export_imports_as_the_same_episode(api):
    for simulator in SIMULATORS:
        path = begin(api, simulator, seed=3)
        advance(api, path)
        exported = api.get(f"{path}/export").content
        copy = "/api/episodes/" + ok(api.post("/api/episodes/import", content=exported))["id"]
        assert ok(api.get(f"{copy}/state")) == ok(api.get(f"{path}/state"))
        resaved = b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n\r\n")
        assert ok(api.post("/api/episodes/import", content=resaved))["turn"] == ok(api.get(path))["turn"]


def test_an_import_may_have_the_values_of_a_pack_or_a_named_choice_and_no_other_file(tmp_path):
    (profile := tmp_path / "ours.toml").write_text("[interest]\nshare = 1")
    choices = {"sales": {"profile": {"ours": str(profile), "lost": str(tmp_path / "lost.toml")}}}
    with app_client(tmp_path, choices=choices) as api:
        for body in ({"pack": "retention"}, {"options": {"profile": "ours"}}):
            path = begin(api, "sales", **body)
            exported = api.get(f"{path}/export").text
            copy = ok(api.post("/api/episodes/import", content=exported))
            assert copy["options"] == ok(api.get(path))["options"]
        header, end = map(json.loads, exported.splitlines())
        header["options"]["profile"] = str(profile)
        naming_a_file = f"{json.dumps(header)}\n{json.dumps(end)}"
        assert api.post("/api/episodes/import", content=naming_a_file).status_code == 403
    with app_client(tmp_path) as api:
        assert api.post("/api/episodes/import", content=exported).status_code == 403


def test_an_unfinished_episode_keeps_its_main_seat_through_an_export(api):
    session = ok(api.post("/trenches/sessions?brief=true", json={"training_agent": "iran"}))
    exported = api.get(f"/api/episodes/{session['episode_id']}/export").content
    copy = ok(api.post("/api/episodes/import", content=exported))
    assert ok(api.get(f"/api/episodes/{copy['id']}/summary"))["seat"] == "iran"


def test_an_edited_or_cut_export_is_refused(api):
    path = begin(api, "boardsim", seed=3)
    advance(api, path, 2)
    lines = [json.loads(line) for line in api.get(f"{path}/export").text.splitlines()]
    cut = "\n".join(map(json.dumps, lines[:-1]))
    lines[1]["rewards"]["ceo"] = {"invented": 99.0}
    for content in (cut, "\n".join(map(json.dumps, lines)), "", "[]", "{"):
        assert api.post("/api/episodes/import", content=content.encode()).is_client_error
    assert ok(api.get("/api/episodes"))["total"] == 1


def test_the_list_filters_and_pages(api):
    for label in ("100% sure", "plain", "plain too"):
        begin(api, "boardsim", label=label)
    begin(api, "kuhn")

    def labels(**params):
        return [episode["label"] for episode in ok(api.get("/api/episodes", params=params))["episodes"]]

    assert labels(simulator="boardsim") == ["plain too", "plain", "100% sure"]
    assert labels(q="%") == ["100% sure"]
    assert labels(simulator="boardsim", limit=1, offset=1) == ["plain"]
    assert labels(done=True) == []


def test_a_retried_step_is_applied_once(tmp_path, database_url):
    with app_client(tmp_path, database_url=database_url) as api:
        path = begin(api, "sales")

        def send(text):
            return api.post(f"{path}/step", json={"move": text}, headers={"Idempotency-Key": "first"})

        with ThreadPoolExecutor(4) as pool:
            replies = [ok(reply) for reply in pool.map(send, ["What matters most to you?"] * 4)]
        assert sorted(reply["repeated"] for reply in replies) == [False, True, True, True]
        assert all(reply["turns"] == replies[0]["turns"] for reply in replies)
        assert send("Something else.").json()["code"] == "idempotency_key_reused"
        assert ok(api.get(path))["turn"] == 2


def test_an_illegal_or_stale_move_changes_nothing(api):
    path = begin(api, "boardsim")
    before = ok(api.get(f"{path}/state"))
    illegal = api.post(f"{path}/step", json={"move": {"decision": "flee"}})
    assert (illegal.status_code, "not on offer" in illegal.text) == (422, True)
    assert api.post(f"{path}/step", json={"moves": suggested(api, path), "at_turn": 3}).status_code == 409
    assert ok(api.get(f"{path}/state")) == before


def test_a_failing_engine_commits_nothing(tmp_path, examples, model_server):
    arm = f"llm[model={model_server.model}]"
    with app_client(tmp_path, models=(model_server.model,)) as api:
        path = begin(api, "kuhn", players={"second": arm})
        model_server.queue(Fault(400))
        assert api.post(f"{path}/step", json={"move": "BET"}).status_code == 502
        assert ok(api.get(path))["turn"] == 0
        model_server.respond_with(lambda request: "PASS")
        assert ok(api.post(f"{path}/step", json={"move": "BET"}))["rewards"] == {"first": 1, "second": -1}


def test_the_stream_resumes_from_a_sequence_number(api):
    path = begin(api, "boardsim")
    advance(api, path, 3)
    with api.websocket_connect(f"{path}/stream?after=1") as socket:
        heard = [socket.receive_json() for _ in range(3)]
        advance(api, path)
        heard.append(socket.receive_json())
    assert [(event["type"], event["seq"]) for event in heard] == [
        ("turn", 2),
        ("turn", 3),
        ("status", 3),
        ("turn", 4),
    ]


def test_a_seat_token_sees_and_moves_its_own_seat_alone(tmp_path, examples):
    with app_client(tmp_path, api_token="operator-token") as api:
        api.headers.update(bearer("operator-token"))
        path, other = begin(api, "kuhn", seed=987654321), begin(api, "kuhn")
        token = bearer(ok(api.post(f"{path}/seats/first/token"))["token"])
        shown = [api.get(path + part, headers=token) for part in ("", "/view", "/turns")]
        assert ok(shown[1])["seat"] == "first"
        assert all(reply.is_success and "987654321" not in reply.text for reply in shown)
        for part in ("/view?seat=second", "/state", "/export", "/suggestion?seat=first"):
            assert api.get(path + part, headers=token).status_code == 403
        for part in ("/fork", "/seats/second/token"):
            assert api.post(path + part, headers=token).status_code == 403
        assert api.delete(path, headers=token).status_code == 403
        assert api.get(other, headers=token).status_code == 401
        assert (
            api.post(f"{path}/step", json={"move": "BET", "seat": "second"}, headers=token).status_code == 403
        )
        assert ok(api.post(f"{path}/step", json={"move": "BET"}, headers=token))["episode"]["turn"] == 1
        assert api.post(f"{path}/step", json={"move": "PASS"}, headers=token).is_client_error
        ok(api.delete(f"{path}/seats/first/token"))
        assert api.get(path, headers=token).status_code == 401


def test_remote_players_of_one_turn_wait_for_each_other(api):
    path = begin(
        api, "trenches", players=dict.fromkeys(["hezbollah", "gulf", "israel", "oversight"], "heuristic")
    )
    moves = suggested(api, path)
    tokens = {seat: bearer(ok(api.post(f"{path}/seats/{seat}/token"))["token"]) for seat in moves}
    first, second = (ok(api.post(f"{path}/step", json={"move": moves[s]}, headers=tokens[s])) for s in moves)
    assert (first["turns"], first["episode"]["your_turn"]) == ([], False)
    assert (second["episode"]["turn"], list(second["rewards"])) == (1, ["iran"])
