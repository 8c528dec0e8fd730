import asyncio
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import poc
from poc.game.episode_state import EpisodeState
from poc.game.replaying import Diverged

pytestmark = pytest.mark.usefixtures("examples")


def played_out(episode, policy="heuristic"):
    while not episode.done:
        episode.step({seat: episode.suggest(seat, policy) for seat in episode.to_move})
    return episode


class Says:
    def __init__(self, *replies):
        self.replies, self.rules = list(replies), []

    async def produce(self, opp_meta, dialog_history, business_rules=""):
        self.rules.append(business_rules)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return reply, {}


def test_a_move_may_be_text_a_dict_or_a_model():
    episode = poc.make("kuhn", seed=1)
    records = []
    for move in ("I BET.", {"action": "bet"}, episode.simulator.move_model(action="bet")):
        twin = episode.fork()
        twin.step({"first": move})
        records.append(twin.record())
    assert records[0] == records[1] == records[2]
    assert records[0].turns[0].moves == {"first": {"action": "bet"}}


def test_a_step_plays_the_other_seats_and_sums_the_rewards():
    episode = poc.make("kuhn", players={"second": Says("pass")})
    step = episode.step("bet")
    assert step.done
    assert step.rewards == episode.returns == {"first": 1.0, "second": -1.0}
    assert episode.outcome("first") == poc.Outcome("fold", won=True)


def test_make_plays_up_to_the_callers_first_move():
    episode = poc.make("kuhn", players={"first": Says("bet")})
    assert (episode.turn, episode.to_move) == (1, ("second",))


@pytest.mark.parametrize(
    "moves", ["raise", {"first": {"action": "fold"}}, {"second": "bet"}, {}, {"first": 3}]
)
def test_an_illegal_move_changes_nothing(moves):
    episode = poc.make("kuhn")
    with pytest.raises(poc.IllegalMove):
        episode.step(moves)
    assert episode.turn == 0


def test_nothing_is_committed_when_a_player_fails():
    episode = poc.make("kuhn", players={"second": Says(OSError("down"), "pass")})
    with pytest.raises(poc.PlayerFailed, match="OSError: down") as failure:
        episode.step("bet")
    assert (failure.value.seat, failure.value.kind, episode.turn) == ("second", "crash", 0)
    assert episode.step("bet").done


def test_an_engine_is_asked_once_more_with_the_reason_then_forfeits():
    engine = Says("hmm", "bet")
    episode = poc.make("kuhn", players={"second": engine})
    episode.step("bet")
    assert "Say exactly one" in engine.rules[1]
    assert episode.record().turns[1].notes["second"]["rejected"][0]["text"] == "hmm"
    with pytest.raises(poc.PlayerFailed) as failure:
        poc.make("kuhn", players={"second": Says("hmm", "")}).step("bet")
    assert failure.value.kind == "forfeit"


def test_a_step_after_the_end_is_refused():
    with pytest.raises(poc.EpisodeOver):
        played_out(poc.make("kuhn")).step("bet")


def test_changing_a_view_or_a_prompt_changes_nothing():
    episode = poc.make("kuhn")
    episode.step("pass")
    episode.view("second").actions.clear()
    episode.prompt("second").dialog_history.clear()
    assert episode.prompt("second").dialog_history == [{"role": "opponent", "text": "PASS"}]


def test_a_fork_is_independent_and_can_go_back():
    episode = played_out(poc.make("sales", seed=3))
    before = episode.record()
    earlier = episode.fork(turn=2)
    assert earlier.record().turns == before.turns[:2]
    assert played_out(earlier.fork()).record() == before
    earlier.step("Tell me more about what you need.")
    assert episode.record() == before
    with pytest.raises(poc.BadInput, match="no turn 99"):
        episode.fork(turn=99)


def test_a_fork_with_a_seed_redraws_only_the_future_and_still_replays():
    episode = poc.make("sales", seed=3)
    episode.step("What matters most to you?")
    futures = [played_out(episode.fork(seed=seed), "random").record() for seed in range(4)]
    assert all(future.turns[:2] == episode.record().turns for future in futures)
    assert len({future.model_dump_json(include={"turns": {2: {"moves"}}}) for future in futures}) > 1
    assert [poc.replay(future).record() for future in futures] == futures


def test_a_record_replays_from_json_without_its_engine(tmp_path):
    episode = poc.make("kuhn", seed=5, players={"second": Says("bet")})
    episode.step("bet")
    (tmp_path / "r.json").write_text(episode.record().model_dump_json())
    assert poc.replay(tmp_path / "r.json").returns == episode.returns
    assert poc.replay(tmp_path / "r.json", turn=1).to_move == ("second",)


@pytest.mark.parametrize(
    ("edit", "error", "message"),
    [
        (lambda r: r["turns"][-1]["rewards"]["first"].update(chips=9), Diverged, "different rewards"),
        (lambda r: r["outcomes"]["first"].update(reason="luck"), Diverged, "different outcome"),
        (lambda r: r.update(rules_version="0"), poc.BadInput, "rules 0, and rules 1"),
        (lambda r: r.update(format_version=2), poc.BadInput, "Upgrade"),
        (lambda r: r["turns"].reverse() or r["turns"].insert(0, r["turns"][0]), poc.BadInput, "Turn"),
        (lambda r: r.pop("seed"), poc.BadInput, "damaged: seed"),
    ],
)
def test_a_record_that_cannot_be_played_again_says_why(edit, error, message):
    record = played_out(poc.make("kuhn")).record().model_dump(mode="json")
    edit(record)
    with pytest.raises(error, match=message):
        poc.replay(record)


def test_sensed_inputs_are_recorded_and_never_sensed_again(monkeypatch):
    rules, sensed = type(poc.make("kuhn").simulator), []

    async def sense(self, state, moves):
        sensed.append(moves)
        return {"weather": "rain"}

    monkeypatch.setattr(rules, "sense", sense)
    episode = poc.make("kuhn")
    episode.step("bet", inputs={"news": [1]})
    assert poc.replay(episode.record()).record().turns[0].inputs == {"weather": "rain", "news": [1]}
    assert len(sensed) == 1
    with pytest.raises(poc.BadInput, match="JSON"):
        episode.step("bet", inputs={"x": float("nan")})


def test_a_snapshot_continues_without_the_earlier_turns():
    episode = poc.make("sales", seed=2)
    episode.step("What matters most to you?")
    snapshot = json.loads(json.dumps(episode.current.snapshot(episode.simulator)))
    current = EpisodeState.restore(episode.simulator, snapshot)
    resumed = poc.Episode(episode.simulator, episode.scenario, episode.seed, episode.players, current)
    assert played_out(resumed).state == played_out(episode).state


async def test_the_sync_step_works_inside_a_running_loop():
    assert poc.make("kuhn", players={"second": Says("pass")}).step("bet").done


LOOKAHEAD = """
import poc

def ask(engine):
    return poc.make("sales").suggest("agent", engine)

class Innermost:
    async def produce(self, *prompt):
        return "Hello", {}

class Middle:
    %s produce(self, *prompt):
        return ask(Innermost).text, {}

class Outer:
    async def produce(self, *prompt):
        return ask(Middle).text, {}

print(ask(Outer).text)
"""


@pytest.mark.parametrize("kind", ["async def", "def"])
def test_engines_may_play_episodes_of_their_own_at_any_depth(kind):
    # In a process of its own, since a deadlock would hold the loop that every other test shares.
    done = subprocess.run([sys.executable, "-c", LOOKAHEAD % kind], capture_output=True, timeout=30)
    assert done.stdout.strip() == b"Hello", done.stderr


async def test_of_two_steps_at_once_only_one_is_played():
    async def slow(meta, history, rules):
        await asyncio.sleep(0)
        return "pass", {}

    episode = poc.make("kuhn", players={"second": slow})
    first, second = await asyncio.gather(episode.astep("bet"), episode.astep("bet"), return_exceptions=True)
    assert first.done
    assert isinstance(second, poc.BadInput)
    assert episode.turn == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: poc.make("khun"), "Did you mean 'kuhn'"),
        (lambda: poc.make("sales", max_turn=3), "Did you mean 'max_turns'"),
        (lambda: poc.make("kuhn", seed=1.5), "whole number"),
        (lambda: poc.make("kuhn", players={"third": "random"}), "Unknown seat"),
        (lambda: poc.make("kuhn").view("dealer"), "Unknown seat"),
        (lambda: poc.make("kuhn").suggest("second"), "not second's turn"),
        (lambda: poc.make("kuhn", players={"second": "planner"}), "plays sales, not kuhn"),
    ],
)
def test_a_wrong_name_says_what_would_be_right(call, message):
    with pytest.raises(poc.BadInput, match=message):
        call()


@settings(derandomize=True, max_examples=50, database=None)
@given(st.integers(), st.text(max_size=5), st.lists(st.integers(), max_size=6))
def test_luck_depends_on_its_key_alone(seed, purpose, items):
    luck = poc.Luck(seed)
    first = luck.uniform(purpose)
    assert sorted(luck.shuffled(items, "other")) == sorted(items)
    assert 0 < first == poc.Luck(seed).at(purpose).uniform() < 1
    assert first != poc.Luck(seed + 1).uniform(purpose)


def test_luck_never_changes_between_releases():
    assert poc.Luck(42, "turn", 3).seed() == 2194894638371181


def test_a_step_of_no_turns_is_refused_rather_than_unlimited():
    episode = poc.make("boardsim", players={"ceo": "random"})
    with pytest.raises(poc.BadInput, match="1 or more"):
        episode.step(turns=0)
    assert episode.turn == 0


def test_a_suggestion_is_checked_again_once_the_game_has_moved_on(monkeypatch):
    episode = poc.make("trenches")
    moves = {seat: episode.suggest(seat) for seat in episode.to_move}

    def refuse(state, seat, move):
        raise poc.IllegalMove("Not now.")

    monkeypatch.setattr(episode.simulator, "check", refuse)
    episode.step(moves)
    with pytest.raises(poc.IllegalMove, match="Not now"):
        episode.step(moves)


def test_only_a_suggestion_that_could_have_been_changed_is_checked_again(monkeypatch):
    episode = poc.make("trenches")
    listed = episode.suggest("us").model_copy(update={"summary": []})
    moves = {seat: episode.suggest(seat) for seat in episode.to_move}
    moves["us"] = episode.suggest("us", poc.Policy(lambda view, luck: listed))
    checked = []
    monkeypatch.setattr(episode.simulator, "check", lambda state, seat, move: checked.append(seat))
    episode.step(moves)
    assert checked == ["us"]
