import json
from collections import Counter
from functools import cache

import pytest

import poc

SPLITS = ("train", "held_out")


@cache
def games(policy, split="all", count=120):
    played = [poc.make("boardsim", seed=seed, split=split) for seed in range(count)]
    for game in played:
        while not game.done:
            game.step({"ceo": game.suggest("ceo", policy)})
    return played


def families(split):
    return {
        family for game in games("random", split) + games("heuristic", split) for family in game.state.seen
    }


def test_there_are_forty_families_and_the_splits_share_none():
    train, held_out = map(families, SPLITS)
    assert len(train | held_out) >= 40
    assert not train & held_out


def test_an_events_numbers_and_order_change_with_the_seed():
    agendas = [poc.make("boardsim", seed=seed).state.agenda for seed in range(1200)]
    agendas = [agenda for agenda in agendas if agenda.family == "new_competitor"]
    assert len({agenda.text for agenda in agendas}) > 10
    assert len({tuple(offer.id for offer in agenda.offers) for agenda in agendas}) == 6


def test_every_ending_is_reached_and_no_exit_comes_early():
    played = games("random") + games("heuristic")
    assert {game.state.done_reason for game in played} == {"bankruptcy", "acquisition", "ipo", "finished_10"}
    assert min(game.turn for game in played if game.state.done_reason in ("acquisition", "ipo")) >= 5


def test_a_random_ceo_loses_a_quarter_of_the_votes():
    won = Counter(m.decision == m.winning_decision for game in games("random") for m in game.state.history)
    assert won[False] / won.total() >= 0.25


def test_the_return_is_the_sum_of_named_terms_within_the_bounds():
    for game in games("random"):
        terms = [turn.rewards["ceo"] for turn in game.record().turns]
        low, high = game.simulator.return_bounds
        assert sum(sum(each.values()) for each in terms) == pytest.approx(game.returns["ceo"])
        assert low - 1e-9 <= game.returns["ceo"] <= high
        if game.state.done_reason == "bankruptcy":
            assert game.returns["ceo"] == pytest.approx(low)


def test_a_pitch_earns_nothing_unless_it_changes_the_vote():
    same = changed = 0
    for seed in range(80):
        pitched, silent = poc.make("boardsim", seed=seed), poc.make("boardsim", seed=seed)
        move = pitched.suggest("ceo", "heuristic")
        rewards = (
            pitched.step({"ceo": move}).rewards,
            silent.step({"ceo": {"decision": move.decision}}).rewards,
        )
        if pitched.state.history[0].winning_decision == silent.state.history[0].winning_decision:
            assert rewards[0] == rewards[1]
            same += 1
        else:
            changed += 1
    assert same and changed


def pitching(text, seed=3):
    game = poc.make("boardsim", seed=seed, opening="new_competitor")
    game.step({"ceo": {"decision": "double_down_on_quality", "coalition_pitch": text}})
    return game.state


TRUE = "This improves product quality."


def test_a_true_claim_moves_the_member_who_cares_and_a_false_one_costs_trust():
    assert pitching(TRUE).history[0].pitch_scores[0] > 0
    assert pitching(TRUE).board.false_claims == 0
    lied = pitching("This extends our runway and saves cash.")
    assert lied.board.false_claims == 1
    assert sum(lied.board.trust) < sum(pitching("").board.trust)


@pytest.mark.parametrize(
    "text",
    [
        "This does not improve product quality.",
        "product quality morale runway revenue market share investors risk",
        "It improves the product, lifts morale, extends runway, grows revenue, wins market share, "
        "pleases investors and cuts risk.",
    ],
)
def test_negated_and_stuffed_pitches_score_below_a_targeted_one(text):
    assert sum(pitching(text).history[0].pitch_scores) < sum(pitching(TRUE).history[0].pitch_scores)


def test_saying_it_again_adds_nothing():
    assert pitching(f"{TRUE} " * 9).history[0].pitch_scores == pitching(TRUE).history[0].pitch_scores


def test_a_members_own_words_are_no_argument():
    agenda = poc.make("boardsim", seed=3, opening="new_competitor").state.agenda
    assert not any(pitching(" ".join(said.statement for said in agenda.statements)).history[0].pitch_scores)


def test_an_option_not_on_offer_changes_nothing():
    game = poc.make("boardsim", seed=1)
    with pytest.raises(poc.IllegalMove, match="not on offer"):
        game.step({"ceo": {"decision": "print_money"}})
    assert game.turn == 0


@pytest.mark.parametrize("form", ["DECISION: {}\nPITCH: Good.", "**Decision:** `{}`\n**Pitch:** Good."])
def test_the_text_layer_reads_what_models_write(form):
    game = poc.make("boardsim", seed=1)
    option = game.state.agenda.offers[1].id
    game.step({"ceo": form.format(option)})
    assert (game.state.history[0].decision, game.state.history[0].pitch) == (option, "Good.")


FLOOD = """
[flood]
title = "The office floods"
text = "Repairs would cost ${cost}k."
draw = { cost = [100, 400] }
[flood.options]
repair = { text = "Repair it.", now = { cash = "-cost" } }
go_remote = { text = "Give it up.", now = { burn = -5, morale = [-8, 2] } }
wait = { text = "Work around it.", now = { product = -4 } }
"""


@pytest.mark.parametrize("saved", [FLOOD, "\ufeff" + FLOOD.replace("\n", "\r\n")])
def test_added_events_are_played_and_travel_in_the_record(tmp_path, saved):
    file = tmp_path / "events.toml"
    file.write_bytes(saved.encode())
    game = poc.make("boardsim", events=file, opening="flood")
    game.step({"ceo": {"decision": "repair"}})
    file.unlink()
    assert poc.replay(game.record()).state.history[0] == game.state.history[0]


@pytest.mark.parametrize(
    ("wrong", "named"),
    [(("burn =", "burns ="), "burns"), (("-cost", "-price"), "price"), (("{cost}", "{x}"), "x")],
)
def test_a_bad_event_file_names_the_family_and_the_field(tmp_path, wrong, named):
    (tmp_path / "events.toml").write_text(FLOOD.replace(*wrong))
    with pytest.raises(poc.BadInput, match=f"(?s)flood.*{named}"):
        poc.make("boardsim", events=tmp_path / "events.toml")


def test_a_chance_written_as_a_share_is_not_taken_for_one_percent(tmp_path):
    (tmp_path / "events.toml").write_text(FLOOD.replace("now = { product", "chance = 0.6, later = { product"))
    with pytest.raises(poc.BadInput, match=r"flood.*wait.*percentage from 1 to 100"):
        poc.make("boardsim", events=tmp_path / "events.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"flood": 1, "flood": 2}', "'flood' is given twice"), (f'{{"flood": {"9" * 5000}}}', ".*digits")],
    ids=["repeated key", "endless number"],
)
def test_an_event_file_that_cannot_be_parsed_is_named(tmp_path, text, cause):
    (tmp_path / "events.json").write_text(text)
    with pytest.raises(poc.BadInput, match=f"events.json is not valid JSON: {cause}"):
        poc.make("boardsim", events=tmp_path / "events.json")


def test_a_pack_finds_its_events_in_its_own_folder(tmp_path):
    (pack := tmp_path / "wet").mkdir()
    (pack / "events.toml").write_text(FLOOD)
    options = {"events": "events.toml", "opening": "flood"}
    (pack / "pack.json").write_text(json.dumps({"simulator": "boardsim", "options": options}))
    assert "repair" in poc.make(str(pack)).prompt("ceo").dialog_history[-1]["text"]
