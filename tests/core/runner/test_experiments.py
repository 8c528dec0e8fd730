import json
from pathlib import Path

import pytest

import poc

pytestmark = pytest.mark.usefixtures("examples")

GRID = """
pack = "insurance-renewal"
limit = 2
seed = 5
out = "results"
prices = "prices.csv"

[options]
max_turns = 2

[arms]
today = "baseline"

[grid]
model = ["custom/small", "custom/large"]
prompt = ["short.md", "warm.md"]
temperature = 0.5
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


@pytest.fixture
def grid(model_server):
    write("evals/short.md", "Be short.")
    write("evals/warm.md", "Be warm.")
    write("evals/prices.csv", "model,input,output\ncustom/small,1,2\ncustom/large,10,20\n")
    return write("evals/grid.toml", "\ufeff" + GRID)


def test_a_grid_plays_every_combination_with_files_beside_the_experiment(poc_cli, grid, model_server):
    ran = poc_cli("run", grid, "--seed", 0, "--json")
    assert list(ran.json["scores"]) == ["today", "small+short", "small+warm", "large+short", "large+warm"]
    asked = {
        (r.body["model"], r.prompt.partition("\n")[0], r.body["temperature"]) for r in model_server.requests
    }
    assert asked == {(m, p, 0.5) for m in ("small", "large") for p in ("Be short.", "Be warm.")}
    effects = [(effect["factor"], effect["a"], effect["b"]) for effect in ran.json["main_effects"]]
    assert effects == [("model", "small", "large"), ("prompt", "short", "warm")]
    settings = ran.json["details"]["today"]["settings"]
    assert (settings["seed"], settings["options"]["max_turns"]) == (0, 2)
    assert poc_cli("report", "evals/results", "--json").json == ran.json


def test_a_dry_run_calls_nothing_and_then_learns_from_a_pilot(poc_cli, grid, model_server):
    first = poc_cli("run", grid, "--dry-run", "--json").json
    assert not model_server.requests
    assert not Path("evals/results").exists()
    small, large = first["arms"]["small+short"], first["arms"]["large+short"]
    assert (first["episodes"], small["calls"], small["basis"]) == (10, 4, "estimated")
    assert large["cost"] == pytest.approx(10 * small["cost"])
    poc_cli("run", grid)
    made = len(model_server.requests)
    second = poc_cli("run", grid, "--dry-run", "--json", "--limit", 6, "--max-cost", 1e-4).json
    assert (second["to_play"], second["calls"], second["input_tokens"]) == (20, 2 * made, 20 * made)
    assert "cap of 0.0001 would stop the run" in second["notes"][-1]


def test_a_dry_run_detects_less_with_more_scenarios_and_agrees_with_the_report(poc_cli):
    def detects(limit):
        return poc_cli(*run, "--limit", limit, "--dry-run").json["detectable_diff"]

    run = ["run", "kuhn", "random", "heuristic", "--out", "out", "--json"]
    (pair,) = poc_cli(*run, "--limit", 40).json["comparisons"]
    assert detects(40) == pytest.approx(pair["detectable_diff"])
    assert detects(4000) == pytest.approx(detects(40) / 10, rel=0.25)


def test_gates_decide_the_exit_code_of_the_run_and_of_later_reports(poc_cli):
    text = (
        'pack = "kuhn"\nlimit = 8\nout = "out"\narms = ["heuristic", "v2=random"]\n[[gates]]\nat_least = {}'
    )
    assert poc_cli("run", write("e.toml", text.format(-2))).code == 0
    ran = poc_cli("run", write("e.toml", text.format(2)), "--markdown")
    assert (ran.code, poc_cli("report", "out").code) == (1, 1)
    assert ran.out.startswith("### 1 of 1 gate failed.")
    assert "Gate failed for v2: return at least 2" in ran.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[arms]\na = 'random'", "names its pack"),
        ("pack = 'kuhn'", "no arms and no grid"),
        ("pack = 'kuhn'\nrepeat = 2", "Did you mean 'repeats'"),
        ("pack = 'kuhn'\nformat_version = 2", "Upgrade Strategist"),
        ("pack = 'kuhn'\nlimit = 0\narms = ['random']", "e.toml: limit"),
        ("pack = 'kuhn'\n[arms]\na = 'random'\nseed = 3", "seed is under arms"),
        ("pack = 'kuhn'\n[grid]\nmodel = 'a/b'", "varies nothing"),
        ("pack = 'kuhn'\n[grid]\nmodel = ['a/b', 'a/b']", "a value twice"),
        ("pack = 'kuhn'\n[grid]\nmodle = ['a/b', 'a/c']", "Did you mean 'model'"),
        ("pack = 'kuhn'\narms = ['random']\n[[gates]]\nfail_if_worse = true", "Nothing to compare"),
        ("pack = 'kuhn'\narms = ['random']\n[[gates]]\narms = ['randon']\nat_most = 1", "Did you mean"),
        ("pack = 'sales'\narms = ['baseline']\n[[gates]]\nat_least = 30", "a share from 0 to 1"),
        (
            "pack = 'sales'\narms = ['baseline']\ngates = [{metric = 'violation', at_most = 0}]",
            "'violations'?",
        ),
        ("pack = 'sales'\narms = ['baseline']\ngates = [{metric = 'pass^2', at_least = 0.5}]", "repeats = 2"),
        ("pack = kuhn", "not valid TOML"),
    ],
)
def test_a_wrong_experiment_is_refused_before_play(poc_cli, text, cause):
    ran = poc_cli("run", write("e.toml", text))
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
    assert not Path("benchmark_results").exists()


def test_a_gate_with_nothing_to_compare_exits_with_2(poc_cli):
    run = ["run", "kuhn", "random", "--limit", 2, "--out", "out"]
    assert poc_cli(*run, "--fail-if-worse").code == 2
    assert poc_cli(*run).code == 0
    for folders in (["out"], ["out", "out"], ["gone", "out"], ["out", "gone"]):
        assert poc_cli("report", *folders, "--fail-if-worse").code == 2


@pytest.mark.parametrize("world", ["kuhn", "sales", "boardsim"])
def test_a_metric_that_the_simulator_does_not_list_is_refused_before_play(world, poc_cli):
    ran = poc_cli("run", world, "random", "--limit", 2, "--metric", "min:charm", "--out", "out")
    assert (ran.code, "Unknown metric 'charm'" in ran.err) == (2, True)
    assert not list(Path("out").glob("random/*"))


def test_without_such_a_list_a_gate_on_an_unheard_of_metric_stops_the_run_early(poc_cli, monkeypatch):
    monkeypatch.setattr(type(poc.make("kuhn").simulator), "known_metrics", poc.Simulator.known_metrics)
    text = "pack = 'kuhn'\nlimit = 200\narms = ['random']\ngates = [{metric = 'charm', at_most = 0}]"
    ran = poc_cli("run", write("e.toml", text), "--out", "out", "--concurrency", 1)
    assert (ran.code, "Unknown metric 'charm'" in ran.err) == (2, True)
    assert 10 <= len(list(Path("out/random").glob("*.json"))) < 50


def test_a_gate_too_small_to_fail_passes_only_as_the_released_flag_and_then_warns(poc_cli):
    ran = poc_cli("run", "kuhn", "heuristic", "random", "--limit", 5, "--out", "old", "--fail-if-worse")
    assert (ran.code, "Warning: The gate proves nothing" in ran.err) == (0, True)
    text = "pack = 'kuhn'\nlimit = 5\narms = ['heuristic', 'random']\ngates = [{fail_if_worse = true}]"
    assert poc_cli("run", write("e.toml", text), "--out", "gated", "--fail-if-worse").code == 2
    poc_cli("run", "kuhn", "heuristic", "random", "--limit", 5, "--out", "new")
    ran = poc_cli("report", "old", "new", "--fail-if-worse")
    assert (ran.code, "needs at least 7" in ran.err) == (2, True)


def test_adding_an_arm_keeps_the_gates_and_dropping_them_is_said(poc_cli):
    text = "pack = 'kuhn'\nlimit = 2\narms = ['heuristic', 'v2=random']\n"
    poc_cli("run", write("e.toml", text + "gates = [{at_least = 3}]"), "--out", "out")
    assert poc_cli("run", "kuhn", "v3=random", "--limit", 2, "--out", "out").code == 0
    assert poc_cli("report", "out").code == 1
    ran = poc_cli("run", write("e.toml", text), "--out", "out", "--json")
    assert "no longer checked" in str(ran.json["notes"])
    assert poc_cli("report", "out").code == 0


def test_reused_results_of_a_deployed_agent_are_pointed_out(poc_cli, model_server):
    def notes(limit):
        arms = ["baseline", f"mine=chat[url={model_server.base_url}]"]
        flags = ["--limit", limit, "--option", "max_turns=1", "--out", "out", "--json"]
        found = poc_cli("run", "insurance-renewal", *arms, *flags).json["notes"]
        return [note.partition(" of its")[0] for note in found if "not asked again" in note]

    assert notes(3) == []
    assert notes(2) == ["mine was not asked again for 2"]


def stored(folder, day=1, digests=None, simulator="game", rules="1", **arms):
    for arm, letters in arms.items():
        for n, letter in enumerate(letters):
            result = {
                "format_version": 1,
                "arm": arm,
                "scenario_id": f"s{n}",
                "simulator": simulator,
                "outcome": "won" if letter == "W" else "lost",
                "ts": f"2026-01-{day:02}T00:00:00+00:00",
                "config": {"seed": 0, "rules_version": rules, "scenario": (digests or {}).get(n, "same")},
            }
            write(f"{folder}/{arm}/s{n}.json", json.dumps(result))


def pairs(ran):
    return [(pair["a"], pair["b"], pair["scenarios"], pair["verdict"]) for pair in ran.json["comparisons"]]


def test_two_runs_compare_each_arm_with_itself(poc_cli):
    stored("old", base="L" * 10, mine="W" * 10)
    stored("new", base="L" * 10, mine="L" * 10, digests={0: "edited"})
    ran = poc_cli("report", "old", "new", "--fail-if-worse", "--json", "--html", "r.html")
    assert pairs(ran) == [
        ("old/base", "new/base", 9, "inconclusive"),
        ("old/mine", "new/mine", 9, "old/mine"),
    ]
    assert (ran.code, poc_cli("report", "new", "old", "--fail-if-worse").code) == (1, 0)
    assert "new/mine is worse than before" in ran.json["verdict"]
    assert "such as s0" in ran.json["notes"][0]
    assert poc.compare_runs("old", "new").worse_arms() == ["new/mine"]
    assert poc_cli("report", "old", "new", "base", "--fail-if-worse").code == 0


def test_no_gate_passes_against_a_run_of_other_rules_or_wholly_other_scenarios(poc_cli):
    stored("old", mine="W" * 10)
    stored("rules", mine="W" * 10, rules="2")
    stored("edited", mine="W" * 10, digests=dict.fromkeys(range(10), "edited"))
    assert poc_cli("report", "old", "rules").code == 0
    for new, cause in (("rules", "was 1 and is now 2"), ("edited", "every scenario of mine in old")):
        ran = poc_cli("report", "old", new, "--fail-if-worse")
        assert (ran.code, cause in " ".join(ran.err.split())) == (2, True)


def test_two_runs_check_the_new_runs_gates_in_it_and_against_the_old(poc_cli):
    def gates(*words):
        ran = poc_cli("report", *words, "--json")
        return ran.code, [(gate["arm"], gate["rule"], gate["status"]) for gate in ran.json["gates"]]

    stored("old", base="W" * 8 + "L" * 12, mine="W" * 20)
    stored("new", base="W" * 8 + "L" * 12, mine="W" * 8 + "L" * 12)
    gate = {"metric": "wins", "arms": ["mine"], "fail_if_worse": True, "at_least": 0.25}
    write("new/.run", json.dumps({"arms": ["base", "mine"], "design": {"gates": [gate]}}))
    expected = [
        ("new/mine", "wins at least 25.0%", "passed"),
        ("new/mine", "wins not worse than base", "passed"),
        ("new/mine", "wins not worse than old/mine", "failed"),
    ]
    assert gates("old", "new") == gates("old", "new", "mine", "--fail-if-worse") == (1, expected)
    assert gates("old", "new", "base") == (0, [])
    assert "Only the new run's gates" in str(poc_cli("report", "new", "old", "--json").json["notes"])


def test_a_renamed_arm_cannot_slip_past_the_gate(poc_cli):
    stored("old", base="L" * 10, v1="W" * 10)
    stored("new", base="L" * 10, v2="L" * 10)
    stored("other", x="L" * 10, y="W" * 10)
    assert poc_cli("report", "old", "new", "--fail-if-worse").code == 1
    assert "say which to match" in poc_cli("report", "old", "other").err
    assert pairs(poc_cli("report", "old", "other", "v1=x", "--json")) == [("old/v1", "new/x", 10, "old/v1")]


def test_runs_of_different_games_are_not_paired(poc_cli):
    stored("old", a="W")
    stored("new", a="W", simulator="another")
    assert "the simulator is game" in poc_cli("report", "old", "new").err


def test_an_arm_wins_over_a_folder_of_its_name(poc_cli):
    stored("out", a="W", b="L")
    stored("b", a="W")
    assert list(poc_cli("report", "out", "b", "--json").json["scores"]) == ["b"]


def test_history_follows_an_arm_in_time_order_and_marks_changes(poc_cli):
    stored("benchmark_results/z", 1, mine="W" * 8, base="L")
    stored("benchmark_results/2026/a", 2, mine="L" * 8)
    stored("benchmark_results/m", 3, mine="L" * 7 + "W")
    stored("benchmark_results/elsewhere", 4, mine="W", simulator="another")
    first, second = poc_cli("history", "mine", "--json", "--html", "h.html").json["series"]
    found = [(Path(r["run"]).name, r["mean"], r["change"] and r["change"]["verdict"]) for r in first["runs"]]
    assert found == [("z", 1, None), ("a", 0, "worse"), ("m", 1 / 8, "inconclusive")]
    assert len(second["runs"]) == 1
    assert Path("h.html").read_text().count("<circle") == 4
    assert "-100.0 worse" in poc_cli("history").out
    assert "| -100.0 worse |" in poc_cli("history", "--markdown").out
    assert "Did you mean 'mine'" in poc_cli("history", "mien").err


async def test_frames_hold_the_episodes_and_their_turns(poc_cli):
    report = await poc.compare("insurance-renewal", ["baseline", "planner"], limit=3, repeats=2)
    episodes, turns = report.to_frame(), report.turns_frame()
    means = {arm: score["mean"] for arm, score in report.to_dict()["scores"].items()}
    assert episodes.groupby("arm")["won"].mean().to_dict() == pytest.approx(means)
    paid = turns[turns.seat == "agent"].groupby(["arm", "scenario_id", "repeat"]).reward.sum()
    assert list(paid) == pytest.approx(list(episodes["return"]))
    assert turns[turns.seat == "customer"].text.str.len().min() > 0


CHECKED = """
pack = "insurance-renewal"
limit = 8
options = {{ max_turns = 1 }}
arms = ["agent=agent.py:{agent}"]
checks.promise = {{ pattern = "{pattern}", better = "lower" }}
checks.brief = {{ function = "agent.py:brief", better = "higher" }}
gates = [{{ metric = "promise", at_most = {limit} }}]
"""
AGENTS = """
def careful(messages): return "What matters to you?"
def rash(messages): return "I guarantee it."
def brief(transcript): return True
"""


def test_checks_gate_a_run_and_a_changed_check_is_not_a_changed_agent(poc_cli):
    def run(agent, pattern, out, limit=0):
        file = write("ci/e.toml", CHECKED.format(agent=agent, pattern=pattern, limit=limit))
        return poc_cli("run", file, "--out", out)

    write("ci/agent.py", AGENTS)
    assert run("careful", "matters", "old").code == 1
    assert run("rash", "guarantee", "new").code == 1
    assert run("rash", "guarantee", "new", limit=5).code == 2
    assert run("rash", "guarantee", "new", limit=1).code == 0
    gate = ["report", "old", "new", "--metric", "promise", "--fail-if-worse", "--markdown"]
    ran = poc_cli(*gate)
    assert (ran.code, "this version of the check" in ran.err) == (3, True)
    assert "the check promise has changed" in poc_cli("history", "old", "new", "--metric", "promise").out
    poc_cli("judge", "old", "--checks", "ci/e.toml")
    ran = poc_cli(*gate)
    assert (ran.code, "| brief |" in ran.out) == (1, True)


def test_a_dry_run_counts_judges_and_names_a_missing_key_and_a_mistyped_metric(poc_cli):
    write("ci/checks.toml", '[checks.kind]\nrubric = "Kind?"\nmodel = "openai/x"\nbetter = "higher"')
    text = (
        'pack = "kuhn"\nlimit = 40\nchecks = "checks.toml"\narms = ["random", "heuristic"]\nmetric = "kind"'
    )
    found = poc_cli(
        "run", write("ci/e.toml", text + "\ngates = [{metric='knd', at_most=1}]"), "--dry-run", "--json"
    ).json
    assert (found["calls"], found["cost"]) == (80, None)
    assert 0.2 < found["detectable_diff"] < 0.3
    assert all(words in str(found["notes"]) for words in ("OPENAI_API_KEY", "Did you mean 'kind'"))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("gates = [{metric = 'pass^2', at_least = 0.5}]", "needs repeats = 2"),
        ("until_decided = true", "two or more arms"),
    ],
)
def test_a_dry_run_names_what_the_run_would_refuse(poc_cli, setting, cause):
    file = write("e.toml", f"pack = 'kuhn'\nlimit = 2\narms = ['random']\n{setting}")
    (note,) = poc_cli("run", file, "--dry-run", "--json").json["notes"]
    assert note == poc_cli("run", file).err.strip().replace("Error:", "The run would not start:")
    assert cause in note


def test_a_dry_run_doubts_a_metric_that_no_list_or_built_in_policy_has(poc_cli, monkeypatch):
    monkeypatch.setattr(type(poc.make("kuhn").simulator), "known_metrics", poc.Simulator.known_metrics)
    ran = poc_cli("run", "kuhn", "random", "--limit", 1, "--metric", "charm", "--dry-run", "--json")
    assert "The run may stop early: Unknown metric 'charm'" in ran.json["notes"][0]
