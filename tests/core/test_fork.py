"""A fork owns its players."""

import threading

import pytest

import poc
from poc.training import rollout_group


class Counting:
    def __init__(self):
        self.calls = []

    async def produce(self, opp_meta, dialog_history, business_rules=""):
        self.calls.append(len(dialog_history))
        return "What matters most to you here?", {"call": len(self.calls)}


class Locked(Counting):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


def calls(episode):
    return [turn.notes["agent"]["meta"]["call"] for turn in episode.record().turns if "agent" in turn.moves]


def after_one_call(engine):
    episode = poc.make("sales", players={"agent": engine})
    episode.step(turns=2)
    return episode


@pytest.mark.parametrize(
    "engine", [lambda: Counting, Counting, lambda: Counting().produce], ids=["class", "instance", "method"]
)
def test_a_fork_and_its_original_each_continue_their_own_engine(engine):
    episode = after_one_call(engine())
    fork = episode.fork()
    fork.step(turns=2)
    episode.step(turns=2)
    assert (calls(fork), calls(episode)) == ([1, 2], [1, 2])


def test_what_cannot_be_copied_is_shared_and_named_and_the_rest_is_copied():
    episode = after_one_call(Locked)
    with pytest.warns(UserWarning, match="Forks of Locked share its lock"):
        fork = episode.fork()
    fork.step(turns=2)
    episode.step(turns=2)
    assert (calls(fork), calls(episode)) == ([1, 2], [1, 2])


def test_an_engine_does_not_remember_turns_that_its_fork_went_back_before():
    fork = after_one_call(Counting).fork(turn=0)
    fork.step(turns=2)
    assert calls(fork) == [1]


def test_a_fork_can_seat_other_players_and_leaves_the_original_alone():
    episode = after_one_call(Counting)
    assert episode.fork(players={"agent": None}).to_move == ("agent",)
    assert episode.to_move == ()
    with pytest.raises(poc.BadInput, match="Unknown seat 'seller'"):
        episode.fork(players={"seller": "heuristic"})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("engine", ["baseline", "planner", "strategist"])
def test_a_bundled_engine_plays_the_same_in_a_fork(engine):
    episode = after_one_call(engine)
    fork = episode.fork()
    fork.step()
    episode.step()
    assert [turn.said for turn in fork.record().turns] == [turn.said for turn in episode.record().turns]


async def test_each_rollout_continues_its_own_copy_of_an_opponent():
    episode = poc.make("sales", players={"agent": Counting(), "customer": None})
    group = await rollout_group(episode, "rules", 3)
    assert [calls(rollout.episode)[:2] for rollout in group] == [[1, 2]] * 3
