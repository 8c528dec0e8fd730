import gzip
import json
from pathlib import Path

import pytest

from poc.report import Report
from poc.store.result import Score
from poc_sales.customer import profile as profiles


def test_pass_k_gives_tau_benchs_published_figures(shared_data):
    trials = json.loads(gzip.decompress((shared_data / "tau-bench/tau1-gpt-4o-airline.json.gz").read_bytes()))
    scores = [
        Score(arm="a", scenario_id=t["task_id"], repeat=t["trial"], outcome="won" if t["reward"] else "lost")
        for t in trials
    ]
    report = Report(scores, arms=["a"], metric="wins")
    pass_k = report.to_dict()["details"]["a"]["pass_k"]
    assert pass_k == pytest.approx({"1": 0.420, "2": 0.273, "3": 0.220, "4": 0.200}, abs=5e-4)
    rows = [row.split() for row in str(report).splitlines()]
    assert ["pass^1", "42.0%"] in rows
    assert ["pass^4", "20.0%"] in rows


def test_a_report_states_its_settings(poc_cli, examples):
    flags = ["--limit", 2, "--seed", 7, "--repeats", 2, "--seat", "second", "--out", "out"]
    stated = "Settings: seed 7, seat second, repeats 2, others heuristic"
    assert stated in poc_cli("run", "kuhn", "random", *flags).out
    assert stated in poc_cli("report", "out", "--html", "r.html").out
    assert stated in Path("r.html").read_text()


def test_an_option_that_holds_a_file_is_stated_in_short(poc_cli, examples):
    Path("mine.json").write_text(profiles.Profile.bundled(profiles.DEFAULT).model_dump_json())
    run = ["run", "insurance-renewal", "baseline", "--limit", 1, "--out", "out"]
    settings = poc_cli(*run, "--option", "profile=mine.json", "--json").json["details"]["baseline"][
        "settings"
    ]
    assert settings["options"]["max_turns"] == 12
    assert "(content " in settings["options"]["profile"]
    assert len(settings["options"]["profile"]) < 60
    assert len(poc_cli(*run).err) < 400


@pytest.mark.parametrize("metric", ["wins", "return"])
@pytest.mark.parametrize("arms", [["a"], ["a", "b"]])
def test_scenarios_that_everyone_wins_are_called_too_easy(arms, metric):
    scores = [Score(arm=arm, scenario_id=str(n), outcome="won", total=n) for arm in arms for n in range(8)]
    assert "wins nearly every episode" in Report(scores, arms=arms, metric=metric).to_dict()["notes"][0]


def test_an_arm_takes_a_label(poc_cli, examples):
    Path("lr=1").mkdir()
    Path("lr=1/a.py").write_text("def reply(messages):\n    return 'Hello'\n")
    arms = ["v1=baseline", "v2=planner[planner_envelope=auto]", "lr=1/a.py:reply", "v3=lr=1/a.py:reply"]
    ran = poc_cli("run", "insurance-renewal", *arms, "--limit", 1, "--out", "out", "--json")
    assert list(ran.json["scores"]) == ["v1", "v2", "lr=1/a.py:reply", "v3"]
    assert Path("out/v2").is_dir()
    assert "Two arms are labelled 'v1'" in poc_cli("run", "kuhn", "v1=random", "v1=heuristic").err
    assert "LABEL=ARM" in poc_cli("run", "kuhn", "v1=").err


def test_a_repeated_others_gets_a_warning(poc_cli, examples):
    run = ["run", "kuhn", "random", "--limit", 1, "--others", "heuristic"]
    assert "Warning" not in poc_cli(*run).err
    ran = poc_cli(*run, "--others=random")
    assert "--others is given 2 times" in ran.err
    assert "others random" in ran.out
