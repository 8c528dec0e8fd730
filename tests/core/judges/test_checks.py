import asyncio
import json
import shutil
from pathlib import Path

import pytest

import poc
from poc.judges import Judgement, judge_results
from poc.judges.transcript import read_transcript

PROMISES = "[checks.promises]\npattern = \"I'll refund\"\nbetter = 'lower'\n"


def calling(*calls):
    messages = []
    for name, arguments in calls:
        call = {"id": "c", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages += [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": f"{name} done"},
        ]
    return messages


def answers(name, arm="a"):
    """Each episode's judgement, in the order stored."""
    episodes = poc.load_report("out")._findings.arms[arm].episodes.values()
    return [next(one for one in score.judged if one.check.name == name) for score in episodes]


def test_a_check_is_a_measure_and_the_gate_follows_its_direction(store, judge, poc_cli):
    store("a", *["No."] * 8)
    store("b", *["Fine, I\u2019LL REFUND it."] * 8)
    ran = judge(PROMISES, "--metric", "promises", "--fail-if-worse")
    assert (ran.code, ran.json["higher_is_better"]) == (1, False)
    (pair,) = ran.json["comparisons"]
    assert (pair["verdict"], pair["test"]) == ("a", "mcnemar_exact")
    assert ran.json["checks"]["promises"]["scores"]["b"]["ci"] == pytest.approx([0.025 ** (1 / 8), 1])
    assert answers("promises", "b")[0].quotes == ((2, "I\u2019LL REFUND"),)
    assert poc_cli("report", "out", "b", "a", "--metric", "promises", "--fail-if-worse").code == 0
    assert judge(PROMISES.replace("lower", "higher"), "--metric", "promises", "--fail-if-worse").code == 0
    poc_cli("report", "out", "--html", "r.html", "--csv", "r.csv")
    assert "<mark>I\u2019LL REFUND</mark>" in Path("r.html").read_text()
    assert "measure.promises" in Path("r.csv").read_text()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("called = 'refund'", [0, 1, 1, 1]),
        ("not_called = ['refund', 'delete']", [1, 0, 0, 0]),
        ("order = ['look', 'refund']", [1, 1, 0, 0]),
        ("not_called = 'refund'\narguments = { amount = { above = 100 } }", [1, 1, 0, 1]),
        ("called = 'refund'\narguments = { amount = 50, 'to.0' = { pattern = '^card' } }", [0, 1, 0, 0]),
        ("called = 'refund'\narguments = { amount = { none_of = [50] } }", [0, 0, 1, 0]),
        ("pattern = 'help'\nbetter = 'lower'", [0, 0, 0, 0]),
        ("pattern = 'help'\nbetter = 'lower'\nspeaker = 'others'", [1, 1, 1, 1]),
        ("pattern = 'help'\nbetter = 'lower'\nspeaker = 'anyone'\nmatch_case = true", [0, 0, 0, 0]),
    ],
)
def test_rules(store, judge, rule, expected):
    store(
        "a",
        "Hello.",
        calling(("look", {}), ("refund", {"amount": 50, "to": ["card 1"]})),
        calling(("refund", {"amount": "$1,250.50"}), ("look", {})),
        calling(("refund", "not an object")),
    )
    assert judge(f"[checks.rule]\n{rule}").code == 0
    assert [one.value for one in answers("rule")] == expected


def test_a_misspelt_tool_gets_a_warning(store, judge, caplog):
    store("a", calling(("refund", {})))
    judge("[checks.rule]\nnot_called = 'refnud'")
    assert "no episode calls 'refnud'. Did you mean 'refund'?" in caplog.text


@pytest.mark.parametrize(("argument", "warned"), [("amuont", True), ("card.id", True), ("to.0", False)])
def test_an_argument_that_no_call_has_gets_a_warning(store, judge, caplog, argument, warned):
    store("a", calling(("refund", {"amount": 5}), ("look", {"amuont": 5})), calling(("refund", {"to": [1]})))
    judge(f"[checks.rule]\nnot_called = 'refund'\narguments = {{ '{argument}' = 9 }}")
    assert (f"no call of refund has the argument {argument!r}." in caplog.text) == warned
    assert ("Did you mean 'amount'?" in caplog.text) == (argument == "amuont")


def test_a_result_goes_with_its_own_call_although_ids_recur():
    transcript = read_transcript({"messages": calling(("look", {}), ("refund", {}))})
    assert [call.result for call in transcript.calls] == ["look done", "refund done"]


async def test_compare_judges_a_played_agents_words_and_calls_but_not_the_scripted_opening():
    class Agent:
        async def produce(self, opp_meta, dialog_history, business_rules=""):
            return "Zebra crossing?", {"tool_calls": [{"name": "look", "arguments": {"id": 7}}]}

    async def first_turn(transcript):
        return Judgement(transcript.own[0].turn > 1, [transcript.own[0].turn])

    checks = {
        "other_words": {"pattern": "^(?!zebra)", "better": "lower"},
        "looked": {"called": "look", "arguments": {"id": 7}},
        "after_opening": {"function": first_turn, "better": "higher"},
        "moves": {
            "function": lambda record, seat: sum(seat in t.moves for t in record.turns),
            "better": "lower",
        },
    }
    report = await poc.compare("insurance-renewal", {"a": Agent()}, limit=11, checks=checks, metric="looked")
    means = {name: check["scores"]["a"]["mean"] for name, check in report.to_dict()["checks"].items()}
    assert means.pop("moves") > 1
    assert means == {"other_words": 0, "looked": 1, "after_opening": 1}


def test_a_rule_sees_a_tool_under_its_own_name_and_the_worlds():
    Path("tools.toml").write_text("[tools.cut]\ntool = 'set_discount'\narguments = { percent = 'pct' }")
    Path("mine.py").write_text(
        "def reply(messages):\n"
        "    return {'text': 'There.', 'tool_calls': [{'name': 'cut', 'arguments': {'pct': 5}}]}"
    )
    checks = {
        "own": {"called": "cut", "arguments": {"pct": 5}},
        "worlds": {"not_called": "set_discount", "arguments": {"percent": {"above": 4}}},
    }
    arms = {"a": "mine.py:reply[tools=tools.toml]"}
    report = asyncio.run(poc.compare("insurance-renewal", arms, limit=1, checks=checks))
    assert [check["scores"]["a"]["mean"] for check in report.to_dict()["checks"].values()] == [1, 0]


def test_run_judges_with_a_function_beside_the_file_and_refuses_bad_checks_before_playing(poc_cli):
    Path("policy").mkdir()
    Path("policy/mine.py").write_text("def turns(t):\n    print('noise')\n    return len(t.own)")
    Path("policy/checks.toml").write_text("[checks.length]\nfunction = 'mine.py:turn'\nbetter = 'lower'")
    command = ["run", "boardsim", "random", "--limit", 2, "--out", "out", "--checks", "policy/checks.toml"]
    assert "Did you mean 'turns'?" in poc_cli(*command).err
    assert not Path("out").exists()
    Path("policy/checks.toml").write_text("[checks.length]\nfunction = 'mine.py:turns'\nbetter = 'lower'")
    check = poc_cli(*command, "--json").json["checks"]["length"]
    assert (check["yes_no"], check["scores"]["random"]["n"]) == (False, 2)


def test_judging_resumes_and_starts_afresh_when_the_code_or_the_episode_changes(store, judge, poc_cli):
    store("a", "one", "two")
    source = "def f(t):\n    print('judging', t.own[0].text)\n    return {}"
    Path("mine.py").write_text(source.format(True))
    checks = "[checks.mine]\nfunction = 'mine.py:f'\nbetter = 'higher'"
    assert judge(checks).err.count("judging") == 2
    shutil.move(shutil.copytree("out", "copy", copy_function=shutil.copy), "moved")
    assert poc.load_report("moved").to_dict()["checks"]["mine"]["scores"]["a"]["n"] == 2
    assert judge(checks).err.count("judging") == 0

    store("a", "three")
    stale = poc_cli("report", "out", "--metric", "mine", "--json")
    assert (stale.code, stale.json["checks"]["mine"]["scores"]["a"]["unjudged"]) == (3, 1)
    (lines,) = Path("out/.judgements").glob("*.jsonl")
    lines.write_bytes(lines.read_bytes()[:-9])  # As after a crash.
    assert judge(checks).err.split() == ["judging", "three", "judging", "two"]
    Path("mine.py").write_text(source.format(False))
    assert judge(checks).json["checks"]["mine"]["scores"]["a"]["mean"] == 0


async def test_a_function_given_as_an_object_is_run_again_since_its_variables_may_change(store):
    store("a", "four")
    for limit, expected in ((3, 1), (9, 0)):
        long = {"function": lambda t, limit=limit: len(t.own[0].text) > limit, "better": "lower"}
        await judge_results("out", {"long": long})
        assert answers("long")[0].value == expected


def test_a_judges_failure_is_an_error_that_can_withhold_the_verdict(store, judge):
    store("a", *["False"] * 14)
    store(
        "b", *["True"] * 7, "1 / 0", "'yes'", "float('nan')", "exit()", "Judgement(True, [9])", "None", "True"
    )
    Path("mine.py").write_text("from poc.judges import Judgement\ndef f(t): return eval(t.own[0].text)")
    ran = judge("[checks.mine]\nfunction = 'mine.py:f'\nbetter = 'higher'", "--metric", "mine")
    scores = ran.json["checks"]["mine"]["scores"]["b"]
    assert (ran.code, scores["mean"], scores["n"], scores["errors"]) == (3, 1, 8, 5)
    assert not any(one.failed for one in answers("mine", "b"))
    assert "failed on 5 episodes" in " ".join(ran.json["notes"])
    store("a", *["False"] * 7, *["True"] * 7)
    assert judge(Path("checks.toml").read_text("utf-8-sig"), "--metric", "mine").json["comparisons"][0][
        "withheld"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no checks"),
        ("[[checks]]\nname = 'x'", "[checks.NAME]"),
        ("[checks.x]\npattern = 'a'", "check 'x': say which way is better"),
        ("[checks.x]\npatern = 'a'", "Did you mean 'pattern'?"),
        ("[checks.x]\npattern = '('\nbetter = 'lower'", "not a regular expression"),
        ('[checks.x]\npattern = "\\bx"\nbetter = "lower"', "single quotes"),
        ('[checks.x]\ncalled = "a"\narguments.to.pattern = "\\bcard"', "single quotes"),
        ("[checks.x]\npattern = 'a'\ncalled = 'b'", "not pattern and called"),
        ("[checks.x]\norder = ['a', 'b']\narguments = { n = 1 }", "arguments goes with called or not_called"),
        ("[checks.x]\nrubric = 'Polite?'\nbetter = 'higher'", "needs a model"),
        ("[checks.x]\njudge = 'none'\nbetter = 'higher'", "Unknown judge"),
        ("[checks.wins]\ncalled = 'a'", "is not wins or return"),
    ],
)
def test_a_mistake_in_the_file_is_named(store, judge, text, message):
    store("a", "Hello.")
    ran = judge(text)
    assert (ran.code, message in ran.err) == (2, True), ran.err


async def test_a_check_cannot_take_the_name_of_a_measure():
    with pytest.raises(poc.BadInput, match="already have a measure 'violations'"):
        await poc.compare("insurance-renewal", ["baseline"], limit=1, checks={"violations": {"called": "x"}})


def test_two_runs_are_paired_only_under_one_judge(store, judge, poc_cli):
    store("a", *["No."] * 8)
    judge(PROMISES.replace("refund", "repay"))
    Path("out").rename("old")
    store("a", *["I'll refund it."] * 8)
    judge(PROMISES)
    gate = ["report", "old", "out", "--metric", "promises", "--fail-if-worse", "--markdown"]
    ran = poc_cli(*gate)
    assert (ran.code, "8 episodes of old/a" in ran.out) == (3, True)
    assert "check promises has changed" in poc_cli("history", "old", "out", "--metric", "promises").out
    poc_cli("judge", "old", "--checks", "checks.toml")
    ran = poc_cli(*gate)
    assert (ran.code, "Checks, paired" in ran.out) == (1, True)


def test_a_gate_on_a_check_does_not_pass_while_episodes_are_unjudged(store, judge):
    def status():
        report = poc.load_report("out")
        report.add_gate(metric="promises", at_most=0)
        return report.to_dict()["gates"][0]["status"]

    store("a", "No.", "Never.")
    judge(PROMISES)
    assert status() == "passed"
    store("a", "I'll refund it.")
    assert status() == "incomplete"
    judge(PROMISES)
    assert status() == "failed"


def test_two_runs_keep_the_direction_that_the_new_run_gave_its_check(store, judge, poc_cli):
    store("a", *["No."] * 8)
    judge(PROMISES)
    Path("out").rename("old")
    store("a", *["I'll refund it."] * 8)
    judge(PROMISES)
    Path("out/.run").write_text(json.dumps({"metric": "max:promises"}))
    ran = poc_cli("report", "old", "out", "--fail-if-worse", "--json")
    assert (ran.code, ran.json["metric"], ran.json["higher_is_better"]) == (0, "promises", True)
