import pytest

from tests.live_server import app_client, ok

OPENING = {
    "round": 1,
    "revenue": 2_000_000,
    "burn_rate": 1_200_000,
    "runway_months": 14,
    "product_readiness": 0.45,
    "market_share": 0.08,
    "team_morale": 0.7,
    "investor_confidence": 0.65,
    "regulatory_risk": 0.2,
}
OPTIONS = {"cut_prices", "double_down_on_quality", "form_strategic_partnership"}
ACTION = {"decision": "double_down_on_quality", "coalition_pitch": "It improves product quality."}


@pytest.fixture
def api(shared_api):
    return shared_api


@pytest.mark.parametrize("base", ["", "/boardsim"])
def test_the_first_requests_work_as_printed(api, base):
    seen = ok(api.post(f"{base}/reset", json={"seed": 42}))["observation"]
    assert {name: seen["state"][name] for name in OPENING} == pytest.approx(OPENING)
    assert (set(seen["options"]), len(seen["npc_statements"])) == (OPTIONS, 4)
    stepped = ok(api.post(f"{base}/step", json={"action": ACTION}))
    assert stepped["observation"]["round"] == 2
    assert stepped["info"]["pitch_scores"]["CTO"] > 0
    assert sum(stepped["info"]["winning_vote_tally"].values()) > 0
    assert stepped["reward"] == pytest.approx(sum(stepped["info"]["reward_terms"].values()), abs=1e-3)


def test_bad_requests_get_their_own_status_and_change_nothing(api):
    ok(api.post("/reset", json={}))
    before = ok(api.get("/state"))
    assert api.post("/step", content="{", headers={"content-type": "application/json"}).status_code == 400
    assert api.post("/step", json={"action": {}}).status_code == 400
    assert api.post("/step", json={"action": ACTION, "episode_id": "nobody"}).status_code == 404
    refused = api.post("/step", json={"action": {"decision": "print_money"}})
    assert (refused.status_code, refused.json()["detail"][0]["loc"]) == (422, ["body", "action", "decision"])
    assert ok(api.get("/state")) == before


def step(api, game):
    move = {"decision": game["observation"]["options"][0]}
    return ok(api.post("/step", json={"action": move, "episode_id": game["info"]["episode_id"]}))


def test_games_are_apart_survive_a_restart_and_end(tmp_path):
    with app_client(tmp_path) as api:
        first, second = (ok(api.post("/reset", json={"seed": 5})) for _ in range(2))
        first = step(api, first)
    with app_client(tmp_path) as api:
        assert step(api, second)["observation"] == first["observation"]
        while not first["done"]:
            first = step(api, first)
        late = api.post("/step", json={"action": ACTION, "episode_id": first["info"]["episode_id"]})
        assert late.status_code == 409


def test_cash_revenue_burn_and_runway_agree(api):
    game = ok(api.post("/reset", json={"seed": 9}))
    while not game["done"]:
        state = game["observation"]["state"]
        net_burn = state["burn_rate"] - state["revenue"] / 12
        assert state["runway_months"] == pytest.approx(state["cash"] / net_burn, abs=0.06)
        game = step(api, game)


def test_a_remote_client_must_say_which_game(tmp_path):
    with app_client(tmp_path, client=("192.0.2.1", 1), no_auth=True) as api:
        ok(api.post("/reset", json={}))
        ok(api.post("/step", json={"action": ACTION}))
        api.cookies.clear()
        assert "episode_id" in api.post("/step", json={"action": ACTION}).text


def test_the_game_routes_and_the_socket_play_the_same_game(api):
    ok(api.post("/game/reset", json={}))
    over_http = ok(api.post("/game/step", json=ACTION))
    with api.websocket_connect("/ws") as socket:
        socket.send_json({"type": "reset", "data": {"seed": 42}})
        socket.receive_json()
        socket.send_json({"type": "step", "data": ACTION})
        assert socket.receive_json()["data"]["reward"] == over_http["reward"]


@pytest.mark.parametrize("label", ["text/json", "application/x-ndjson"])
def test_malformed_json_is_400_under_any_label(api, label):
    assert api.post("/step", content="{", headers={"content-type": label}).status_code == 400


def test_a_request_may_choose_the_reader_but_only_a_model_on_offer(api):
    game = ok(api.post("/reset", json={"reader": "lexical"}))["info"]["episode_id"]
    assert ok(api.get(f"/api/episodes/{game}"))["options"]["reader"] == "words"
    assert "wrods" in api.post("/reset", json={"reader": "wrods"}).text
    assert api.post("/reset", json={"reader": "ollama/unlisted"}).status_code == 403


def test_a_reply_with_cached_history_equals_one_built_afresh(api):
    pitch = 'It improves product quality. "Truly", café.'
    games = [ok(api.post("/reset", json={"seed": 9, "episode_id": name})) for name in (pitch, "other")]
    with api.websocket_connect("/boardsim/openenv/ws") as socket:
        socket.send_json({"type": "reset", "data": {"seed": 9}})
        assert socket.receive_json()["data"]["observation"] == games[0]["observation"]
        while not games[0]["done"]:
            move = {"decision": games[0]["observation"]["options"][1], "coalition_pitch": pitch}
            games[0] = ok(api.post("/step", json={"action": move, "episode_id": pitch}))
            games[1] = games[1] if games[1]["done"] else step(api, games[1])
            socket.send_json({"type": "step", "data": move})
            assert socket.receive_json()["data"]["observation"] == games[0]["observation"]
            for game in games:
                state = ok(api.get("/state", params={"episode_id": game["info"]["episode_id"]}))
                assert state["observation"] == game["observation"]
    assert len(games[0]["observation"]["state"]["history"]) > 2
