import json
from pathlib import Path

import numpy as np
import pytest

import poc
from poc.stats.metric import Metric
from poc.stats.slices import groups, slices
from poc.store.result import Score

CHAT = [{"role": "assistant", "content": "Hello."}]


@pytest.fixture
def folder(poc_cli, tmp_path, monkeypatch):
    """`new` loses every billing case, and otherwise plays as `old` does."""
    monkeypatch.chdir(tmp_path)
    for arm in ("old", "new"):
        rows = [
            {
                "id": n,
                "score": arm == "old" or n % 3 > 0,
                "messages": CHAT,
                "end_reason": "hung_up",
                "metadata": {
                    "case": {"topic": ["billing", "late", "other"][n % 3], "size": n},
                    "user": {"size": 1},
                },
            }
            for n in range(36)
        ]
        Path("in.json").write_text(json.dumps(rows))
        poc_cli("ingest", "in.json", "--out", "out", "--label", arm)
    return "out"


def test_a_slice_shows_where_an_arm_is_worse_and_pays_for_every_look(folder, poc_cli):
    found = poc_cli("report", folder, "--by", "Topic", "--by", "case.size", "--json").json["slices"]
    verdicts = {part["value"]: part["comparisons"][0]["verdict"] for part in found}
    assert list(verdicts) == ["billing", "late", "other", "0 to 8", "9 to 17", "18 to 26", "27 to 35"]
    assert {value: arm for value, arm in verdicts.items() if arm != "inconclusive"} == {"billing": "old"}
    assert found[0]["comparisons"][0]["p"] == pytest.approx(7 * 2 * 0.5**12)
    shown = poc_cli("report", folder, "--by", "topic", "--html", "r.html").out
    page = Path("r.html").read_text()
    assert "By topic" in shown and "hung_up" in shown and "By topic" in page and "ending: hung up" in page


def test_a_failed_check_is_a_cause_of_the_losses_that_failed_it(folder, poc_cli):
    checks = {"greets": "higher", "says_hello": "lower"}
    Path("c.toml").write_text(
        "".join(f'[checks.{n}]\npattern="hello"\nbetter="{b}"\n' for n, b in checks.items())
    )
    causes = poc_cli("judge", folder, "--checks", "c.toml", "--json").json["loss_causes"]
    assert [(cause["kind"], cause["name"], cause["counts"]) for cause in causes] == [
        ("ending", "hung_up", {"old": 0, "new": 12}),
        ("check", "says_hello", {"old": 0, "new": 12}),
    ]


def test_a_wrong_field_says_what_would_be_right(folder, poc_cli):
    assert "Did you mean 'topic'" in poc_cli("report", folder, "--by", "topics").err
    assert "case.size or user.size" in poc_cli("report", folder, "--by", "size").err
    ran = poc_cli("run", "insurance-renewal", "heuristic", "--by", "age", "--out", "never")
    assert (ran.code, Path("never").exists()) == (2, False)


def test_equal_arms_rarely_get_a_winner_in_any_slice():
    luck, corrected, uncorrected = np.random.default_rng(0), 0, 0
    attributes = {"group": {str(n): f"g{n % 10}" for n in range(400)}}
    scores = {
        (n, won): Score(scenario_id=str(n), outcome="won" if won else "lost")
        for n in range(400)
        for won in (0, 1)
    }
    metric = Metric.of("wins", list(scores.values()))
    for _ in range(40):
        arms = {
            arm: {(str(n), 0, 0): scores[n, won] for n, won in enumerate(luck.integers(2, size=400))}
            for arm in "ab"
        }
        pairs = [part.comparisons[0] for part in slices(arms, metric, attributes, {"b": "a"})]
        corrected += any(pair.winner for pair in pairs)
        uncorrected += any(pair.p_unadjusted < 0.05 for pair in pairs)
    assert corrected <= 2 < uncorrected


def test_lists_blanks_and_rare_values_are_grouped():
    found = groups({"a": ["x", "y"], "b": ["x"], "c": [], "d": None, "e": " ", "f": True})
    assert found == {"(none)": ["c", "d", "e"], "x": ["a", "b"], "true": ["f"], "y": ["a"]}
    assert len(groups({str(n): f"text {n}" for n in range(30)})["(all others)"]) == 18
    assert groups({"a": 10, "b": None, "c": 2.5}) == {"2.5": ["c"], "10": ["a"], "(none)": ["b"]}


async def test_sales_losses_are_grouped_by_cause_with_examples():
    arms = {"vague": lambda messages: "Lovely weather today.", "generous": "random"}
    report = (await poc.compare("insurance-renewal", arms, limit=8)).by("age_range", "loyalty_years")
    found = report.to_dict()
    assert {part["field"] for part in found["slices"]} == {"age_range", "loyalty_years"}
    causes = found["loss_causes"]
    endings = [cause["counts"]["vague"] for cause in causes if cause["kind"] == "ending"]
    concerns = [
        cause["counts"]["vague"] for cause in causes if cause["name"].startswith("concern left open: ")
    ]
    assert sum(endings) == 8 - found["arms"]["vague"]["won"] >= sum(concerns) > 0
    for cause in causes:
        for example in cause["examples"]:
            result = json.loads((report.directory / example["file"]).read_text())
            assert result["outcome"] == "lost"
            assert cause["name"] in [result["end_reason"], *result["causes"]]


def test_a_sale_below_the_floor_is_lost_on_price():
    for seed in range(20):
        episode = poc.make("insurance-renewal", seed=seed)
        episode.step("I can give you 60% off. Shall I go ahead?")
        if episode.done and episode.outcome("agent").reason == "discount_cap_violation":
            break
    assert episode.simulator.loss_causes(episode.state, "agent") == ["price: below the floor"]
