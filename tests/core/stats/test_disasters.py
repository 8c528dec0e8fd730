import numpy as np
import pytest

from perf import statistics_calibration as calibration
from poc.report import Report
from poc.store.design import Design
from poc.store.result import Score


def steady(n, means, bounds=(0, 1), metric="return", **settings):
    """Arms that score close to their means on every scenario, far above the lowest bound."""
    rng = np.random.default_rng(0)
    scores = [
        Score(arm=arm, scenario_id=str(k), outcome="lost", total=mean + noise, return_bounds=bounds)
        for arm, mean in means.items()
        for k, noise in enumerate(rng.uniform(-0.01, 0.01, n))
    ]
    return Report(scores, arms=list(means), metric=metric, **settings)


def pair_of(report):
    return report.to_dict()["comparisons"][0]


@pytest.mark.parametrize(
    ("name", "n"),
    [
        ("rare disasters", 10),
        ("6% disasters that cancel a lead", 30),
        ("2% disasters of the first arm, 2 repeats", 30),
    ],
)
def test_intervals_cover_when_most_runs_see_no_disaster(name, n):
    assert min(calibration.coverage(calibration.WORLDS[name], n, 100)) >= 0.93


def test_a_steady_lead_is_withheld_until_the_run_is_as_large_as_the_report_asks():
    small = steady(20, {"old": 0.8, "new": 0.85})
    pair = pair_of(small)
    assert (pair["verdict"], pair["withheld"], pair["too_small"]) == ("inconclusive", True, True)
    assert pair["ci"][0] < 0 < pair["ci"][1] and pair["p"] > 0.05
    assert "too small to rule out a rare disaster" in small.verdict and "better on 20 of" in small.verdict
    assert "error" not in small.verdict

    large = pair_of(steady(pair["scenarios_needed"], {"old": 0.8, "new": 0.85}))
    assert (large["verdict"], large["withheld"], large["too_small"]) == ("new", False, False)
    assert large["ci"][0] > 0 and large["p"] < 0.05


@pytest.mark.parametrize(
    ("bounds", "metric", "verdict"),
    [
        ((0.75, 100), "return", "new"),
        ((0.75, 100), "min:return", "inconclusive"),
        ((-100, 0.9), "min:return", "old"),
        (None, "return", "new"),
    ],
)
def test_only_the_distance_to_the_worst_bound_costs_scenarios(bounds, metric, verdict):
    assert pair_of(steady(20, {"old": 0.8, "new": 0.85}, bounds, metric))["verdict"] == verdict


def test_equal_arms_are_inconclusive_and_not_withheld():
    assert not pair_of(steady(20, {"old": 0.8, "new": 0.8}))["withheld"]


@pytest.mark.parametrize(
    ("n", "new", "status"), [(20, 0.75, "incomplete"), (80, 0.75, "failed"), (20, 0.85, "passed")]
)
def test_a_withheld_drop_does_not_pass_the_gate(n, new, status):
    report = steady(n, {"old": 0.8, "new": new}, design=Design(gates=[{"fail_if_worse": True}]))
    (gate,) = report.to_dict()["gates"]
    assert gate["status"] == status and "errors" not in gate["found"]


def test_many_arms_and_their_main_effects_say_why_there_is_no_verdict():
    grid = {m + p: {"model": m, "prompt": p} for m in "ab" for p in "xy"}
    report = steady(20, {"ax": 0.8, "ay": 0.8, "bx": 0.85, "by": 0.85}, design=Design(grid=grid))
    assert "too small to rule out a rare disaster" in report.verdict and "error" not in report.verdict
    assert [effect["too_small"] for effect in report.to_dict()["main_effects"]] == [True, False]
    assert any("factor's verdict is withheld" in note for note in report.to_dict()["notes"])
