import json
from itertools import product

import pytest
from starlette.testclient import WebSocketDenialResponse

from tests.live_server import app_client, bearer, begin, ok

JSON = {"Content-Type": "application/json"}
ELSEWHERE = ("192.0.2.7", 50000)
"""Only a label on requests made in this process."""


def test_serving_beyond_loopback_needs_a_token_or_a_flag(poc_cli, monkeypatch):
    monkeypatch.setenv("POC_HOST", "127.0.0.1")
    monkeypatch.setattr("poc_server.web.serving._listening", lambda *address: pytest.fail("It would listen."))
    ran = poc_cli("serve", "--host", "0.0.0.0")
    assert (ran.code, "POC_API_TOKEN" in ran.err) == (2, True)


def test_without_a_token_only_direct_loopback_clients_are_served(tmp_path):
    with app_client(tmp_path, client=ELSEWHERE) as remote:
        assert remote.get("/api/episodes").status_code == 403
    with app_client(tmp_path) as local:
        assert local.get("/api/episodes", headers={"X-Forwarded-For": ELSEWHERE[0]}).status_code == 403
    with app_client(tmp_path, client=ELSEWHERE, no_auth=True) as remote:
        assert remote.get("/api/episodes").status_code == 200


def test_a_token_guards_every_route_but_health_and_the_static_pages(tmp_path):
    with app_client(tmp_path, client=ELSEWHERE, api_token="s3cret-token") as api:
        for path in (
            "/api/episodes",
            "/api/engines",
            "/boardsim/state",
            "/trenches/sessions",
            "/sales/openenv/state",
        ):
            assert api.get(path).status_code == 401
            assert api.get(path, headers=bearer("wrong")).status_code == 401
            assert api.get(path, headers=bearer("s3cret-token")).status_code != 401
        assert [api.get(path).status_code for path in ("/health", "/")] == [200, 200]
        with pytest.raises(WebSocketDenialResponse), api.websocket_connect("/boardsim/ws"):
            pass
        with api.websocket_connect("/boardsim/ws?token=s3cret-token") as socket:
            socket.send_json({"type": "reset"})
            assert socket.receive_json()["type"] == "observation"
        ok(api.post("/api/session", json={"token": "s3cret-token"}))
        assert "s3cret" not in str(api.cookies)
        assert api.get("/api/episodes").status_code == 200


def test_a_foreign_host_or_origin_is_refused(api):
    assert "POC_ALLOWED_HOSTS" in api.get("/health", headers={"Host": "rebound.example"}).text
    foreign = {"Origin": "https://other.example"}
    assert api.post("/api/episodes", json={"simulator": "kuhn"}, headers=foreign).status_code == 403
    assert "access-control-allow-origin" not in api.get("/api/episodes", headers=foreign).headers
    with pytest.raises(WebSocketDenialResponse), api.websocket_connect("/boardsim/ws", headers=foreign):
        pass


@pytest.mark.parametrize(
    ("origins", "allowed", "refused"),
    [
        ((), "http://localhost:5173", "http://localhost.example"),
        (("https://app.example",), "https://app.example", "http://localhost:5173"),
    ],
)
def test_cors_allows_localhost_or_the_listed_origins(tmp_path, origins, allowed, refused):
    with app_client(tmp_path, cors_origins=origins) as api:
        for origin, expected in ((allowed, allowed), (refused, None)):
            asked = api.options(
                "/api/episodes", headers={"Origin": origin, "Access-Control-Request-Method": "POST"}
            )
            assert asked.headers.get("access-control-allow-origin") == expected


def test_a_request_cannot_name_a_url_a_file_code_or_a_model(api, model_server):
    for body in (
        {"simulator": "sales", "players": {"agent": f"http[url={model_server.base_url}]"}},
        {"simulator": "sales", "players": {"agent": "agent.py:Mine"}},
        {"simulator": "sales", "players": {"agent": "llm[prompt=notes.txt]"}},
        {"simulator": "sales", "players": {"agent": "llm[model=custom/not-offered]"}},
        {"simulator": "sales", "options": {"customer": "custom/not-offered"}},
        {"simulator": "sales", "options": {"voice": "custom/not-offered"}},
        {"simulator": "sales", "options": {"domain": "domain.toml"}},
        {"simulator": "sales", "options": {"profile": "buyers.toml"}},
        {"simulator": "boardsim", "options": {"events": "events.toml"}},
        {"simulator": "trenches", "options": {"theatre": "theatre.toml"}},
    ):
        assert api.post("/api/episodes", json=body).status_code == 403, body
        order = {"simulator": body["simulator"], "options": body.get("options", {})}
        order["arms"] = [*body.get("players", {}).values(), "random"]
        assert api.post("/api/comparisons", json=order).status_code == 403, order
    assert model_server.requests == []


def test_the_operator_can_offer_such_an_arm_by_name(tmp_path):
    engine = tmp_path / "mine.py"
    engine.write_text(
        "class Mine:\n    async def produce(self, *prompt):\n        return 'Hello there.', {}\n"
    )
    with app_client(tmp_path, arms={"mine": f"{engine}:Mine"}) as api:
        path = begin(api, "sales")
        ok(api.patch(f"{path}/players", json={"agent": "mine"}))
        assert ok(api.post(f"{path}/step", json={"turns": 1}))["turns"][0]["said"] == {
            "agent": "Hello there."
        }
        assert str(tmp_path) not in api.get("/api/simulators").text + api.get(f"{path}/export").text


BAD_BODIES = {
    "nan": '{"seed": NaN}',
    "infinite": '{"seed": 1e999}',
    "long number": '{"seed": ' + "9" * 5000 + "}",
    "deep": '{"options": ' + "[" * 100_000 + "]" * 100_000 + "}",
    "cut": '{"seed": ',
    "half a character": '{"label": "\\ud800"}',
    "nul": '{"label": "\\u0000"}',
    "long text": json.dumps({"label": "x" * 30_000}),
    "huge": json.dumps({"label": ["x"] * 400_000}),
    "not text": b'{"label": "\xff"}',
}


def test_a_bad_body_gets_a_short_4xx_on_every_plugin(api):
    paths = (
        "/api/episodes",
        "/boardsim/reset",
        "/trenches/sessions",
        "/api/run/ins-001",
        "/kuhn/openenv/reset",
    )
    for (fault, body), path in product(BAD_BODIES.items(), paths):
        reply = api.post(path, content=body, headers=JSON)
        assert reply.is_client_error and 10 < len(reply.text) < 1000, (fault, path, reply.text[:200])


def test_turns_sockets_and_runs_have_limits(tmp_path):
    with app_client(tmp_path, max_turns=2, max_sockets=1, max_runs=1) as api:
        path = begin(api, "sales")
        ok(api.post(f"{path}/step", json={"move": "What matters most to you?"}))
        beyond = api.post(f"{path}/step", json={"move": "And what else?"})
        assert (beyond.is_client_error, "limit" in beyond.text) == (True, True)
        with api.websocket_connect(f"{path}/stream"):
            with pytest.raises(WebSocketDenialResponse) as refused, api.websocket_connect(f"{path}/stream"):
                pass
            assert refused.value.status_code == 429
        ok(api.post("/api/run/ins-001", json={"speed": "1x"}))
        assert api.post("/api/run/ins-001").status_code == 429
        assert ok(api.get("/api/episodes"))["total"] == 3
