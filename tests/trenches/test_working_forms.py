"""The rules keep beliefs, events and content in faster forms than they show. Both forms must agree."""

import json
import pickle

import pytest

import poc
from poc import Luck

NEWS = {"signals": [{"headline": "Missile strike hits tanker", "severity": 0.8}]}


def states(seed, **options):
    game = poc.make("trenches", seed=seed, **options)
    while not game.done:
        yield game
        arms = ("heuristic", "random", "heuristic")
        moves = {seat: game.suggest(seat, arms[n % 3]) for n, seat in enumerate(game.to_move, game.turn)}
        game.step(moves, inputs=NEWS if game.turn == 5 else None)


@pytest.mark.parametrize(
    "options", [{}, {"training_stage": "stage_1_dense"}, {"replay_id": "synthetic_crisis"}]
)
def test_the_heuristic_moves_as_it_would_from_its_view_alone(options):
    for game in states(1, **options):
        play = game.simulator.policies["heuristic"].play
        for seat in game.to_move:
            assert game.suggest(seat) == play(game.view(seat), Luck(game.seed, game.turn, "policy", seat))


def test_a_state_from_a_snapshot_plays_on_as_the_original_does():
    for game in states(2):
        twin, rules = game.fork(), game.simulator
        twin.current = game.current.restore(rules, json.loads(json.dumps(game.current.snapshot(rules))))
        moves = {seat: game.suggest(seat) for seat in game.to_move}
        assert moves == {seat: twin.suggest(seat) for seat in game.to_move}
        assert rules.step(twin.state, moves, {}) == rules.step(game.state, moves, {})


def test_events_are_the_same_whenever_they_are_first_read():
    for game in states(3):
        game.record()
    at_once = game.record()
    *_, unread = states(3)
    assert unread.record() == at_once


def test_changing_a_view_changes_nothing():
    for game in states(4):
        for view in map(game.view, game.to_move):
            view.gauges["tension"], view.beliefs = 100.0, ()
            view.habits.clear()
            view.metrics.clear()
    *_, untouched = states(4)
    assert (game.record(), game.state) == (untouched.record(), untouched.state)


def test_a_state_and_its_setup_can_be_sent_to_another_process():
    *_, game = states(5, max_turns=3)
    setup, state = pickle.loads(pickle.dumps((game.simulator.setup, game.state)))
    assert state == game.state
    assert setup.plain_theatre.actor["us"].keys == game.simulator.theatre.actor["us"].keys
