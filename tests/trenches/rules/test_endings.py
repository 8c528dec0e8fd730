from tests.trenches.rules.quiet import SEATS, play, start, start_replay


def test_the_game_ends_at_its_last_turn_and_reports_each_seats_losses():
    game = start(options={"max_turns": 3})
    assert not play(game, 2).done
    assert play(game, north="strike south").done
    north, south = game.outcome("north"), game.outcome("south")
    assert (north.reason, north.measures["catastrophe"], north.measures["allies"]) == ("max_turns", 0, 1)
    assert south.measures["asset_damage"] > north.measures["asset_damage"] == 0


def test_a_replay_ends_with_its_last_event():
    game = start_replay({}, {}, {})
    assert not play(game).done
    assert play(game).done
    assert game.outcome("north").reason == "replay_complete"


def test_a_catastrophe_outranks_another_ending_and_replaces_every_reward():
    game = start_replay({}, {"impact": {"tension_delta": 50}}, shifts={"tension": 10})
    assert play(game).terms == {seat: {"catastrophe": -1} for seat in SEATS}
    assert game.outcome("north").reason == "tension_threshold"


def test_tension_just_below_the_threshold_ends_nothing():
    game = start_replay({}, {"impact": {"tension_delta": 50}}, {}, shifts={"tension": 5})
    assert not play(game).done
    assert game.state.levels["tension"] > 94
