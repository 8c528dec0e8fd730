"""The formats that 0.2.0 added open whole, and a newer version of each is refused. Its data is synthetic."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import poc
from poc.agents.outside.http_config import HttpConfig
from poc.agents.tools.mapping import ToolMap
from poc.judges.checks import load_checks
from poc.judges.transcript import read_transcript
from poc.providers import cache
from poc.reading import Question
from poc.reading.cases import read_cases
from poc.reading.heads import TrainedHead
from poc.reading.scores import _ScoreFile
from poc.runner.experiment import Experiment
from poc_boardsim.events.files import read_families
from poc_sales.calibration.stored import calibrations_in
from poc_sales.customer.profile import Profile
from poc_sales.domains.definition import Definition
from poc_sales.fact_sheet import read_fact_sheet
from poc_sales.precedents.store import PrecedentStore
from poc_trenches.content.theatre import Theatre
from tests.live_server import app_client, ok

FILES = {
    "agent.toml": (HttpConfig.read, lambda f: (f.send, f.reply.text), ("new", "data.answer")),
    "checks.toml": (load_checks, lambda f: [check.info.name for check in f], ["gives_discount"]),
    "experiment.toml": (Experiment.read, lambda f: f.arms, {"today": "baseline", "candidate": "planner"}),
    "facts.toml": (read_fact_sheet, dict, {"price": ["The first month is free."]}),
    "flood.toml": (read_families, lambda f: list(f["flood"].options), ["repair", "go_remote", "wait"]),
    "grid.toml": (Experiment.read, lambda f: f.design.gates[0].metric, "violations"),
    "gym/domain.toml": (Definition.read, lambda f: (f.currency, f.win.go), ("EUR", "sign you up")),
    "profile.toml": (Profile.read, lambda f: f.patience.turns, 4.5),
    "questions/refund.toml": (Question.read, lambda f: f.labels["refund"].phrases, ("money back", "refund")),
    "river.toml": (Theatre.read, lambda f: (f.name, f.seats[0]), ("The river dispute", "upland")),
    "scores.json": (_ScoreFile.read, lambda f: f.scores, {"words claims 1 3d7c2e52": (47, 170)}),
    "tools.toml": (ToolMap.read, lambda f: [t.tool for t in f.tools["checkout"]], ["set_price", "close"]),
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("0.2.0"), tmp_path / "copy"))
    return json.loads(Path("expected.json").read_text())


def scores(report):
    return {arm: [score["n"], score["mean"]] for arm, score in report["scores"].items()}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_a_user_wrote_gives_its_values(stored, name):
    read, part, expected = FILES[name]
    assert part(read(Path(name))) == expected


@pytest.mark.parametrize("name", FILES)
def test_a_newer_file_is_refused_with_what_to_do(stored, name):
    path = Path(name)
    text = path.read_text("utf-8")
    text = text if "format_version" in text else f"format_version = 1\n{text}"
    path.write_text(re.sub(r'(format_version"?[ =:]+)1', r"\g<1>99", text), "utf-8")
    with pytest.raises(poc.BadInput, match="Upgrade Strategist"):
        FILES[name][0](path)


@pytest.mark.parametrize("folder", ["sales", "boardsim", "trenches", "ingested"])
def test_a_results_folder_gives_the_same_scores(stored, folder):
    assert scores(poc.load_report(folder).to_dict()) == stored["scores"][folder]


def test_a_packed_record_is_whole_and_plays_again_under_its_rules(stored):
    result = json.loads(Path("trenches/heuristic/dry_summer-w0.json").read_text("utf-8"))
    assert "packed_turns" in result["record"]
    record = poc.Record.read(result)
    assert len(record.turns) == stored["packed_turns"]
    if poc.make(record.simulator).simulator.rules_version == record.rules_version:
        assert poc.replay(record).turn == len(record.turns)


def test_a_tournament_keeps_its_opponents_and_scores(stored):
    report = poc.load_report("tournament").to_dict()
    assert report["opponents"] == ["profile=craigslist"]
    assert scores(report) == {"baseline": [1, 1.0], "planner": [1, 1.0]}


def test_an_experiments_folder_keeps_its_grid_and_gates(stored):
    report = poc.load_report("grid").to_dict()
    (effect,), (gate,) = report["main_effects"], report["gates"]
    assert (effect["factor"], effect["a"], effect["b"]) == ("planner_envelope", "off", "auto")
    assert (gate["rule"], gate["status"]) == ("violations at most 0.000", "passed")


def test_packs_and_a_mined_store_still_play(stored, poc_cli):
    assert PrecedentStore.open(Path("mined/precedents.sqlite")).size == 8
    for pack, arms in (("pack", ["planner[graph=mined]", "strategist[store=mined]"]), ("gym", ["baseline"])):
        report = poc_cli("run", pack, *arms, "--limit", 1, "--json").json
        assert [score["n"] for score in report["scores"].values()] == [1] * len(arms)


def test_a_calibration_keeps_its_reader_and_figures(stored):
    (found,) = calibrations_in(Path("pack"))
    assert (found.setup.reader, found.customer.n, found.next_move.auc) == ("words", 4, 0.5)


def test_a_questions_cases_keep_their_labels(stored):
    question = Question.read("questions/refund.toml")
    ((_, cases),) = read_cases(question.cases, [question])
    assert [case.labels for case in cases] == [{"refund"}, {"other"}]


def test_a_cached_reply_keeps_its_thinking_and_notes(stored):
    reply = cache.load(Path("cached_reply.json"))
    assert (reply.text, reply.thinking) == ("Hello.", {"reasoning": "Greet them."})
    assert reply.notes == ("temperature was dropped",)


def test_a_trained_head_gives_the_same_scores(stored):
    scores = TrainedHead(Path("head.npz")).scores(np.array([[8.0, 0.0], [0.0, 4.0]]))
    assert scores == {"refund": 0.75, "other": -0.75}


def test_a_mapped_tool_call_keeps_both_its_names(stored):
    call = read_transcript(json.loads(Path("agents/discounts/ins-001.json").read_text("utf-8"))).calls[0]
    assert [*map(str, (call, *call.counts_as))] == [
        'apply_discount({"pct": 4})',
        'set_discount({"percent": 4.0})',
    ]


class Counter:
    asked = 0

    async def produce(self, opp_meta, dialog_history, business_rules=""):
        return "And?", {"asked": self.asked + 1}

    def get_state(self):
        return {"asked": self.asked}

    def set_state(self, state):
        self.asked = state["asked"]


def test_an_engines_saved_state_is_whole_and_continues_under_its_rules(stored):
    record = poc.Record.read(json.loads(Path("agents/counter/ins-001.json").read_text("utf-8")))
    assert record.turns[0].notes["agent"]["saved_state"] == {"engine": "Counter", "state": {"asked": 1}}
    if poc.make(record.simulator).simulator.rules_version == record.rules_version:
        episode = poc.replay(record, turn=2, players={"agent": Counter})
        episode.step(turns=1)
        assert episode.record().turns[-1].notes["agent"]["meta"] == {"asked": 2}


@pytest.mark.parametrize("from_the_file", [False, True])
def test_judgements_and_labels_give_the_same_agreement(stored, poc_cli, from_the_file):
    if from_the_file:
        next(Path().glob("sales/.judgements/*.labels.jsonl")).unlink()
        assert poc_cli("judge", "sales", "--labels", "labels.csv").code == 0
    check = poc.load_report("sales").to_dict()["checks"]["gives_discount"]
    assert scores(check) == {"baseline": [2, 0.0], "planner": [2, 0.0]}
    assert [check["agreement"][key] for key in ("n", "false_yes", "false_no")] == [4, 0, 1]


def test_a_database_is_whole_and_its_games_go_on(stored):
    with closing(sqlite3.connect("strategist.db")) as database:
        database.executescript(Path("database.sql").read_text("utf-8"))
    with app_client(Path.cwd(), results_dir="served") as api:
        for id, said in stored["episodes"].items():
            path = f"/api/episodes/{id}"
            assert [turn["said"] for turn in ok(api.get(f"{path}/turns"))["turns"]] == said
            moves = {
                seat: ok(api.get(f"{path}/suggestion?seat={seat}&policy=heuristic"))["move"]
                for seat in ok(api.get(path))["to_move"]
            }
            assert ok(api.post(f"{path}/step", json={"moves": moves}))["episode"]["turn"] > len(said)
        comparison = stored["comparison"]
        assert scores(ok(api.get(f"/api/comparisons/{comparison['id']}/report"))) == comparison["scores"]


@pytest.mark.parametrize(
    "pattern",
    [
        "sales/.judgements/checks.json",
        "sales/.judgements/*[0-9a-f].jsonl",
        "sales/.judgements/*.labels.jsonl",
        "tournament/.run",
    ],
)
def test_a_newer_part_of_a_results_folder_is_refused(stored, pattern):
    (path,) = Path().glob(pattern)
    path.write_text(re.sub(r'("format_version": ?)\d+', r"\g<1>99", path.read_text("utf-8")), "utf-8")
    with pytest.raises(poc.BadInput, match="Upgrade Strategist"):
        poc.load_report(path.parts[0])
