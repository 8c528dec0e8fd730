from tests.trenches.rules.quiet import drought, start, start_replay


def test_a_scenario_shifts_the_starting_levels_within_their_bounds():
    levels = start(shifts={"tension": 15, "north.supply": 50, "south.unrest": -50}).state.levels
    assert [levels[key] for key in ("tension", "north.supply", "south.unrest", "isle.supply")] == [
        55,
        100,
        0,
        60,
    ]


def test_the_seed_draws_each_actors_intent_and_the_worlds_temper():
    games = [start(seed=seed) for seed in range(12)]
    assert {game.view("north").intent for game in games} == {"supply", "exports", "unrest"}
    assert len({game.state.temper for game in games}) == 12


def test_allies_start_closer_than_neutrals_and_neutrals_than_rivals():
    game = start()
    bonds = game.state.bonds
    assert bonds["coast|north"] > bonds["coast|isle"] > bonds["north|south"] == bonds["isle|south"]
    assert game.view("north").allies == ("coast",)


def test_events_of_turn_zero_are_known_before_the_first_move_but_have_done_no_harm():
    view = start(drought(summary="The sluices close")).view("south")
    assert [belief.summary for belief in view.beliefs] == ["The sluices close"]
    assert (view.turn, view.metrics["supply"]) == (0, 60)


def test_a_replay_starts_where_asked_or_at_a_drawn_place_that_leaves_twenty_turns():
    days = [{}] * 24
    assert start_replay(*days, first=22).state.replay_index == 22
    drawn = {start_replay(*days, first=None, seed=seed).state.replay_index for seed in range(20)}
    assert drawn == {0, 1, 2, 3}
