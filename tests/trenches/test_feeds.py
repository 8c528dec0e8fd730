from types import SimpleNamespace

import pytest

import poc
from poc_trenches.live import fetching
from poc_trenches.live.feeds import Feed
from tests.live_server import app_client, eventually, ok
from tests.loopback import QuietHandler, serving
from tests.trenches.playing import session

RSS = b"""<rss version="2.0"><channel><title>Wire</title>
<item><guid>1</guid><title>Missile strike hits tanker</title></item>
<item><guid>1</guid><title>Missile strike hits tanker</title></item></channel></rss>"""


@pytest.fixture
def wire():
    """Serves `body` with an ETag, and notes each status that it answered."""
    served = SimpleNamespace(body=RSS, statuses=[])

    class Handler(QuietHandler):
        def do_GET(self):
            served.statuses.append(304 if self.headers["If-None-Match"] == '"1"' else 200)
            self.send_response(served.statuses[-1])
            self.send_header("ETag", '"1"')
            self.end_headers()
            self.wfile.write(served.body if served.statuses[-1] == 200 else b"")

    with serving(Handler) as url:
        served.url = f"{url}/feed"
        yield served


@pytest.mark.parametrize(
    "name",
    [
        "encoding.rss",
        "guardian.rss",
        "heise.atom",
        "kc0011.rss",
        "livemint.xml",
        "rss-1.rss",
        "uolNoticias.rss",
    ],
)
async def test_real_feeds_are_read_once(wire, shared_data, name):
    wire.body, feed = (shared_data / "feeds" / name).read_bytes(), Feed(id="wire", url=wire.url)
    first = await fetching.fetch(feed, {})
    assert first.items and not any("\ufffd" in item.signal.headline for item in first.items)
    assert not (await fetching.fetch(feed, first.conditions)).items
    assert wire.statuses == [200, 304]


@pytest.mark.parametrize(
    "body", [b"<html>Moved</html>", b" " * (fetching.MAX_BYTES + 1)], ids=["page", "huge"]
)
async def test_what_is_no_feed_fails(wire, body):
    wire.body = body
    with pytest.raises(fetching.FeedFailed):
        await fetching.fetch(Feed(id="wire", url=wire.url), {})


def test_a_live_session_takes_an_item_once_for_its_readers_and_replays(wire, tmp_path, monkeypatch):
    (tmp_path / "feeds.toml").write_text(f'[[feeds]]\nid = "wire"\nurl = "{wire.url}"\nreaders = ["gulf"]\n')
    monkeypatch.setenv("TRENCHES_FEEDS", str(tmp_path / "feeds.toml"))
    monkeypatch.delenv("TRENCHES_DISABLE_RSS")
    with app_client(tmp_path) as api:
        path = session(api)
        ok(api.post(f"{path}/step", json={}))
        assert wire.statuses == []
        ok(api.post(f"{path}/live", json={"enabled": True, "auto_step": True, "poll_interval_ms": 1000}))
        eventually(lambda: ok(api.get(path))["world"]["turn"] >= 2)
        ok(api.post(f"{path}/sources/refresh"))
        ok(api.post(f"{path}/live", json={"enabled": False}))
        ok(api.post(f"{path}/step", json={}))
        [signal] = [signal for turn in ok(api.get(f"{path}/history"))["turns"] for signal in turn["signals"]]
        assert (signal["headline"], signal["audience"]) == ("Missile strike hits tanker", ["gulf"])
        now = ok(api.get(path))
        (tmp_path / "live.jsonl").write_bytes(api.get(f"/api/episodes/{now['episode_id']}/export").content)
    assert poc.replay(tmp_path / "live.jsonl").state.levels["tension"] == pytest.approx(
        now["world"]["tension_level"], abs=0.01
    )


def test_the_chosen_reader_sifts_a_feed_and_its_failure_loses_no_item(wire, scripted, tmp_path, monkeypatch):
    wire.body = RSS.replace(b"1</guid><title>Missile strike hits tanker", b"2</guid><title>calms cyber", 1)
    monkeypatch.setenv("TRENCHES_FEEDS", wire.url)
    monkeypatch.delenv("TRENCHES_DISABLE_RSS")
    with app_client(tmp_path) as api:
        path = session(api, reader="scripted")
        for route in ("sources/refresh", "step"):
            scripted.broken = True
            failed = api.post(f"{path}/{route}", json={})
            assert (failed.status_code, "out of order" in failed.text) == (502, True)
            scripted.broken = False
            ok(api.post(f"{path}/{route}", json={}))
        [turn] = ok(api.get(f"{path}/history"))["turns"]
        assert [signal["headline"] for signal in turn["signals"]] == ["calms cyber"]
