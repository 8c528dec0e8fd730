import itertools
import random

import pytest
from markdown_it import MarkdownIt

from poc.errors import BadInput
from poc.report import Report
from poc.report.markdown import escaped
from poc.report.report import findings_of
from poc.store.design import Design
from poc.store.result import Score

OUTCOMES = {"W": "won", "L": "lost", "E": "error"}
GRID = {m + p: {"model": m, "prompt": p} for m, p in itertools.product("ab", "xy")}


def report_of(arms, grid=None, **settings):
    scores = [
        Score(arm=arm, scenario_id=f"s{n}", outcome=OUTCOMES[x], measures={"violations": float(x == "L")})
        for arm, letters in arms.items()
        for n, x in enumerate(letters)
        if x != "-"
    ]
    return Report(scores, arms=list(arms), metric="wins", design=Design(grid=grid or {}), **settings)


@pytest.mark.parametrize(
    ("new", "gate", "status", "found"),
    [
        ("L" * 40, {"fail_if_worse": True}, "failed", "-100.0 points"),
        ("W" * 38 + "LL", {"fail_if_worse": True}, "passed", "-5.0 points"),
        ("LLL", {"fail_if_worse": True}, "unchecked", "cannot fail on 3 scenarios: it needs at least 6"),
        ("LLL" + "E" * 37, {"fail_if_worse": True}, "incomplete", "cannot fail"),
        ("W" * 6, {"fail_if_worse": True}, "passed", "0.0 points"),
        ("L" * 6, {"fail_if_worse": True}, "failed", "-100.0 points"),
        ("-" * 40 + "W", {"fail_if_worse": True}, "unchecked", "no scenario in common"),
        ("E" * 40, {"fail_if_worse": True}, "incomplete", "ended in an error"),
        ("W" * 39 + "E", {"fail_if_worse": True}, "incomplete", "0.0 points"),
        ("L" * 40, {"fail_if_worse": True, "metric": "violations"}, "failed", "+1"),
        ("W" * 40, {"max_drop": 0.1}, "passed", "0.0 points"),
        ("W" * 10, {"max_drop": 0.1}, "failed", "too few scenarios"),
        ("WWWL", {"at_least": 0.75}, "passed", "75.0%"),
        ("WWWL", {"at_least": 0.76}, "failed", "75.0%"),
        ("WWWL", {"at_most": 0, "metric": "violations"}, "failed", "0.25"),
        ("WWWL", {"at_most": 0, "metric": "violation"}, "unchecked", "Did you mean 'violations'"),
        ("WWWL", {"at_least": 0.5, "metric": "pass^1"}, "passed", "75.0%"),
        ("WWWL", {"at_least": 0.5, "metric": "pass^2"}, "unchecked", "--repeats 2"),
    ],
)
def test_a_gate_passes_only_on_evidence(new, gate, status, found):
    report = report_of({"old": "W" * 40, "new": new})
    report.add_gate(**gate)
    (result,) = report.to_dict()["gates"]
    assert (result["arm"], result["status"]) == ("new", status)
    assert found in result["found"]


@pytest.mark.parametrize("settings", [{}, {"anytime": True}])
@pytest.mark.parametrize("others", ["", "xyz"])
def test_a_gate_is_unchecked_exactly_while_the_worst_results_would_pass_it(settings, others):
    def status(size, new):
        arms = {"old": "W" * size, "new": new * size} | dict.fromkeys(others, "W" * size)
        report = report_of(arms, **settings)
        report.add_gate(fail_if_worse=True, arms=["new"])
        return findings_of(report).gates[0].status

    found = {(status(size, "W"), status(size, "L")) for size in range(4, 15)}
    assert found == {("unchecked", "unchecked"), ("passed", "failed")}


def test_a_gate_says_when_its_reference_leaves_no_room_to_fall():
    report = report_of({"old": "WW" + "L" * 38, "new": "L" * 40})
    report.add_gate(fail_if_worse=True)
    assert report.to_markdown().startswith("### 1 gate passed, but 1 could not have failed.")


@pytest.mark.parametrize("played", [3, 8])
def test_an_unfinished_run_does_not_pass(played):
    report = report_of({"old": "W" * 40, "new": "W" * played}, planned=40)
    report.add_gate(fail_if_worse=True)
    assert report.to_dict()["gates"][0]["status"] == "incomplete"


def test_a_gate_without_a_condition_is_refused():
    with pytest.raises(BadInput, match="a gate needs"):
        report_of({"a": "W"}).add_gate(metric="wins")


def drawn(chances, seed, scenarios=80):
    luck = random.Random(seed)
    return {arm: "".join("WL"[luck.random() > p] for _ in range(scenarios)) for arm, p in chances.items()}


def test_a_main_effect_is_the_mean_over_the_other_factor():
    found = report_of(drawn({"ax": 0.3, "ay": 0.3, "bx": 0.7, "by": 0.7}, 1), GRID).to_dict()
    model, prompt = found["main_effects"]
    rate = {arm: score["mean"] for arm, score in found["scores"].items()}
    assert model["diff"] == pytest.approx((rate["bx"] + rate["by"] - rate["ax"] - rate["ay"]) / 2)
    assert (model["verdict"], model["scenarios"], model["varies"]) == ("b", 80, False)
    assert prompt["verdict"] == "inconclusive"


def test_effects_that_cancel_are_said_to_depend_on_each_other():
    report = report_of(drawn({"ax": 0.2, "ay": 0.8, "bx": 0.8, "by": 0.2}, 1), GRID)
    assert "The effect of model and prompt depends on the other factors" in report.to_html()


def test_errors_that_could_overturn_an_effect_withhold_it():
    arms = {"ax": "L" * 8 + "W" * 12, "ay": "L" * 8 + "W" * 12, "bx": "W" * 8 + "E" * 12, "by": "W" * 20}
    model, _ = report_of(arms, GRID).to_dict()["main_effects"]
    assert (model["withheld"], model["verdict"], model["scenarios"]) == (True, "inconclusive", 8)


def test_a_label_stays_text_in_markdown():
    label = "a|b <img src=x> [c](d) *e* _f_ `g` @team"
    html = MarkdownIt().enable("table").render(report_of({label: "W" * 8, "z": "L" * 8}).to_markdown())
    assert "a|b &lt;img src=x&gt; [c](d) *e* _f_ `g` @\u200bteam</td>" in html
    assert not any(markup in html for markup in ("<img", "<a ", "<em>", "@team"))


@pytest.mark.parametrize("text", ["# a", "- a", "+ a", "1. a", "12) a", "---", "-5.0", "1.5", "#1", "a - b"])
def test_text_that_starts_a_paragraph_starts_no_block(text):
    assert MarkdownIt().render(escaped(text)).replace("\u200b", "") == f"<p>{text}</p>\n"


@pytest.mark.parametrize(
    "text", ["www.example.com", "https://example.com", "me@example.com", "GH-1", ":tada:"]
)
def test_what_github_would_link_or_replace_is_broken_up(text):
    shown = MarkdownIt().renderInline(escaped(text))
    assert text not in shown
    assert shown.replace("\u200b", "") == text
