import subprocess
import sys

import pytest

from poc.errors import BadInput
from poc.stats.paired import paired_summary


def results(*outcomes):
    return [{"scenario_id": index, "outcome": outcome} for index, outcome in enumerate(outcomes)]


def test_errors_are_in_neither_n_nor_the_pairs():
    a, b = results("won", "lost", "won", "error"), results("lost", "won", "won", "won")
    assert paired_summary({"a": a, "b": b[::-1]}) == {
        "n_scenarios": 4,
        "arms": {"a": {"n": 3, "won": 2, "win_rate": 0.667}, "b": {"n": 4, "won": 3, "win_rate": 0.75}},
        "pairwise": {"a_better": 1, "b_better": 1, "ties": 1},
    }


def test_only_two_arms_are_paired_and_an_empty_arm_has_no_rate():
    summary = paired_summary({"a": results("won"), "b": [], "c": results("lost")})
    assert "pairwise" not in summary
    assert summary["arms"]["b"] == {"n": 0, "won": 0, "win_rate": None}


def test_a_scenario_listed_twice_was_played_twice():
    summary = paired_summary({"a": results("won") * 2, "b": results("lost") + results("won")})
    assert (summary["n_scenarios"], summary["pairwise"]) == (1, {"a_better": 1, "b_better": 0, "ties": 1})


def test_a_result_without_an_outcome_is_named():
    with pytest.raises(BadInput, match="Result 0 of arm 'a'"):
        paired_summary({"a": [{"scenario_id": "x"}]})


def test_importing_stays_light():
    script = (
        "import sys, poc.stats.paired; assert 'numpy' not in sys.modules\n"
        "import poc.report; assert 'scipy.stats' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
