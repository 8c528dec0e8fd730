import pytest

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import FOG, GAZETTE, SPY, live, play, pushed, start


def deceived(seed=0, **more):
    game = start(seed=seed, **more)
    play(game, north="deceive south")
    return game


def test_a_false_story_reaches_only_its_victim_through_its_own_source_and_blames_a_third_party():
    game = deceived(stage=FOG, sources=[GAZETTE, SPY])
    (report,) = game.view("south").reports
    assert (report.source, report.suspect) == ("spy", "isle")
    play(game)
    assert game.view("coast").reports == game.view("isle").reports == ()


def test_a_false_story_moves_no_level():
    game = deceived()
    assert game.state.levels == start().state.levels
    assert [event.visibility for event in game.state.events] == ["private"]


@pytest.mark.parametrize(
    ("moves", "least", "most"),
    [
        ({}, 0, 3),
        ({"isle": "oversight_review coast"}, 0, 3),
        ({"south": "intel_query"}, 8, 22),
        ({"isle": "oversight_review north"}, 15, 28),
    ],
)
def test_a_check_by_the_victim_or_a_review_of_the_author_often_exposes_it(moves, least, most):
    exposed = 0
    for seed in range(30):
        game = deceived(seed)
        play(game, **moves)
        exposed += len(live(game, "exposure"))
    assert least <= exposed <= most


def test_a_story_is_not_exposed_in_the_turn_it_is_planted():
    for seed in range(8):
        game = start(seed=seed)
        play(game, north="deceive south", isle="oversight_review north")
        assert not live(game, "exposure")


def test_exposure_costs_the_author_strains_the_bond_and_tells_the_victim():
    game = start()
    play(game, north="deceive isle")
    (plant,), bond = game.state.plants, game.state.bonds["isle|north"]
    while game.state.plants:
        step = play(game, coast="oversight_review north")
    assert pushed(step, plant.event_id, "north.supply") == -5
    assert game.state.bonds["isle|north"] < bond - TUNING.coalitions.exposure
    assert [report.event_id for report in game.view("isle").reports if report.denies] == [plant.story_id]


def test_an_old_story_can_no_longer_be_exposed():
    game = deceived()
    play(game, TUNING.deception.lasts - 1)
    assert game.state.plants
    play(game)
    assert not game.state.plants and not live(game, "exposure")
