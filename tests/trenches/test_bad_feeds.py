import time

import pytest

from poc_trenches.http.sessions import Sessions
from tests.live_server import app_client, eventually, ok
from tests.trenches.feed_server import SPLIT_EMOJI, feed_server, rss
from tests.trenches.playing import session

LIVE = {"enabled": True, "auto_step": True, "poll_interval_ms": 1000}


@pytest.fixture
def feeds(tmp_path, monkeypatch):
    with feed_server(tmp_path) as served:
        monkeypatch.setenv("TRENCHES_FEEDS", str(served.file))
        monkeypatch.delenv("TRENCHES_DISABLE_RSS")
        yield served


@pytest.fixture
def api(feeds, tmp_path):
    with app_client(tmp_path) as client:
        yield client


def refreshed(api, path):
    ok(api.post(f"{path}/sources/refresh"))
    return {one["agent_id"]: one for one in ok(api.get(f"{path}/sources/monitor"))["agents"]}


def test_a_bad_feed_degrades_or_blocks_only_its_own_readers_until_it_mends(feeds, api):
    path = session(api)
    for feeds.bad, reason in [
        ((200, SPLIT_EMOJI), "could not be parsed"),
        ((200, rss(b"&#99999999;")), "could not be parsed"),
        ((200, b"<html>Sign in</html>"), "not an RSS or Atom feed"),
        ((403, b""), "HTTP 403"),
    ]:
        agents = refreshed(api, path)
        assert [agents[seat]["status"] for seat in ("gulf", "us", "iran")] == [
            "healthy",
            "degraded",
            "blocked",
        ]
        assert agents["us"]["error_sources"] == ["Bad wire"]
        assert reason in agents["iran"]["issues"][0]["message"]
    feeds.bad, feeds.etag = (200, rss(b"Ceasefire signed")), '"caf\xe9"'
    assert {one["status"] for one in refreshed(api, path).values()} == {"healthy"}
    [told] = ok(api.post(f"{path}/step", json={}))["session"]["reaction_log"]
    assert [one["headline"] for one in told["signals"]] == ["Missile strike hits tanker", "Ceasefire signed"]


def test_a_live_session_plays_on_beside_a_bad_feed_and_fetches_each_once(feeds, api):
    path = session(api)
    ok(api.post(f"{path}/live", json=LIVE))
    [told] = eventually(lambda: ok(api.get(f"{path}/reactions")))
    assert (told["turn"], told["source"]) == (1, "good")
    assert feeds.asked == {"/good": 1, "/bad": 1}


def test_a_live_session_that_fails_is_tried_again_only_after_a_pause(api, monkeypatch):
    tried = []

    async def refresh(*_, **__):
        tried.append(time.monotonic())
        raise OSError("out of order")

    monkeypatch.setattr(Sessions, "refresh", refresh)
    ok(api.post(f"{session(api)}/live", json=LIVE))
    eventually(lambda: len(tried) > 1)
    assert tried[1] - tried[0] >= 1
