import attrs
import pytest

from tests.trenches.playing import HOLD, SEATS, advance, played


def seen_by(game, seats):
    return [(game.view(seat), game.prompt(seat)) for seat in seats]


@pytest.mark.parametrize("seed", range(12))
def test_a_secret_that_nobody_reported_changes_no_other_view(seed):
    game = played(seed, 2 + seed % 5)
    owner = SEATS[seed % 6]
    others = [seat for seat in SEATS if seat != owner]
    state, before = game.state, seen_by(game, others)
    altered = attrs.evolve(
        state,
        seed=state.seed + 1,
        levels={name: 1.0 if name.startswith(owner) else level for name, level in state.levels.items()},
        events=(),
        plants=(),
        post=(),
        beliefs={**state.beliefs, owner: ()},
    )
    views = [game.simulator.view(altered, seat) for seat in others]
    assert [(view, game.simulator.render(view)) for view in views] == before


@pytest.mark.parametrize("seed", range(6))
def test_what_a_player_writes_beside_its_move_reaches_nobody_else(seed):
    games = [
        advance(played(seed, 2), 4, iran={"type": "defend", "summary": text})
        for text in ("Secret one", "Two")
    ]
    others = [seat for seat in SEATS if seat != "iran"]
    assert seen_by(games[0], others) == seen_by(games[1], others)


def test_a_deception_plants_a_belief_in_what_never_happened_and_hides_its_author():
    believed = 0
    for seed in range(10):
        game = advance(played(seed, 1), 3, iran={"type": "deceive", "target": "us"})
        stories = {plant.story_id for plant in game.state.plants if plant.author == "iran"}
        for belief in (belief for belief in game.state.beliefs["us"] if belief.event_id in stories):
            believed += 1
            assert belief.event_id not in {event.id for event in game.state.events}
            assert belief.suspect != "iran"
    assert believed >= 3


def test_a_query_buys_information():
    def known(move):
        return advance(played(5, 4), 1, **dict.fromkeys(SEATS, HOLD) | {"us": move}).view("us").dossiers

    assert known({"type": "intel_query", "target": "iran"})
    assert not known(HOLD)


def test_looking_changes_nothing():
    watched, alone = played(7, 3), played(7, 3)
    seen_by(watched, SEATS * 2)
    assert advance(watched, 3).state == advance(alone, 3).state
