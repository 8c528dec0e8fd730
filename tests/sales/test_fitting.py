import json
import tomllib

import pytest

import poc
from poc import BadInput, Luck
from poc_sales.calibration.scores import auc_of
from poc_sales.customer.profile import Profile
from poc_sales.fitting.haggling import haggling_of
from poc_sales.scenario import Scenario

PLANTED = {
    "bids": {"hagglers": 1.0, "opening": 0.2, "opening_spread": 0.04, "concession": 0.25},
    "limit": {"reach": 3.0, "reach_spread": 0.1},
    "accept": {"near": 0.8, "halving_gap": 0.03},
    "patience": {"turns": 2.5, "spread": 0.5},
    "interest": {"share": 1.0},
    "concerns": {"count": 0, "share": {}, "weight": {}},
}


def as_row(number, lines, outcome):
    messages = [
        {"direction": "outbound" if role == "agent" else "inbound", "text": text} for role, text in lines
    ]
    anchors = {"current_quoted_price_usd": 1000, "max_discount_pct_internal": 100}
    return {
        "opp_id": f"c{number}",
        "tenant": "Shop",
        "anchors": anchors,
        "seed_messages": messages,
        "real_outcome": outcome,
    }


@pytest.fixture(scope="module")
def chats():
    """Conversations with a customer whose numbers are known."""
    template, rows = poc.make("sales", profile=PLANTED), []
    for number in range(300):
        episode = poc.Episode(template.simulator, as_row(number, [], None), 0, template.players)
        luck = Luck(number)
        name = "".join(luck.choice("abcdefgh", place) for place in range(8))
        episode.step(f"Hello {name}, I can do $1,000.")
        while not episode.done:
            mind = episode.state.mind
            share = luck.between(0, 0.6, episode.turn) if luck.chance(0.6, "moves", episode.turn) else 0
            episode.step(f"I can do ${round(mind.price - share * (mind.price - (mind.counter or 900)))}.")
        lines = [(line.role, line.text) for line in episode.state.dialog]
        rows.append(as_row(number, lines, "won" if episode.state.deal else "lost"))
    return rows


@pytest.fixture
def packed(tmp_path):
    def write(name, rows):
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
        return tmp_path / f"{name}.json"

    return write


def test_an_offer_is_taken_if_it_is_the_last_price_of_a_deal():
    lines = [("agent", "I want $1,000."), ("customer", "How about $700?"), ("agent", "I can do $900.")]
    lines += [("customer", "Would you take $800?"), ("agent", "I can do $850."), ("customer", "Deal.")]
    found = haggling_of(Scenario.model_validate(as_row(0, lines, "won")))
    assert [offer[1:] for offer in found.offers] == [(1000, None, False), (900, 700, False), (850, 800, True)]
    assert (found.first_bid, found.final_price, found.concessions) == (700, 850, [(0.5, True)])


def test_a_fit_finds_planted_numbers_and_calibrates_on_other_chats(
    poc_cli, chats, packed, tmp_path, monkeypatch
):
    monkeypatch.setattr("poc_sales.fitting.estimates._RESAMPLES", 40)
    monkeypatch.setattr("poc_sales.fitting.procedure._MOST_REPEATS", 1)
    monkeypatch.setattr("poc_sales.calibration.next_move._CUSTOMERS", 4)
    out = tmp_path / "buyers.toml"
    numbers = poc_cli("fit", packed("a", chats[:240]), "--out", out, "--json").json["numbers"]
    assert numbers["bids.opening"]["value"] == pytest.approx(0.2, abs=0.015)
    assert numbers["bids.concession"]["value"] == pytest.approx(0.25, abs=0.03)
    low, high = numbers["accept.halving_gap"]["ci"]
    assert low < 0.03 < high < 0.2
    assert tomllib.loads(out.read_text())["intervals"]["accept.halving_gap"] == [low, high]
    assert poc_cli("fit", packed("a", chats[:240]), "--out", out).code == 2

    plot, option = tmp_path / "plot.svg", f"profile={out}"
    found = poc_cli("calibrate", packed("b", chats[200:]), "--option", option, "--plot", plot, "--json").json
    assert found["left_out"] == {"that the profile was fitted on": 40}
    moves = found["next_move"]
    assert moves["auc"] > 0.75
    assert moves["brier"] < moves["brier_baseline"]
    assert moves["n"] == sum(point["n"] for point in moves["reliability"])
    assert plot.read_text().count("<circle") == len(moves["reliability"])

    refused = poc_cli("calibrate", packed("c", chats[:20]), "--option", option)
    assert refused.code == 2
    assert "fitted on these conversations" in " ".join(refused.err.split())
    crossed = poc_cli("calibrate", packed("d", chats[:40]), "--option", option, "--repeats", 1, "--json").json
    assert (crossed["folds"], crossed["customer"]["n"]) == (5, 40)


def test_a_fit_needs_wins_and_losses(poc_cli, chats, packed, tmp_path):
    won = [row for row in chats if row["real_outcome"] == "won"][:40]
    ran = poc_cli("fit", packed("a", won), "--out", tmp_path / "p.toml")
    assert (ran.code, "40 won and 0 lost" in " ".join(ran.err.split())) == (2, True)


def test_a_profiles_numbers_are_copied_into_the_record(tmp_path):
    path = tmp_path / "p.toml"
    path.write_text("[bids]\nopening = 0.05\n[fitted_on]\nhashes = 'abc'")
    episode = poc.make("sales", profile=str(path))
    episode.step("Hello.")
    stored = json.loads(episode.record().model_dump_json())
    path.unlink()
    numbers = stored["options"]["profile"]
    assert numbers["bids"]["opening"] == 0.05
    assert numbers["accept"] == Profile.bundled("craigslist").accept.model_dump()
    assert "fitted_on" not in numbers
    assert poc.replay(stored).state.mind == episode.state.mind


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[bids]\nopening = 30", r"p.toml: bids.opening: .*less than or equal to 1"),
        ("[bids]\nopenning = 0.3", r"p.toml: bids: Unknown key 'openning'.*opening"),
        ("bids = 3", r"p.toml: bids"),
        ("[concerns]\ncount = 1\nshare.trsut = 0.2\nweight = {}", r"concerns.share: .*'trsut'.*trust"),
    ],
)
def test_a_bad_profile_gets_the_place_and_the_cause(tmp_path, content, message):
    (tmp_path / "p.toml").write_text(content)
    with pytest.raises(BadInput, match=message):
        poc.make("sales", profile=tmp_path / "p.toml")


@pytest.mark.parametrize("name", ["craigslist", "persuasion-for-good"])
def test_the_bundled_profiles_were_fitted_and_play(name):
    profile = Profile.bundled(name)
    assert profile.intervals["interest.share"][0] <= profile.interest.share
    assert len(profile.fitted_on.hashes.split()) > 500
    episode = poc.make("sales", profile=name, players={"agent": "heuristic"})
    episode.step()
    assert episode.done


def test_the_auc_counts_ties_as_half_and_has_delongs_interval():
    assert auc_of([0.9, 0.5, 0.5, 0.2] * 5, [0.5, 0.2, 0.1] * 5) == (0.792, (0.654, 0.93))
