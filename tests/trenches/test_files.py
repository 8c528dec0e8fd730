import json

import pytest

import poc
from poc_trenches.live.feeds import operator_feeds

FEED = '[[feeds]]\nid = "wire"\nurl = "https://example.com/feed.xml"\n'


def timeline(**changes):
    """A replay's text, with these fields in its second event."""
    first = {"event_id": "a", "timestamp": "2026-01-02", "topic": "shipping", "summary": "A ship is held"}
    second = first | {"event_id": "b", "timestamp": "2026-01-03"} | changes
    return json.dumps({"replay_id": "mine", "events": [first, second]}, indent=2)


@pytest.fixture
def read(tmp_path):
    def read(text, name="replay.json"):
        (tmp_path / name).write_bytes(text.encode())
        return poc.make("trenches", replay=tmp_path / name).simulator.setup.replay

    return read


@pytest.fixture
def feeds(tmp_path, monkeypatch):
    def feeds(text):
        (tmp_path / "feeds.toml").write_text(text)
        monkeypatch.setenv("TRENCHES_FEEDS", str(tmp_path / "feeds.toml"))
        monkeypatch.delenv("TRENCHES_DISABLE_RSS", raising=False)
        return operator_feeds()

    return feeds


def test_a_replay_saved_on_windows_reads_the_same(read):
    assert read("\ufeff" + timeline().replace("\n", "\r\n")) == read(timeline())


@pytest.mark.parametrize("timestamp", ["2026-01-03 09:00", 1767430800, "1767430800", 1767430800000])
def test_a_timestamp_is_an_iso_date_or_unix_time(read, timestamp):
    assert read(timeline(timestamp=timestamp)).events[1].timestamp.isoformat() == "2026-01-03T09:00:00+00:00"


@pytest.mark.parametrize("timestamp", ["20260103", 20260103, "2026", 46025.375, "202601030900"])
def test_other_digits_are_not_taken_for_a_date_in_the_1970s(read, timestamp):
    with pytest.raises(poc.BadInput, match=rf"events\.1\.timestamp: {timestamp} .*2026-01-31"):
        read(timeline(timestamp=timestamp))


@pytest.mark.parametrize(
    ("key", "meant"), [("impacts", "impact"), ("Severity", "severity"), ("actor", "actors")]
)
def test_a_misspelt_key_is_not_dropped(read, key, meant):
    with pytest.raises(poc.BadInput, match=rf"events\.1: .*'{key}'.*'{meant}'"):
        read(timeline(**{key: "high"}))


def test_keys_of_the_authors_own_are_passed_over(read):
    own = {"source": "wire", "source_url": "", "notes": "", "target": "gulf", "targets": []}
    assert read(timeline(**own)) == read(timeline())


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (timeline().replace('"summary"', '"topic": "cyber", "summary"'), "r.json", "'topic' is given twice"),
        (timeline().replace('"2026-01-03"', "9" * 5000), "r.json", "r.json is not valid JSON"),
        (timeline(), "r.json.txt", "not valid TOML"),
    ],
    ids=["repeated key", "endless number", "hidden extension"],
)
def test_a_file_that_cannot_be_parsed_says_why(read, text, name, cause):
    with pytest.raises(poc.BadInput, match=cause):
        read(text, name)


def test_an_empty_feed_file_is_not_taken_for_a_list_of_no_feeds(feeds):
    assert feeds("feeds = []") == ()
    with pytest.raises(poc.BadInput, match="feeds: Field required"):
        feeds("")


def test_a_repeated_feed_is_named(feeds):
    with pytest.raises(poc.BadInput, match="'wire'"):
        feeds(FEED * 2)
