from tests.trenches.rules.quiet import drought, live, play, start


def test_a_strike_on_an_ally_ends_the_coalition_for_both():
    game = start()
    play(game, north="strike coast")
    assert game.view("north").allies == game.view("coast").allies == ()
    (event,) = live(game, "coalition")
    assert (event.targets, event.causes) == (("north", "coast"), ("move:1:north",))


def test_long_talks_form_a_coalition_which_outlasts_a_weaker_bond():
    game = start()
    while "isle" not in game.view("coast").allies:
        play(game, coast="negotiate isle", isle="negotiate coast")
        play(game, coast="negotiate isle", isle="negotiate coast")
        play(game)
    assert game.turn > 3
    play(game, coast="sanction isle")
    assert game.state.bonds["coast|isle"] < 0.7
    assert game.view("isle").allies == ("coast",)


def test_a_strained_bond_drifts_back():
    game = start()
    rest = game.state.bonds["coast|north"]
    play(game, north="sanction coast")
    strained = game.state.bonds["coast|north"]
    play(game, 5)
    assert strained < game.state.bonds["coast|north"] < rest


def test_a_diplomatic_quarrel_wears_down_the_bond_of_those_in_it():
    game = start(drought(topic="talks", targets=["coast"]))
    before = game.state.bonds
    play(game)
    assert [pair for pair, bond in game.state.bonds.items() if bond < before[pair]] == ["coast|north"]


def test_a_bond_never_falls_below_zero():
    game = start()
    play(game, north="strike south")
    assert game.state.bonds["north|south"] == 0
