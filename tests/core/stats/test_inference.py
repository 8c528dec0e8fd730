import numpy as np
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st

from perf import statistics_calibration as calibration
from poc.stats.comparison import holm
from poc.stats.inference import Sample


@pytest.mark.parametrize(
    ("up", "down", "ties"), [(6, 0, 0), (5, 0, 9), (18, 3, 29), (40, 61, 500), (2, 2, 1)]
)
def test_paired_wins_get_the_exact_mcnemar_p(up, down, ties):
    sample = Sample.of([1] * up + [-1] * down + [0] * ties, (-1, 1), (-1, 1))
    assert sample.p_value() == pytest.approx(scipy.stats.binomtest(up, up + down).pvalue)


@pytest.mark.parametrize(("won", "n"), [(0, 1), (1, 1), (0, 20), (1, 20), (31, 51), (20, 20)])
def test_a_win_rate_gets_the_clopper_pearson_interval(won, n):
    sample = Sample.of([1] * won + [0] * (n - won), (0, 1), (0, 1))
    assert sample.interval() == pytest.approx(tuple(scipy.stats.binomtest(won, n).proportion_ci()), abs=1e-6)


def test_the_saddlepoint_matches_drawing_the_weights():
    data = [0.1, 0.4, -0.3, 2.0, 0.7, 0.2, 0.9, 1.1, 0.5]
    draws = np.random.default_rng(0).exponential(size=(200_000, 10)) @ [*data, -2.0]
    assert Sample.of(data).p_above(0) == pytest.approx((draws <= 0).mean(), rel=0.05)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.integers(-300, 1000), min_size=1, max_size=40), st.sampled_from([0.05, 0.05 / 3]))
def test_an_interval_excludes_zero_exactly_when_p_is_small(data, alpha):
    sample = Sample.of(data, (-1000, 1000), (-1, 1))
    low, high = sample.interval(alpha)
    assert low <= sample.mean <= high
    assert (sample.p_value() < alpha) == (not low <= 0 <= high)


def test_holm_stops_at_the_first_pair_it_cannot_reject():
    adjusted, levels = zip(*holm([0.04, 0.01, 0.03]), strict=True)
    assert adjusted == pytest.approx((0.06, 0.03, 0.06))
    assert levels == pytest.approx((0.025, 0.05 / 3, 0.025))


@pytest.mark.parametrize(
    "name", ["rare wins", "wins, 4 repeats", "wins, 3 arms", "margins of near twins", "lognormal returns"]
)
def test_identical_arms_rarely_get_a_verdict_and_intervals_cover(name):
    world, runs = calibration.WORLDS[name], 150
    assert calibration.false_positives(world, 40, runs) <= 0.05
    assert min(calibration.coverage(world, 40, runs)) >= 0.95 - calibration.slack(0.95, runs)


@pytest.mark.parametrize("name", ["wins", "normal returns"])
def test_a_fresh_run_has_the_stated_power(name):
    for power in calibration.power(calibration.WORLDS[name], 50, 100):
        assert 0.8 - calibration.slack(0.8, 100) <= power <= 0.97
