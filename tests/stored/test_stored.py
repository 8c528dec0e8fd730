"""What users stored with a release opens whole in every later one.

Each folder here was written by the release that it is named for. Add a folder, and never change one.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import poc
from poc.episodes.jsonl import read_episode
from tests.live_server import app_client, ok

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "copy"))
    return json.loads(Path("expected.json").read_text())


def test_a_results_folder_gives_the_same_scores(stored):
    scores = poc.load_report("results").to_dict()["scores"]
    assert {arm: [score["n"], score["mean"]] for arm, score in scores.items()} == stored["scores"]


@pytest.mark.parametrize("file", ["record.json", "export.jsonl"])
def test_a_record_is_whole_and_plays_again_under_its_rules(stored, file):
    record = poc.Record.read(read_episode(Path(file)))
    assert [turn.said for turn in record.turns] == stored["said"][file]
    if poc.make(record.simulator).simulator.rules_version == record.rules_version:
        assert poc.replay(record).turn == len(record.turns)


def test_a_pack_and_what_was_mined_from_it_still_play(stored, poc_cli):
    ran = poc_cli("run", "pack", "planner[graph=mined]", "strategist[store=mined]", "--json")
    assert [score["n"] for score in ran.json["scores"].values()] == [stored["scenarios"]] * 2


def test_a_database_is_whole_and_its_games_go_on(stored):
    with closing(sqlite3.connect("strategist.db")) as database:
        database.executescript(Path("database.sql").read_text("utf-8"))
    with app_client(Path.cwd()) as api:
        for id, said in stored["episodes"].items():
            path = f"/api/episodes/{id}"
            assert [turn["said"] for turn in ok(api.get(f"{path}/turns"))["turns"]] == said
            seats = ok(api.get(path))["to_move"]
            moves = {
                seat: ok(api.get(f"{path}/suggestion?seat={seat}&policy=heuristic"))["move"] for seat in seats
            }
            assert ok(api.post(f"{path}/step", json={"moves": moves}))["episode"]["turn"] > len(said)
        assert ok(api.get(f"/trenches/sessions/{stored['session']}"))["world"]["turn"] == 2
        assert ok(api.get(f"/api/comparisons/{stored['comparison']}/report"))["n_scenarios"] == 1
