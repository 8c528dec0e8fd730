import csv
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poc.errors import BadInput
from poc.report import Report
from poc.results import Failure, Score, Usage

OUTCOMES = {"W": "won", "L": "lost", "E": "error"}
TIMEOUT = Failure(kind="timeout", message="too slow", seat="agent")


def played(arm, letters, **fields):
    return [
        Score(
            arm=arm,
            scenario_id=f"s{index}",
            outcome=OUTCOMES[letter],
            total=None if letter == "E" else float(letter == "W"),
            return_bounds=(0, 1),
            error=TIMEOUT if letter == "E" else None,
            **fields,
        )
        for index, letter in enumerate(letters)
        if letter != "-"
    ]


def report_of(metric="wins", planned=None, **arms):
    scores = [score for arm, letters in arms.items() for score in played(arm, letters)]
    return Report(scores, arms=list(arms), metric=metric, planned=planned)


def stored(folder, arm, scenario, outcome, **fields):
    result = {"arm": arm, "scenario_id": scenario, "outcome": outcome, **fields}
    path = folder / f"{len(list(folder.iterdir()))}.json"
    path.write_text(json.dumps(result))
    return Score.of(result, path)


def test_a_clear_loser_is_named_and_fails_the_gate():
    report = report_of(a="W" * 10, b="L" * 8 + "WW")
    (pair,) = report.to_dict()["comparisons"]
    assert (pair["diff"], pair["p"], pair["verdict"]) == (-0.8, pytest.approx(2 / 2**8), "a")
    assert report.verdict.startswith("a beats b on wins.")
    assert report.worse_arms() == ["b"]


def test_errors_withhold_only_a_verdict_they_could_overturn():
    assert report_of(a="W" * 31, b="L" * 30 + "E").worse_arms() == ["b"]
    report = report_of(a="W" * 7 + "LLL", b="L" * 7 + "EEE")
    assert report.verdict.startswith("Verdict withheld")
    assert (report.worse_arms(), report.errors) == ([], 3)
    assert report.to_dict()["comparisons"][0]["verdict"] == "inconclusive"
    assert "timeout (agent)" in str(report)


def test_a_third_arm_raises_the_bar():
    assert report_of(a="W" * 6, b="L" * 6).worse_arms() == ["b"]
    assert report_of(a="W" * 6, b="L" * 6, c="WWWLLL").worse_arms() == []


def test_repeats_of_few_scenarios_are_not_more_evidence():
    scores = [s for k in range(20) for s in played("a", "LLL", repeat=k) + played("b", "WWW", repeat=k)]
    assert Report(scores, arms=["a", "b"], metric="wins").verdict.startswith("Inconclusive")


def test_pass_k_counts_the_ways_to_win_every_try():
    scores = [s for k, letters in enumerate(["WW", "WW", "WL"]) for s in played("a", letters, repeat=k)]
    pass_k = Report(scores, arms=["a"], metric="wins").to_dict()["details"]["a"]["pass_k"]
    assert pass_k == pytest.approx({"1": 5 / 6, "2": 2 / 3, "3": 1 / 2})


@pytest.mark.parametrize(("metric", "worse"), [("violations", ["b"]), ("max:violations", [])])
def test_fewer_violations_are_better(metric, worse):
    scores = played("a", "W" * 9, measures={"violations": 0}) + played(
        "b", "W" * 9, measures={"violations": 1}
    )
    assert Report(scores, arms=["a", "b"], metric=metric).worse_arms() == worse


def test_an_unknown_metric_lists_the_choices():
    with pytest.raises(BadInput, match="return, wins"):
        report_of("winz", a="W")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"a": "", "b": ""}, "No episode was played"),
        ({"a": "EE", "b": "EE"}, "Every episode ended in an error"),
        ({"a": "W-", "b": "-W"}, "none can be paired"),
        ({"a": "WL" * 9, "b": "WL" * 9}, "the same win rate"),
        ({"a": "W", "b": "L"}, "Inconclusive"),
        ({"a": "WL"}, "a scores 50.0% on wins"),
        ({"a": "WL", "b": "W", "planned": 3}, "3 episodes still to play"),
    ],
)
def test_thin_runs_say_what_they_lack(options, words):
    report = report_of(**options)
    assert words in report.verdict
    assert words in report.to_html()


def test_a_partly_priced_arm_shows_no_cost():
    scores = played("a", "W", usage=Usage(calls=1, cost=2.0)) + played("a", "-W", usage=Usage(calls=1))
    assert re.search("cost +unpriced", str(Report(scores, arms=["a"], metric="wins")))


any_score = st.builds(
    Score,
    arm=st.sampled_from("abc"),
    scenario_id=st.integers(0, 12).map(str),
    repeat=st.integers(0, 1),
    outcome=st.sampled_from(["won", "lost", "finished", "error"]),
    total=st.none() | st.floats(-1e9, 1e9, width=32) | st.just(1.0),
    return_bounds=st.sampled_from([None, (0, 1), (-5, 5)]),
    segments=st.fixed_dictionaries({"kind": st.sampled_from("xy")}),
)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(any_score, max_size=90), st.sampled_from(["a", "ab", "abc"]), st.sampled_from(["wins", "return"])
)
def test_any_run_renders_without_nan(scores, arms, metric):
    report = Report(scores, arms=list(arms), metric=metric)
    json.dumps(report.to_dict(), allow_nan=False)
    assert not re.search(r"\b(nan|inf|None)\b", str(report) + report.to_html())
    assert max(map(len, str(report).splitlines())) <= 80


def test_users_text_stays_text(tmp_path):
    text = "=[/b]<script>\x1b[2J\ud800"
    record = {"simulator": "x", "rules_version": "1", "options": {}, "scenario": {}, "seed": 0}
    record["turns"] = [{"moves": {}, "said": {"agent": "<img src=x>"}}]
    path = stored(tmp_path, "a", "s", "won", record=record).path
    scores = played(text, "WE", path=path, caveats=[text], played_by={text: text}, measures={text: -1})
    report = Report(scores, arms=[text], metric="wins", title=text, notes=[text])
    page = report.save_html(tmp_path / "new" / "report.html").read_text()
    assert "<script" not in page and "<img" not in page and "&lt;img src=x&gt;" in page
    assert "[/b]<script>" in str(report) and "\x1b" not in str(report) + report.verdict
    with report.save_csv(tmp_path / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        _, row, _ = csv.reader(file)
    assert row[0].startswith("'=") and "-1" in row


def test_earlier_files_show_disagreements_first_on_a_bounded_page(tmp_path):
    scores = [
        stored(
            tmp_path,
            arm,
            f"s{i:03}",
            "won" if (arm, i) == ("b", 229) else "lost",
            turns=[{"agent_text": f"hi {i}."}],
        )
        for i in range(230)
        for arm in "ab"
    ]
    scores[0].path.unlink()
    page = Report(scores, arms=["a", "b"], metric="wins").to_html()
    assert page.index("hi 229.") < page.index("hi 1.")
    assert "200 of 230" in page and "cannot be read" in page
    assert "Use the metric wins" in Report(scores, arms=["a", "b"], metric="return").verdict


def test_the_notebook_form_styles_only_itself():
    (css,) = re.findall(r"<style>(.*?)</style>", report_of(a="W", b="L")._repr_html_(), re.S)
    selectors = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", css))
    assert selectors and all(selector.strip().startswith((".poc-report", "@media")) for selector in selectors)
