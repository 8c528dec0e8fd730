import json
from pathlib import Path

import pytest

import poc

pytestmark = pytest.mark.usefixtures("examples")


def test_the_main_job_prints_progress_a_table_and_a_verdict(poc_cli):
    ran = poc_cli("run", "insurance-renewal", "baseline", "planner")
    assert ran.code == 0
    assert "102/102" in ran.err
    assert all(words in ran.out for words in ("win rate", "Verdict", "on wins", "templates"))
    assert len(list(Path("benchmark_results/insurance-renewal/planner").glob("*.json"))) == 51


def test_real_chats_run_from_a_file(poc_cli, shared_data):
    ran = poc_cli("run", shared_data / "sales-sample/scenarios.json", "baseline", "planner", "--json")
    assert [(score["n"], score["errors"]) for score in ran.json["scores"].values()] == [(12, 0), (12, 0)]


def test_both_seats_can_be_models(poc_cli, model_server):
    flags = ["--model", model_server.model, "--customer", model_server.model, "--limit", 1, "--out", "out"]
    assert poc_cli("run", "insurance-renewal", "baseline", "planner", *flags).code == 0
    for path in Path("out").glob("*/*.json"):
        assert set(json.loads(path.read_text())["played_by"].values()) == {"model custom/test"}
    assert model_server.requests


def test_a_report_on_the_folder_equals_the_runs(poc_cli):
    ran = poc_cli("run", "kuhn", "random", "heuristic", "--limit", 30, "--out", "out", "--json")
    assert poc_cli("report", "out", "--json", "--html", "r.html", "--csv", "r.csv").json == ran.json
    assert len(Path("r.csv").read_text().splitlines()) == 61
    turned = poc_cli("report", "out", "heuristic", "random", "--json").json["comparisons"][0]
    assert turned["diff"] == -ran.json["comparisons"][0]["diff"]


def test_fail_if_worse_exits_with_1_only_for_a_worse_arm(poc_cli):
    flags = ["--limit", 600, "--fail-if-worse"]
    assert poc_cli("run", "kuhn", "heuristic", "random", *flags).code == 1
    assert poc_cli("run", "kuhn", "random", "heuristic", *flags).code == 0


def test_an_arm_against_itself_ties_everywhere(poc_cli):
    (pair,) = poc_cli("run", "kuhn", "random", "random", "--limit", 20, "--json").json["comparisons"]
    assert (pair["b"], pair["diff"], pair["verdict"]) == ("random#2", 0, "inconclusive")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("run insurance-renewl baseline", "Did you mean 'insurance-renewal'"),
        ("run sales planer", "Did you mean 'planner'"),
        ("run sales planner[planner_envelope=x]", "must be one of"),
        ("run absent.json baseline", "Cannot read absent.json"),
        ("run kuhn random --limit 0", "limit: Input should be greater than or equal to 1"),
        ("run kuhn random --repeats 100000", "The limit is"),
        ("run kuhn random --timeout nan", "timeout: Input should be a finite number"),
        ("run kuhn random --seat third", "Unknown seat"),
        ("run kuhn random --option x", "name=value"),
        ("run kuhn random --metric retrun", "Did you mean 'return'"),
        ("run kuhn random --model ollama/a --max-cost 1", "price table"),
        ("run kuhn random --workers 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("run kuhn random --until-decided", "two or more arms"),
        ("report .", "holds no results"),
        ("replay absent.json", "Cannot read"),
        ("play sales --scenario nobody", "Unknown scenario"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(poc_cli, args, cause):
    ran = poc_cli(*args.split())
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err


def test_a_number_too_long_to_read_is_bad_input(poc_cli):
    Path("long.json").write_text(f'[{{"price": {"9" * 5000}}}]')
    ran = poc_cli("run", "long.json", "baseline")
    assert ran.code == 2
    assert "long.json holds a number with too many digits" in ran.err


def test_replay_verifies_a_result_and_notices_an_edit(poc_cli):
    poc_cli("run", "kuhn", "random", "--limit", 1, "--out", "out")
    path = Path("out/random/kuhn-w0.json")
    assert "Verified" in poc_cli("replay", path).out
    result = json.loads(path.read_text())
    result["record"]["turns"][-1]["rewards"]["first"]["chips"] = 5
    path.write_text(json.dumps(result))
    ran = poc_cli("replay", path, "--json")
    assert (ran.code, ran.json["verified"]) == (1, False)


def test_a_record_is_readable_without_its_rules(poc_cli):
    poc_cli("play", "kuhn", "--save", "game.json", typed="bet\n")
    ran = poc_cli("--plugins", "none", "replay", "game.json")
    assert "first: BET" in ran.out
    assert "Unknown simulator 'kuhn'" in ran.out


def test_a_person_can_play_take_back_and_save(poc_cli):
    typed = "/hint\n\nFirst try\n/undo\n[red]Second\x1b[2J try\n/quit\n"
    ran = poc_cli("play", "insurance-renewal", "--save", "game.json", typed=typed)
    assert "empty" in ran.out
    assert [turn.said["agent"] for turn in poc.replay("game.json").record().turns[:1]] == [
        "[red]Second\x1b[2J try"
    ]
    shown = poc_cli("replay", "game.json").out
    assert "[red]Second" in shown
    assert "\x1b" not in shown


def test_the_pack_template_runs_once_copied(poc_cli):
    template = Path(__file__).resolve().parents[2] / "benchmarks" / "_template"
    Path("benchmarks/mine").mkdir(parents=True)
    for file in template.iterdir():
        Path("benchmarks/mine", file.name).write_bytes(file.read_bytes())
    assert poc_cli("run", "mine", "baseline", "--json").json["scores"]["baseline"]["n"] > 0


def test_a_broken_pack_names_its_fault_and_hides_no_other(poc_cli):
    Path("benchmarks/bad").mkdir(parents=True)
    Path("benchmarks/bad/pack.json").write_text('{"id": "bad",}')
    assert "line 1" in poc_cli("run", "bad", "baseline").err
    assert {"ecommerce-cart", "insurance-renewal"} <= {pack["id"] for pack in poc.all_benchmark_packs()}


def test_what_a_simulator_notes_on_a_pack_stays_in_its_report(poc_cli, monkeypatch):
    Path("pack.json").write_text('{"id": "cards", "simulator": "kuhn"}')
    monkeypatch.setattr(type(poc.make("kuhn").simulator), "pack_notes", lambda *_: ["Marked deck."])
    assert "Marked deck." in poc_cli("run", "pack.json", "random", "--limit", 2, "--out", "out").out
    assert "Marked deck." in poc_cli("report", "out").out


def test_a_pitch_typed_on_a_second_line_joins_its_decision(poc_cli):
    option = poc.make("boardsim", seed=0).view("ceo").options[0].id
    typed = f"DECISION: {option}\nmistyped\nPITCH: It grows revenue.\nmistyped\n/quit\n"
    poc_cli("play", "boardsim", "--save", "game.json", typed=typed)
    said = [turn.said["ceo"] for turn in poc.replay("game.json").record().turns]
    assert said == [f"DECISION: {option}\nPITCH: It grows revenue."]


def test_replay_names_the_cause_of_an_error_that_left_no_record(poc_cli, monkeypatch):
    monkeypatch.setattr(type(poc.make("kuhn").simulator), "step", lambda *_: 1 / 0)
    poc_cli("run", "kuhn", "random", "--limit", 1, "--out", "out")
    ran = poc_cli("replay", "out/random/kuhn-w0.json")
    assert (ran.code, "ZeroDivisionError: division by zero" in ran.err) == (2, True)
