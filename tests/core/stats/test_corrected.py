import json
from pathlib import Path

import pytest
from scipy.special import ndtri

from poc.stats.corrected import Agreement, corrected_difference, corrected_rate

CASES = json.loads(Path(__file__).with_name("ppi_reference.json").read_text())["cases"]


def values(text):
    return {(str(s), r, 0): float(x) for r, row in enumerate(text.split()) for s, x in enumerate(row)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_estimate_is_ppi_pythons_and_the_interval_holds_its_interval(case):
    judged, labels = (tuple(values(arm[key]) for arm in case["arms"]) for key in ("judged", "labels"))
    ours = corrected_difference(judged, labels) if len(judged) == 2 else corrected_rate(*judged, *labels)
    reach = ndtri(0.975) * ours.plain_error
    assert ours.mean == pytest.approx(case["mean"], abs=1e-12)
    assert [ours.mean - reach, ours.mean + reach] == pytest.approx(case["ci"], abs=1e-12)
    low, high = ours.interval()
    assert low < case["ci"][0] < case["ci"][1] < high
    assert (ours.p_value() < 0.05) == (not low < 0 < high)


def test_a_sample_without_one_yes_leaves_room_for_some():
    low, high = corrected_rate(values("0" * 500), values("0" * 30)).interval()
    assert low == 0
    assert 0.09 < high < 0.12


def test_too_few_scenarios_correct_nothing_however_many_repeats_are_labelled():
    many = values(" ".join(["01" * 5] * 8))
    assert corrected_rate(many, many) is None


def test_kappa_is_cohens():
    found = Agreement.of([(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15)
    assert (found.rate, found.kappa) == pytest.approx((0.7, 0.4))
    assert (found.false_yes, found.false_no) == (5, 10)
    assert Agreement.of([(0, 0)] * 3).kappa is None
