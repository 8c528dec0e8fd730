import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

import poc
from poc.game.simulator import SIMULATORS
from poc.training import AecEnv, GymEnv, ParallelEnv
from tests.core.conformance.faulty import Move, variant

GAMES = ("sales", "boardsim", "trenches", "kuhn")
TEXT = {"text_observations": True, "text_actions": True}
FORMS = pytest.mark.parametrize("form", [{}, TEXT], ids=["default", "text"])

# The checkers also give advice, on agents' names for one.
pytestmark = [pytest.mark.usefixtures("examples"), pytest.mark.filterwarnings("ignore::UserWarning")]


@FORMS
@pytest.mark.parametrize("game", GAMES)
def test_gymnasiums_checker_passes(game, form):
    check_env(GymEnv(game, render_mode="ansi", **form))


@FORMS
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_checkers_pass(game, form):
    api_test(AecEnv(game, **form), num_cycles=30)
    seed_test(partial(AecEnv, game, **form), num_cycles=5)
    parallel_api_test(ParallelEnv(game, **form), num_cycles=30)
    parallel_seed_test(partial(ParallelEnv, game, **form), num_cycles=5)


@pytest.mark.parametrize("game", ["boardsim", "trenches"])
def test_masked_play_is_legal_and_its_rewards_sum_to_the_return(game):
    env, total, over = GymEnv(game), 0.0, False
    env.action_space.seed(0)
    observation, info = env.reset(seed=3)
    while not over:
        assert observation.dtype == np.float32
        assert list(env.action_masks()) == list(info["action_mask"])
        observation, reward, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
        assert "illegal" not in info
        total += reward
    assert total == pytest.approx(poc.replay(env.episode.record()).returns[env.seat])
    with pytest.raises(poc.EpisodeOver):
        env.step(0)


def test_a_seed_gives_the_world_that_make_gives():
    env = GymEnv("insurance-renewal")
    observation, info = env.reset(seed=7)
    assert env.episode.state == poc.make("insurance-renewal", seed=7, scenario=info["scenario"]).state
    assert len({env.reset()[1]["scenario"] for _ in range(10)}) > 1
    assert env.reset(seed=7, options={"scenario": info["scenario"]})[0] == observation


def test_text_in_any_script_is_in_the_spaces():
    env = GymEnv("sales")
    env.reset(seed=0)
    observation, *_ = env.step("Ça vous va ? 価格は同じです 🙂")
    assert "価格" in observation
    assert observation in env.observation_space


def test_an_illegal_move_is_asked_for_again_and_a_second_forfeits():
    env = GymEnv("kuhn", text_actions=True)
    env.reset(seed=0)
    observation, reward, over, _, info = env.step("raise")
    assert (reward, over, env.episode.turn) == (0, False, 0)
    assert info["illegal"] in observation
    _, reward, over, _, info = env.step("raise")
    assert (reward, over, info["end_reason"]) == (-2, True, "forfeit")


def test_a_forfeit_takes_back_what_was_earned():
    SIMULATORS.register(variant(roll=lambda self, state: 1))
    env = GymEnv("guess")
    env.reset(seed=0)
    assert [env.step(text)[1] for text in ("?", "1", "?", "1", "?", "?")] == [0, 1, 0, 1, 0, -2]


def test_a_forfeit_cuts_the_other_seats_short():
    env = ParallelEnv("kuhn")
    env.reset(seed=0)
    env.step({"first": 9})
    _, rewards, terminated, truncated, _ = env.step({"first": -1})
    assert rewards == {"first": -2, "second": 0}
    assert (terminated, truncated) == ({"first": True, "second": False}, {"first": False, "second": True})


def shrinking(**more):
    return variant(
        legal_moves=lambda self, view: [Move(number=n) for n in (3, 2, 1)[len(view.guesses) :]], **more
    )


def test_an_action_keeps_its_meaning_where_all_moves_are_declared():
    SIMULATORS.register(shrinking(all_moves=lambda self, seat: [Move(number=n) for n in (1, 2, 3)]))
    env = GymEnv("guess")
    env.reset(seed=0)
    assert list(env.step(np.int64(0))[4]["action_mask"]) == [1, 1, 0]
    assert "not on offer" in env.step(2)[4]["illegal"]
    env.step(0)
    assert env.episode.state.guesses == [1, 1]


def test_otherwise_an_action_is_a_place_in_the_list():
    SIMULATORS.register(shrinking())
    env = GymEnv("guess")
    env.reset(seed=0)
    env.step(0)
    env.step(0)
    assert (env.action_space.n, env.episode.state.guesses) == (3, [3, 2])
    with pytest.raises(poc.BadInput, match="max_actions"):
        GymEnv("guess", max_actions=2).reset(seed=0)


def test_the_second_seat_starts_at_its_own_move():
    env = GymEnv("kuhn", seat="second", others="random")
    assert env.reset(seed=0)[1]["to_move"]
    assert env.episode.turn == 1


def test_seats_that_move_at_once_see_nothing_in_between():
    env = AecEnv("trenches")
    env.reset(seed=0)
    last = env.agents[-1]
    before = env.observe(last)
    while env.agent_selection != last:
        env.step(int(env.observe(env.agent_selection)["action_mask"].nonzero()[0][-1]))
    assert env.episode.turn == 0
    np.testing.assert_equal(env.observe(last), before)


def test_the_learner_can_take_a_house_seat_too():
    env = AecEnv("sales", seats=["agent", "customer"])
    env.reset(seed=0)
    env.step("Shall I set it up?")
    assert env.agent_selection == "customer"
    env.step("Yes. [accept]")
    assert env.infos["agent"]["won"]


def test_it_can_be_registered_and_vectorised():
    spec = gymnasium.envs.registration.EnvSpec(
        "Board-v0", "poc.training:GymEnv", kwargs={"target": "boardsim"}
    )
    envs = gymnasium.make_vec(spec, 2, vectorization_mode="sync")
    observations, _ = envs.reset(seed=0)
    assert not np.array_equal(*observations)
    assert sum(envs.step(np.array([0, 1]))[2].sum() for _ in range(12)) >= 2


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: GymEnv("chess"), "Unknown pack"),
        (lambda: GymEnv("kuhn", seat="third"), "Unknown seat"),
        (lambda: GymEnv("kuhn", others="clever"), "Unknown engine"),
        (lambda: GymEnv("kuhn", colour="red"), "Unknown kuhn option"),
        (lambda: GymEnv("kuhn", max_actions=0), "max_actions"),
        (lambda: AecEnv("kuhn", others="random"), "no others"),
        (lambda: GymEnv("kuhn").reset(options={"scenario": "x"}), "Unknown scenario"),
    ],
)
def test_bad_input_is_named(build, words):
    with pytest.raises(poc.BadInput, match=words):
        build()


def test_without_the_extra_the_rest_works_and_the_error_says_what_to_install():
    code = "import sys; sys.modules['gymnasium'] = None; from poc.training import TrlEnv, GymEnv"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "GymEnv needs gymnasium. Run: pip install gymnasium pettingzoo" in ran.stderr


def test_text_in_a_vector_of_processes_says_what_to_pass():
    with pytest.raises(ValueError, match="shared_memory=False"):
        gymnasium.vector.AsyncVectorEnv([partial(GymEnv, "sales")])


def test_an_action_may_be_an_array_of_one_number():
    env, steps = GymEnv("boardsim"), []
    for action in (1, np.array([1])):
        env.reset(seed=0)
        env.step(action)
        steps.append(env.episode.record().turns)
    assert steps[0] and steps[0] == steps[1]
    assert env.step(np.array([0, 1]))[-1]["illegal"]
