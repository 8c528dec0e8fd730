"""What users stored with a release opens whole in every later one.

Each folder here was written by the release that it is named for. Add a folder, and never change one.
This file opens 0.1.0.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

import poc
from poc.episodes.jsonl import read_episode
from poc.store.config_diff import differences
from tests.live_server import app_client, ok


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "copy"))
    return json.loads(Path("expected.json").read_text())


def test_a_results_folder_gives_the_same_scores(stored):
    scores = poc.load_report("results").to_dict()["scores"]
    assert {arm: [score["n"], score["mean"]] for arm, score in scores.items()} == stored["scores"]


def test_a_change_of_rules_is_the_first_difference_named():
    old, new = ({"options": {"reader": n}, "rules_version": n} for n in "12")
    assert differences(old, new)[0] == 'rules_version was "1" and is now "2"'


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


def test_a_comparison_opens_whole_after_the_migration(stored, database_url):
    with closing(sqlite3.connect("released.db")) as database:
        database.executescript(Path("database.sql").read_text("utf-8"))
    copy_database("sqlite:///released.db", database_url.replace("postgresql:", "postgresql+psycopg:"))
    id = stored["comparison"]
    with closing(sqlite3.connect("released.db")) as database:
        rows = database.execute("SELECT collection, id, data FROM documents")
        before = {(collection, name): json.loads(data) for collection, name, data in rows}
    report = before["server.report", id]
    with app_client(Path.cwd(), database_url=database_url) as api:
        for path in (f"/api/comparisons/{id}", f"/api/results/{id}"):
            assert ok(api.get(f"{path}/report")) == report["report"]
            for kind in ("html", "csv"):
                text = before["server.report file", f"{id}.{kind}"]["text"]
                assert api.get(f"{path}/report.{kind}").content == text.encode()
        found = ok(api.get(f"/api/comparisons/{id}/disagreements"))
        assert found == {key: report[key] for key in ("disagreements", "disagreed")}
        (run,) = ok(api.get("/api/results"))["runs"]
        assert run["comparison"]["verdict"] == before["server.comparison", id]["verdict"]
        ok(api.delete(f"/api/comparisons/{id}"))
        assert api.get(f"/api/results/{id}/report").status_code == 404


def copy_database(source_url, target_url):
    """Copies tables and rows as they are, so that PostgreSQL can be given what SQLite dumped."""
    source, target = (sa.create_engine(url, poolclass=sa.NullPool) for url in (source_url, target_url))
    tables = sa.MetaData()
    sa.event.listen(tables, "column_reflect", lambda _, __, one: one.update(type=one["type"].as_generic()))
    tables.reflect(source)
    with source.connect() as old, target.begin() as new:
        tables.create_all(new)
        for table in tables.sorted_tables:
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), rows)
