import asyncio
import json
from pathlib import Path

import numpy as np
import pytest

import poc
from poc.stats.sequence import AnytimeSample, Lead
from poc.training import chat_examples


def timed(pauses):
    """Bets, and takes its time over some cards, so that episodes finish out of order."""

    async def bold(meta, history, rules):
        await asyncio.sleep(pauses.get(meta["your_card"], 0))
        return "bet", {}

    return bold


async def meek(meta, history, rules):
    return "pass", {}


async def decide(arms, **how):
    return await poc.compare("kuhn", arms, metric="wins", until_decided=True, **how)


async def test_a_clear_lead_ends_the_run_early_and_the_folder_says_the_same(stored):
    report = await decide([meek, timed({})], out="out", concurrency=4)
    found = report.to_dict()
    assert (found["anytime"], found["comparisons"][0]["verdict"]) == (True, "bold")
    assert 2 * found["scores"]["bold"]["n"] <= len(stored()) < 400
    assert "unfinished" not in report.verdict
    assert poc.load_report("out").to_dict() == found
    played = stored()
    assert (await decide([meek, timed({})], out="out")).to_dict() == found
    assert stored() == played


async def test_the_order_of_finishing_changes_nothing():
    reports = [await decide([meek, timed(pauses)]) for pauses in ({}, {"king": 0.03}, {"jack": 0.03})]
    assert len({str(report.to_dict()["comparisons"]) for report in reports}) == 1


async def test_equal_arms_play_to_the_end():
    found = (await decide(["random", "random"], limit=40)).to_dict()
    assert (found["scores"]["random"]["n"], found["comparisons"][0]["verdict"]) == (40, "inconclusive")


async def test_errors_count_against_a_lead():
    async def fails_when_behind(meta, history, rules):
        if meta["your_card"] != "king":
            raise RuntimeError
        return "bet", {}

    found = (await decide([meek, fails_when_behind], limit=150)).to_dict()
    assert (found["scores"]["meek"]["n"], found["comparisons"][0]["verdict"]) == (150, "inconclusive")


async def test_three_arms_play_until_every_pair_is_decided():
    two = (await decide([meek, timed({})], limit=150)).to_dict()
    three = (await decide([meek, timed({}), timed({})], limit=150)).to_dict()
    assert two["scores"]["meek"]["n"] < three["scores"]["meek"]["n"] == 150


async def test_an_unbounded_metric_is_refused():
    with pytest.raises(poc.BadInput, match="wins or return"):
        await poc.compare("sales", ["baseline", "planner"], metric="violations", until_decided=True)


def test_looking_after_every_value_seldom_finds_a_lead_that_is_not_there():
    def fooled(differences):
        lead = Lead(1.0)
        return any(lead.add(difference) or lead.shown(0.05) for difference in differences)

    rng = np.random.default_rng(0)
    skewed = rng.choice([0.25, -1.0], p=[0.8, 0.2], size=(300, 100))
    assert sum(map(fooled, skewed)) <= 15
    assert sum(map(fooled, np.maximum(skewed, -0.2))) > 250


@pytest.mark.parametrize(
    "values", [[0.0] * 9, [4.0] * 30, [-4.0], [4.0, -1.0, 2.5] * 5, [4.0, -1.0, 2.5] * 30]
)
def test_the_interval_holds_the_mean_and_agrees_with_the_test(values):
    sample = AnytimeSample.of(values, 4.0)
    low, high = sample.interval(0.05)
    assert -4 <= low <= sample.mean <= high <= 4
    assert (sample.p_value() < 0.05) == (not low <= 0 <= high)


def test_an_export_holds_what_the_verdict_rests_on_however_much_more_was_played(poc_cli):
    poc_cli("run", "boardsim", "random", "heuristic", "--until-decided", "--limit", 300, "--out", "out")
    counted = json.loads(Path("out/.run").read_text())["counted"]
    extra = json.loads(next(Path("out/random").glob("*.json")).read_text()) | {"scenario_id": "ahead"}
    before = list(chat_examples("out", arms=["random"]))
    Path("out/random/ahead.json").write_text(json.dumps(extra))
    assert len(counted) < 300 and list(chat_examples(["out", "out"], arms=["random"])) == before
