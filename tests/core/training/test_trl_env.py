import inspect

import pytest

import poc
from poc.game.simulator import SIMULATORS, Prompt
from poc.training import TrlEnv
from poc.training.prompt_text import as_text
from tests.core.conformance.faulty import variant

ROW = {"prompt": [{"role": "user", "content": ""}], "seed": 4}


@pytest.fixture
def always_one():
    SIMULATORS.register(variant(roll=lambda self, state: 1))


def started(target, **settings):
    env = TrlEnv.factory(target, **settings)()
    env.reset(**ROW)
    return env


def test_trl_finds_one_tool_a_reset_and_a_reward():
    methods = {name for name, _ in inspect.getmembers(TrlEnv, inspect.isfunction) if name[0] != "_"}
    assert methods == {"reset", "move", "get_reward"}
    assert inspect.get_annotations(TrlEnv.move, eval_str=True) == {"text": str, "return": str}


@pytest.mark.parametrize("game", ["sales", "boardsim", "trenches"])
def test_a_whole_game_is_played_in_text_and_scored_by_its_return(game):
    env, answer = started(game), ""
    seat = env.episode.simulator.seats[0]
    while "game is over" not in answer:
        answer = env.move(env.episode.simulator.say(env.episode.suggest(seat)))
        assert "Not accepted" not in answer
    assert env.get_reward() == poc.replay(env.episode.record()).returns[seat]


def test_the_rollouts_of_a_row_share_a_world_and_nothing_else():
    factory = TrlEnv.factory("sales")
    one, other = factory(), factory()
    opening = one.reset(**ROW, unrelated_column=1)
    assert other.reset(**ROW) == opening != factory().reset(**ROW | {"seed": 5})
    one.move("What matters most to you?")
    assert other.episode.turn == 0
    assert one.reset(**ROW) == opening
    with pytest.raises(poc.BadInput, match="seed"):
        one.reset(prompt=ROW["prompt"])


@pytest.mark.parametrize(("moves", "reward"), [("111", 3), ("1??", 0)], ids=["finished", "forfeited"])
def test_acting_after_the_end_changes_nothing(always_one, moves, reward):
    env = started("guess")
    for text in moves:
        env.move(text)
    record = env.episode.record()
    assert [env.move(text) for text in "1?"] == ["The game is over. Make no more moves."] * 2
    assert (env.get_reward(), env.episode.record()) == (reward, record)


def test_an_illegal_move_gets_its_reason_and_a_number_is_read_as_text(always_one):
    env = started("guess")
    assert env.move("seven") == "Not accepted. Write one digit. This is your last try."
    assert env.move(1) == '# Situation\n{"guesses": [1]}\n\nYour move.'


def test_stopping_early_never_pays_unless_someone_is_named_to_finish(always_one):
    plain, helped = started("guess"), started("guess", finish_with=poc.Policy(lambda view, luck: "1"))
    assert helped.get_reward() == 0
    for env in (plain, helped):
        env.move("1")
    assert (plain.get_reward(), helped.get_reward(), helped.episode.turn) == (0, 3, 1)


def test_another_players_failure_is_not_the_learners_loss(examples):
    env = started("kuhn", others=poc.Policy(lambda view, luck: 1 / 0))
    with pytest.raises(poc.PlayerFailed):
        env.move("BET")
    assert (env.get_reward(), env.episode.turn) == (None, 0)


def test_only_what_is_new_is_shown_again():
    a, b, c = ({"role": "board", "text": text} for text in "abc")
    earlier = Prompt({"cash": 1, "name": "x", "offer": 3}, [a, b], "Rules.")
    later = Prompt({"cash": 2, "name": "x", "_secret": 0}, [b, c], "Rules.")
    assert as_text(later, earlier) == '# Situation\n{"cash": 2, "offer": null}\n\n# Dialog\nboard: c'
