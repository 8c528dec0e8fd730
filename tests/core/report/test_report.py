import csv
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poc.errors import BadInput
from poc.report import Report
from poc.store.result import Failure, Score, Usage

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
    def shown(other):
        scores = played("a", "W", usage=Usage(calls=1, cost=2.0)) + played("a", "-E", usage=other)
        return re.search(r"cost +(\S+)", str(Report(scores, arms=["a"], metric="wins")))[1]

    assert shown(Usage(calls=1, input_tokens=9)) == "unpriced"
    assert shown(Usage(calls=1)) == "2.0000", "a call that was turned down cost nothing"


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
    st.lists(any_score, max_size=90),
    st.sampled_from(["a", "ab", "abc"]),
    st.sampled_from(["wins", "return"]),
    st.booleans(),
)
def test_any_run_renders_without_nan(scores, arms, metric, anytime):
    report = Report(scores, arms=list(arms), metric=metric, anytime=anytime)
    json.dumps(report.to_dict(), allow_nan=False)
    text = str(report)
    assert not re.search(r"\b(nan|inf|None)\b", text + report.to_html())
    assert max(map(len, text.splitlines())) <= 80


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
    assert row[0].startswith("'=") and "-1.0" in row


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


def test_a_forfeit_gives_no_win_rate_to_a_game_without_winning():
    scores = [
        Score(arm="a", scenario_id="1", outcome="finished", total=1),
        Score(arm="a", scenario_id="2", outcome="lost", total=0, forfeit=True),
    ]
    report = Report(scores, arms=["a"], metric="return")
    assert report.to_dict()["arms"]["a"] == {"n": 2, "won": 0, "win_rate": None}
    assert "win rate" not in str(report)
    only_forfeits = Report(scores[1:], arms=["a"], metric="wins")
    assert only_forfeits.to_dict()["scores"]["a"]["mean"] == 0


def test_the_json_has_the_summary_scores_and_comparisons():
    found = report_of(a="LLLLLLLWWE", b="WWWWWWWWLW").to_dict()
    assert (found["n_scenarios"], found["pairwise"]) == (10, {"a_better": 1, "b_better": 7, "ties": 1})
    assert found["arms"]["a"] == {"n": 9, "won": 2, "win_rate": 0.222}
    assert found["scores"]["a"] == {
        "mean": pytest.approx(2 / 9),
        "ci": pytest.approx([0.0281, 0.6001], abs=1e-4),
        "n": 9,
        "errors": 1,
    }
    (pair,) = found["comparisons"]
    assert [pair[key] for key in ("a", "b", "diff", "p", "verdict", "test")] == [
        *("a", "b", pytest.approx(6 / 9), pytest.approx(18 / 256), "inconclusive", "mcnemar_exact")
    ]
    assert pair["ci"][0] < 0 < pair["diff"] < pair["ci"][1]


def test_three_arms_get_holms_p_and_no_pairwise_count():
    report = report_of(a="L" * 12, b="W" * 12, c="W" * 3 + "L" * 9)
    found = report.to_dict()
    assert [pair["p"] for pair in found["comparisons"]] == pytest.approx([3 * 2 / 2**12, 0.25, 2 * 2 / 2**9])
    assert [pair["verdict"] for pair in found["comparisons"]] == ["b", "inconclusive", "b"]
    assert report.verdict.startswith("b beats every other arm") and "pairwise" not in found


def test_returns_with_errors_are_withheld_by_the_declared_bounds():
    def verdict(bounds):
        scores = [
            Score(arm=arm, scenario_id=str(n), outcome="finished", total=lead + n % 3, return_bounds=bounds)
            for n in range(40)
            for arm, lead in (("a", 0), ("b", 1 + n % 2))
        ]
        scores[1] = Score(arm="b", scenario_id="0", outcome="error", return_bounds=bounds)
        return Report(scores, arms=["a", "b"], metric="return").verdict

    assert verdict((0, 4)).startswith("b beats a on return")
    assert verdict((-100, 100)).startswith("Verdict withheld")


def test_segments_show_where_the_arms_differ():
    scores = [
        score
        for arm, wary, easy in (("a", "LLLL", "----WWL"), ("b", "WWWL", "----WWL"))
        for trust, letters in (("wary", wary), ("easy", easy))
        for score in played(arm, letters, segments={"trust": trust, "tenant": "same"})
    ]
    report = Report(scores, arms=["a", "b"], metric="wins")
    found = report.to_dict()["exploratory_segments"]
    assert [(s["value"], s["scenarios"], s["differences"][0]["diff"]) for s in found] == [
        ("wary", 4, 0.75),
        ("easy", 3, 0),
    ]
    assert "75.0% vs 0.0%" in report.to_html() and "trust: wary" in str(report)


def test_the_page_needs_no_other_file():
    page = report_of(a="WLWL", b="WWWE").to_html()
    assert "<svg" in page and not re.search(r"\b(src|href)=|url\(|@import|<script", page)


def test_a_run_that_may_stop_early_needs_more_evidence():
    def report(n, metric="wins"):
        scores = played("a", "L" * n, measures={"turns": 1}) + played("b", "W" * n, measures={"turns": 2})
        return Report(scores, arms=["a", "b"], metric=metric, anytime=True)

    assert report_of(a="L" * 7, b="W" * 7).verdict.startswith("b beats a")
    assert report(7).verdict.startswith("Inconclusive")
    found = report(12).to_dict()
    (pair,) = found["comparisons"]
    assert (found["anytime"], pair["test"], pair["verdict"]) == (True, "anytime_valid", "b")
    assert pair["ci"][0] > 0 and pair["scenarios_needed"] is None
    assert "anytime-valid" in report(12).to_html() and "fresh run" not in str(report(12))
    unbounded = report(12, "turns").to_dict()
    assert not unbounded["anytime"] and "can overstate" in unbounded["notes"][0]


def test_one_tiny_gap_among_ties_does_not_pass_for_precision():
    scores = [
        Score(arm=arm, scenario_id=str(n), outcome="finished", total=n % 2 + 0.01 * ((arm, n) == ("b", 0)))
        for arm in "ab"
        for n in range(10)
    ]
    low, high = Report(scores, arms=["a", "b"], metric="return").to_dict()["comparisons"][0]["ci"]
    assert low < -0.2 and high > 0.2


@pytest.mark.parametrize(
    ("a", "b", "warned"), [("W" * 20, "W" * 19 + "L", "wins"), ("L" * 20, "L" * 20, "loses")]
)
def test_scenarios_that_all_arms_win_or_lose_get_a_warning(a, b, warned):
    assert f"Every arm {warned} nearly every episode" in report_of(a=a, b=b).to_html()
    assert "nearly every" not in report_of(a=a, b="WL" * 10).to_html()


@pytest.mark.parametrize(
    ("arms", "size", "settings", "fewest"),
    [
        ("ab", 5, {}, 6),
        ("abc", 6, {}, 7),
        ("abcdefghi", 6, {}, 11),
        ("abc", 6, {"metric": "return"}, 7),
        ("ab", 6, {"anytime": True}, 8),
    ],
)
def test_a_clean_sweep_without_a_verdict_says_how_many_scenarios_one_takes(arms, size, settings, fewest):
    def verdict(size):
        scores = [score for arm in arms for score in played(arm, ("W" if arm == "a" else "L") * size)]
        return Report(scores, arms=list(arms), **{"metric": "wins"} | settings).verdict

    assert f"On {size} scenarios even a clean sweep gets no verdict" in verdict(size)
    assert f"takes at least {fewest}" in verdict(size)
    assert verdict(fewest - 1).startswith("Inconclusive")
    assert verdict(fewest).startswith("a beats") and "sweep" not in verdict(fewest)
