import base64
import json

import pytest

import poc
from poc.episodes.jsonl import read_episode
from poc.errors import BadInput
from poc.game.packed import packed, unpacked
from poc.judges.transcript import read_transcript
from poc_trenches.simulator import TrenchesSimulator
from tests.live_server import app_client, ok


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A whole Trenches result's file, and the record of the same episode played by hand."""
    out = tmp_path_factory.mktemp("packed")
    poc.sync.wait_for(poc.compare("trenches", ["heuristic"], limit=1, out=out))
    (path,) = out.glob("heuristic/*.json")
    head = json.loads(path.read_bytes())["record"]
    episode = poc.make("trenches", seed=head["seed"], scenario=head["scenario"])
    while not episode.done:
        episode.step({seat: episode.suggest(seat) for seat in episode.to_move})
    return path, episode.record()


def test_a_trenches_result_is_small_and_opens_as_the_whole_record(stored):
    path, played = stored

    assert path.stat().st_size < 30_000 < len(played.model_dump_json()) / 5
    assert poc.Record.read(json.loads(path.read_bytes())) == played == poc.replay(path).record()


def test_under_other_rules_all_but_the_events_data_still_opens(stored, monkeypatch, caplog):
    path, played = stored
    result = json.loads(path.read_bytes())
    monkeypatch.setattr(TrenchesSimulator, "rules_version", "later")

    record = poc.Record.read(result)

    without_data = {"turns": {"__all__": {"events": {"__all__": {"data"}}}}}
    assert record.model_dump(exclude=without_data) == played.model_dump(exclude=without_data)
    assert "without their data" in caplog.text
    assert (
        read_transcript(result).messages == read_transcript(result | {"record": played.model_dump()}).messages
    )


def test_an_edited_packed_record_does_not_verify(stored):
    edited = stored[1].model_copy(deep=True)
    edited.turns[3].events.pop()
    data = json.loads(json.dumps(packed(edited), default=lambda model: model.model_dump()))

    with pytest.raises(BadInput, match="Turn 4 replays with different events"):
        poc.replay(data)


@pytest.mark.parametrize("turns", [None, 5, "not base64!", base64.b64encode(b"not zstd").decode(), "cut"])
def test_damaged_turns_are_named(stored, turns):
    record = json.loads(stored[0].read_bytes())["record"]
    record["packed_turns"] = record["packed_turns"][:4000] if turns == "cut" else turns

    with pytest.raises(BadInput, match="The record is damaged"):
        poc.Record.read(record)


def test_turns_that_unpack_past_the_limit_are_refused(stored):
    with pytest.raises(BadInput, match="over the limit"):
        unpacked(json.loads(stored[0].read_bytes()), max_bytes=10_000)


def test_a_server_imports_a_packed_result_whole(stored, tmp_path):
    path, played = stored
    with app_client(tmp_path) as api:
        id = ok(api.post("/api/episodes/import", content=path.read_bytes()))["id"]
        (tmp_path / "export.jsonl").write_bytes(api.get(f"/api/episodes/{id}/export").content)

    assert poc.Record.read(read_episode(tmp_path / "export.jsonl")).turns == played.turns
