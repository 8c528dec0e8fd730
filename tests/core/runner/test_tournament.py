import asyncio
import csv
import json
import math
import os
import shutil

import pytest

import poc
from poc.cli.tournament import one_flag_per_opponent
from poc.stats.standings import find_cycles

DUEL = "duel/src/duel_simulator/__init__.py:DuelSimulator"
CIRCLE = ["heuristic", "plus-one", "plus-two"]


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    """For speed. perf/tournaments.py measures the intervals' coverage."""
    monkeypatch.setattr("poc.stats.ratings.RESAMPLES", 60)


@pytest.fixture
def duel(poc_cli):
    assert poc_cli("new", "simulator", "duel", "--seats", 2).code == 0
    return DUEL


def play(target, arms, **options):
    return asyncio.run(poc.tournament(target, arms, **options))


def broken(view, luck):
    raise RuntimeError("out of order")


async def silent(opp_meta, dialog_history, business_rules):
    return "", {}


def test_the_scaffold_passes_its_checks_and_its_cycle_is_named(poc_cli, duel):
    assert poc_cli("check", duel).code == 0
    ran = poc_cli("tournament", duel, *CIRCLE, "--limit", 12, "--out", "t", "--json", "--csv", "t.csv")
    found = ran.json
    assert (ran.code, found["holds"]) == (0, False)
    assert found["cycles"] == [["plus-one", "heuristic", "plus-two"]]
    assert (
        "plus-one beats heuristic, heuristic beats plus-two and plus-two beats plus-one" in found["verdict"]
    )
    assert found["cross_table"]["plus-one"]["heuristic"] == {"mean": 1.0, "n": 24, "errors": 0}
    assert {one["rating"] for one in found["ratings"].values()} == {0}
    with open("t.csv", encoding="utf-8-sig") as file:  # noqa: PTH123
        cells = {(row["arm"], row["segment.seat"], row["segment.opponent"]) for row in csv.DictReader(file)}
    assert len(cells) == 3 * 2 * 3

    assert poc_cli("report", "t", "--json").json == found
    assert "a cycle" in poc_cli("report", "t").out
    assert "Cross table" in poc_cli("report", "t", "--markdown").out
    pair = poc_cli("report", "t", "heuristic", "plus-one", "--json").json
    assert (pair["holds"], pair["unplayed"], list(pair["ratings"])) == (True, 0, ["plus-one", "heuristic"])
    assert poc_cli("report", "t", "--metric", "return", "--json").json["metric"] == "return"


def test_a_match_is_the_run_with_that_seat_and_opponent(poc_cli):
    flags = ("kuhn", "random", "heuristic", "--limit", 15, "--seed", 3, "--json")
    found = poc_cli("tournament", *flags, "--against", "random", "best=heuristic", "--out", "t").json
    assert found["opponents"] == ["random", "best"]
    alone = poc_cli("run", *flags, "--seat", "second", "--others", "random", "--out", "r").json
    assert poc_cli("report", "t/second-vs-random", "--json").json["scores"] == alone["scores"]
    for command in (
        ("run", *flags, "--out", "t"),
        ("tournament", *flags, "--out", "r"),
        ("report", "t", "r"),
        ("export", "t"),
    ):
        refused = poc_cli(*command)
        assert (refused.code, "a tournament" in refused.err) == (2, True), refused.err


def test_ratings_are_the_log_odds_of_winning(duel):
    found = play(duel, ["random", "heuristic"], limit=60).to_dict()
    rate = found["cross_table"]["heuristic"]["random"]["mean"]
    best, other = found["ratings"]["heuristic"], found["ratings"]["random"]
    assert best["rating"] - other["rating"] == pytest.approx(400 * math.log10(rate / (1 - rate)), rel=0.05)
    assert 0 < best["ci"][0] < best["rating"] < best["ci"][1]
    assert found["holds"] is True
    assert "The order holds against both opponents." in found["verdict"]


def test_a_flip_names_its_opponent(duel):
    against = {"a": "plus-one", "b": "plus-two", "<c>": "heuristic", "d": "plus-one"}
    report = play(duel, ["heuristic", "plus-one"], against=against, limit=25, seat="first")
    found = report.to_dict()
    assert (found["holds"], found["cycles"]) == (False, [])
    assert found["flips"] == [{"opponent": "b", "winner": "heuristic", "loser": "plus-one"}]
    assert "The order flips against b." in report.verdict
    assert "&lt;c&gt;" in report._repr_html_()
    assert "<c>" not in report._repr_html_()


def test_arms_that_tie_overall_flip_whichever_is_named_first(duel):
    for arms in (CIRCLE, CIRCLE[::-1]):
        flips = play(duel, arms, limit=14).to_dict()["flips"]
        assert {"opponent": "plus-two", "winner": "heuristic", "loser": "plus-one"} in flips
        assert len(flips) == 9


def test_it_resumes_and_refuses_a_changed_opponent_before_playing(duel, tmp_path):
    settings = {"limit": 4, "out": tmp_path / "t"}
    first = play(duel, CIRCLE[:2], against={"a": "random", "b": "heuristic"}, **settings).to_dict()
    shutil.rmtree(tmp_path / "t" / "first-vs-a")
    assert poc.load_report(tmp_path / "t").to_dict()["unplayed"] == 8
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "t").glob("*/*/*.json")}
    with pytest.raises(poc.BadInput, match="different setup"):
        play(duel, CIRCLE[:2], against={"a": "random", "b": "plus-two"}, **settings)
    assert set((tmp_path / "t").glob("*/*/*.json")) == set(kept)
    assert play(duel, CIRCLE[:2], against={"a": "random", "b": "heuristic"}, **settings).to_dict() == first
    assert {path: path.stat().st_mtime_ns for path in kept} == kept


def test_one_cap_covers_every_match_and_an_unfinished_order_does_not_hold(poc_cli, model_server):
    model_server.respond_with(lambda request: "BET")
    command = ["tournament", "kuhn", "llm", "heuristic", "--against", "random", "heuristic", "--limit", 4]
    command += ["--model", "custom/test", "--concurrency", 1, "--out", "t", "--json"]
    # A call costs 15 tokens, and a match makes 4.
    ran = poc_cli(*command, "--max-tokens", 90)
    assert (ran.code, "token cap of 90" in ran.err, len(model_server.requests)) == (3, True, 6)
    assert (ran.json["holds"], "unfinished" in ran.json["verdict"]) == (False, True)
    assert poc_cli(*command).json["unplayed"] == 0
    assert len(model_server.requests) == 16


def test_a_crash_is_nobodys_loss_or_win(duel):
    report = play(duel, ["heuristic", "plus-one", poc.Policy(broken)], limit=10)
    found = report.to_dict()
    assert found["ratings"]["broken"] == {"rating": None, "ci": None}
    assert found["cross_table"]["heuristic"]["broken"] == {"mean": None, "n": 0, "errors": 20}
    assert (found["holds"], found["comparisons"][0]["withheld"]) == (False, True)
    assert "opponent broken" in report.to_html()
    assert poc.load_report(report.directory, arms=["heuristic", "plus-one"]).to_dict()["holds"] is True


def test_the_only_arm_with_scores_has_no_rating(duel):
    found = play(duel, ["heuristic", poc.Policy(broken)], limit=3).to_dict()
    assert found["ratings"]["heuristic"] == {"rating": None, "ci": None}


def test_a_partial_order_is_not_called_an_order(duel):
    verdict = play(duel, ["heuristic", "heuristic", "random"], limit=25).verdict
    assert "Where one arm beats another, that holds against all 3 opponents" in verdict


def test_a_forfeit_is_the_other_arms_win(duel):
    found = play(duel, ["heuristic", silent], limit=8).to_dict()
    assert found["cross_table"]["heuristic"]["silent"] == {"mean": 1.0, "n": 16, "errors": 0}
    assert (found["cross_table"]["silent"]["heuristic"]["mean"], found["errors"]) == (0.0, 0)


def test_customers_are_named_or_given_as_options(poc_cli, tmp_path):
    arms = ("insurance-renewal", "baseline", "heuristic", "--limit", 2, "--json")
    against = ("--against", "default", "profile=craigslist", "curt=hard_customer=true,max_turns=2")
    found = poc_cli("tournament", *arms, *against, "--out", "t").json
    assert (found["seats"], found["opponents"]) == (["agent"], ["default", "profile=craigslist", "curt"])
    assert found["played_by"]["arms"] == {"baseline": ["templates"], "heuristic": ["policy heuristic"]}
    stored = json.loads(next((tmp_path / "t").glob("agent-vs-curt/baseline/*.json")).read_text())
    assert (stored["config"]["options"]["hard_customer"], stored["config"]["options"]["max_turns"]) == (
        True,
        2,
    )
    assert poc_cli("tournament", *arms, "--dry-run").json["episodes"] == 2 * 2 * 4
    all_hard = poc_cli("tournament", *arms, "--option", "hard_customer=true", "--dry-run")
    assert all_hard.json["episodes"] == 2 * 2 * 3

    lines = poc_cli("report", "t", "--markdown").out.splitlines()
    (shared,) = [text for text in lines if text.startswith("Settings:")]
    assert ("reader=words" in shared, "profile" in shared) == (True, False)
    assert "| opponent curt | policy rules | profile=default, hard_customer=true, max_turns=2 |" in lines


def test_where_nobody_wins_ratings_are_paired_means():
    found = play("trenches", ["random", "heuristic"], against=["random"], limit=1, max_turns=4).to_dict()
    assert (found["rating_method"], len(found["by_seat"]["random"])) == ("paired_means", 6)
    assert found["ratings"]["heuristic"]["rating"] == pytest.approx(found["comparisons"][0]["diff"] / 2)


def test_a_lower_is_better_measure_reverses_the_ratings():
    report = play("boardsim", ["random", "heuristic"], limit=6)
    lowest = poc.load_report(report.directory, metric="min:return").to_dict()
    assert list(report.to_dict()["ratings"]) == list(lowest["ratings"])[::-1] == ["heuristic", "random"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["kuhn", "random"], "two or more arms"),
        (["kuhn", "--against", "random", "heuristic"], "before --against"),
        (["kuhn", "random", "heuristic", "--others", "random"], "No such option"),
        (["kuhn", "a=random", "heuristic", "--against", "a=heuristic"], "its own label"),
        (["boardsim", "random", "heuristic", "--against", "random"], "OPTION=VALUE"),
        (["insurance-renewal", "baseline", "planner", "--against", "craigslis"], "Did you mean 'craigslist'"),
        (["insurance-renewal", "baseline", "planner", "--against", "raeder=local"], "Did you mean 'reader'"),
    ],
)
def test_bad_input_plays_nothing(poc_cli, tmp_path, words, said):
    ran = poc_cli("tournament", *words, "--out", tmp_path / "t")
    assert (ran.code, said in ran.err, (tmp_path / "t").exists()) == (2, True, False), ran.err


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("others = 'random'", "--against"),
        ("until_decided = true", "fixed size"),
        ("gates = [{metric = 'retrun', at_least = 0}]", "Did you mean 'return'"),
    ],
)
def test_a_wrong_experiment_plays_nothing(poc_cli, tmp_path, setting, said):
    (tmp_path / "e.toml").write_text(f"pack = 'kuhn'\n{setting}\n[arms]\na = 'random'\nb = 'heuristic'")
    ran = poc_cli("tournament", tmp_path / "e.toml", "--out", tmp_path / "t")
    assert (ran.code, said in ran.err, (tmp_path / "t").exists()) == (2, True, False), ran.err


def test_against_takes_every_word_up_to_the_next_flag():
    spread = one_flag_per_opponent(["a", "--against=b", "c", "--limit", "3", "d", "--against", "e"])
    assert spread == ["a", "--against=b", "--against", "c", "--limit", "3", "d", "--against", "e"]


def test_cycles_of_any_length_are_found_once():
    assert find_cycles(["ab", "bc", "ac"]) == []
    assert find_cycles(["ab", "bc", "cd", "da", "de"]) == [tuple("abcd")]


def test_a_mistyped_metric_is_refused_before_anything_is_overwritten(poc_cli, tmp_path):
    command = ("tournament", "kuhn", "random", "heuristic", "--limit", 1, "--out", "t")
    poc_cli(*command)
    before = {path: path.read_bytes() for path in (tmp_path / "t").rglob("*") if path.is_file()}
    ran = poc_cli(*command, "--seed", 1, "--overwrite", "--metric", "retrun")
    assert (ran.code, "Did you mean 'return'" in ran.err) == (2, True)
    assert {path: path.read_bytes() for path in (tmp_path / "t").rglob("*") if path.is_file()} == before


def test_a_dry_run_holds_the_whole_tournament_to_a_cap(poc_cli, model_server):
    command = ("tournament", "kuhn", "llm", "random", "--model", model_server.model, "--limit", 4)
    whole = poc_cli(*command, "--dry-run", "--json").json
    cap = (whole["input_tokens"] + whole["output_tokens"]) // 10
    notes = poc_cli(*command, "--dry-run", "--json", "--max-tokens", cap).json["notes"]
    assert [note for note in notes if "would stop" in note] == [
        f"The token cap of {cap:,} would stop the run about 10% of the way."
    ]


def test_one_worker_plays_every_match(poc_cli, tmp_path):
    (tmp_path / "mine.py").write_text("import os\nasync def bold(*_): return 'bet', {'pid': os.getpid()}")
    arms = ("bold=mine.py:bold", "random", "--seat", "first")
    assert poc_cli("tournament", "kuhn", *arms, "--limit", 2, "--workers", 1, "--out", "t").code == 0
    records = [json.loads(path.read_bytes())["record"] for path in tmp_path.glob("t/*/bold/*.json")]
    pids = [record["turns"][0]["notes"]["first"]["meta"]["pid"] for record in records]
    assert pids == [pids[0]] * 4 and pids[0] != os.getpid()
