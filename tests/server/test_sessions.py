import pytest
from starlette.websockets import WebSocketDisconnect

from poc_server.web.gate import sessions
from tests.live_server import app_client, begin, ok

TOKEN = "s3cret-token"


def signed_in(api):
    """The header that a copy of a new session's cookie would be sent in."""
    ok(api.post("/api/session", json={"token": TOKEN}))
    header = {"Cookie": f"{sessions.COOKIE}={api.cookies[sessions.COOKIE]}"}
    api.cookies.clear()
    return header


def status(api, cookie):
    return api.get("/api/episodes", headers=cookie).status_code


def test_signing_out_ends_that_session_alone_with_its_sockets_on_every_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(sessions, "_RECHECK_S", 0.02)
    with app_client(tmp_path, api_token=TOKEN) as one, app_client(tmp_path, api_token=TOKEN) as two:
        mine, other = signed_in(one), signed_in(one)
        two.headers.update(mine)
        with two.websocket_connect(begin(two, "boardsim") + "/stream") as socket:
            assert socket.receive_json()["type"] == "status"
            ok(one.delete("/api/session", headers=mine))
            with pytest.raises(WebSocketDisconnect) as closed:
                socket.receive_json()
        assert (closed.value.code, status(two, mine), status(two, other)) == (4401, 401, 200)


@pytest.mark.parametrize("change", [{"api_token": "another-token"}, {"session_hours": 1e-9}])
def test_a_new_token_or_old_age_ends_a_session(tmp_path, change):
    with app_client(tmp_path, api_token=TOKEN) as api:
        cookie = signed_in(api)
        assert status(api, cookie) == 200
    with app_client(tmp_path, **{"api_token": TOKEN} | change) as api:
        assert status(api, cookie) == 401
