import pytest

import poc
from poc import Luck
from poc_boardsim.events.deck import Deck, bundled_deck
from poc_boardsim.events.family import Family
from poc_boardsim.rules.dice import roll
from tests.boardsim.builders import company, family, games


def picks(mine, round=3, seen=(), due=(), **figures):
    """The families chosen over 400 rolls from the bundled deck with the family `mine` added."""
    deck = Deck({"mine": Family(**mine)}, "all")
    return [deck.choose(round, company(**figures), seen, due, roll(Luck(seed))) for seed in range(400)]


def families(split):
    """The families that come up in play."""
    return {id for game in games("random", split) for id in game.state.seen}


def test_there_are_forty_families_and_the_splits_share_none():
    train, held_out = (bundled_deck(split).families.keys() for split in ("train", "held_out"))
    assert not train & held_out
    assert families("train") <= train and families("held_out") <= held_out
    assert len(families("train") | families("held_out")) >= 40


def test_no_family_comes_up_twice_in_a_game():
    assert all(len(set(game.state.seen)) == game.turn for game in games("random"))


def test_an_added_family_is_drawn_with_the_others():
    assert 0 < picks(family()).count("mine") < 40


@pytest.mark.parametrize(
    ("when", "inside", "outside"),
    [
        ({"round": [3, 4]}, {"round": 3}, {"round": 2}),
        ({"round": [3, 4]}, {"round": 4}, {"round": 5}),
        ({"runway": [10, 15]}, {"cash": 15e6}, {"cash": 16e6}),
        ({"revenue": [3000, 4000]}, {"revenue": 3e6}, {"revenue": 2.9e6}),
        ({"morale": [0, 40]}, {"team_morale": 0.39}, {"team_morale": 0.41}),
    ],
)
def test_a_family_comes_up_only_while_its_conditions_hold(when, inside, outside):
    assert "mine" in picks(family(when=when), **inside)
    assert "mine" not in picks(family(when=when), **outside)


def test_an_urgent_family_comes_four_times_in_five_and_ahead_of_a_follow_up():
    chosen = picks(family(arrives="urgently"), due=["price_war"])
    assert set(chosen) == {"mine", "price_war"}
    assert chosen.count("mine") == pytest.approx(320, abs=25)


def test_a_follow_up_comes_only_when_it_is_due_and_only_once():
    mine = family(arrives="as_follow_up")
    assert "mine" not in picks(mine)
    assert set(picks(mine, due=["mine"])) == {"mine"}
    assert "mine" not in picks(mine, due=["mine"], seen=["mine"])


def test_the_last_unseen_family_is_found():
    others = Deck({}, "all").families
    assert set(picks(family(), seen=others)) == {"mine"}


def test_only_a_strong_company_is_offered_an_exit():
    def exits(**figures):
        deck = Deck({}, "all")
        chosen = set(picks(family(), round=9, investor_confidence=0.8, **figures)) - {"mine"}
        return {option.ends for id in chosen for option in deck.families[id].options.values()} - {None}

    assert exits(revenue=7e6) == {"acquisition", "ipo"}
    assert not exits(revenue=2e6)


def test_the_options_are_shuffled_unless_the_opening_is_named():
    def orders(seeds, **options):
        simulator = poc.make("boardsim", **options).simulator
        agendas = [simulator.reset({}, seed).agenda for seed in range(seeds)]
        return {tuple(o.id for o in each.offers) for each in agendas if each.family == "new_competitor"}

    assert len(orders(1200)) == 6
    written = ("cut_prices", "double_down_on_quality", "form_strategic_partnership")
    assert orders(10, opening="new_competitor") == {written}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opening": "new_competitr"}, "new_competitor"),
        ({"opening": "new_competitor", "split": "held_out"}, "train split"),
        ({"opening": "mine", "families": {"mine": family(when={"round": [4, 9]})}}, "first round is 4"),
        ({"families": {"price_war": family()}}, "already bundled"),
        ({"families": {"mine": family({"then": "price_wars"})}}, "mine.*price_war"),
        ({"families": {"mine": family({"then": "price_war"}, split="held_out")}}, "same split"),
    ],
)
def test_a_deck_that_cannot_be_played_is_refused_with_the_reason(options, message):
    with pytest.raises(poc.BadInput, match=message):
        poc.make("boardsim", **options)
