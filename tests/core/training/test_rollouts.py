import itertools
import statistics

import pytest

import poc
from poc.providers import ModelSession
from poc.training import chat_examples, preference_pairs, rollout_group


def under_way():
    episode = poc.make("sales", seed=2)
    episode.step("What matters most to you?")
    return episode


async def test_forks_share_a_past_and_differ_after_it():
    episode = under_way()
    before = episode.record()
    group = await rollout_group(episode, "random", 16)
    records = [rollout.episode.record() for rollout in group]
    assert episode.record() == before
    assert all(record.turns[:2] == before.turns for record in records)
    assert len({record.model_dump_json() for record in records}) > 8
    assert [rollout.reward for rollout in group] == [poc.replay(r).returns["agent"] for r in records]


async def test_advantages_are_standard_scores_and_a_seed_repeats_them():
    episode = poc.make("boardsim", seed=1)
    first, again, other = [await rollout_group(episode, "random", seed=seed) for seed in (0, 0, 1)]
    advantages = [rollout.advantage for rollout in first]
    assert (statistics.fmean(advantages), statistics.pstdev(advantages)) == pytest.approx((0, 1))
    assert advantages == [rollout.advantage for rollout in again] != [r.advantage for r in other]


async def test_equal_choices_meet_equal_luck_and_opponents(examples):
    group = await rollout_group(poc.make("kuhn", seed=5), poc.Policy(lambda *_: "BET"), others="random")
    assert len({rollout.episode.record().model_dump_json() for rollout in group}) == 1
    assert {rollout.advantage for rollout in group} == {0}


async def test_a_crash_is_unscored_and_a_forfeit_is_lowest(examples):
    replies = itertools.cycle([None, "?", "BET"])

    class Uneven:
        def __init__(self):
            self.reply = next(replies)

        async def produce(self, *shown):
            return self.reply.upper(), {}

    group = await rollout_group(poc.make("kuhn"), Uneven, 3)
    by_kind = {rollout.error and rollout.error.kind: rollout for rollout in group}
    assert (by_kind["crash"].reward, by_kind["crash"].advantage) == (None, None)
    assert (by_kind["forfeit"].reward, by_kind[None].episode.done) == (-2, True)


async def test_a_reply_cache_does_not_make_the_forks_alike(examples, model_server, tmp_path):
    model_server.respond_with(lambda request: "BET")
    with ModelSession(model_server.model, cache=tmp_path).active():
        for _ in range(2):
            await rollout_group(poc.make("kuhn"), "llm", 4, concurrency=1)
    assert len(model_server.requests) == 4


async def test_a_group_exports_only_what_came_after_the_fork():
    episode = poc.make("boardsim", seed=2)
    for _ in range(3):
        episode.step(episode.suggest("ceo", "heuristic"))
    group = await rollout_group(episode, "random", 8)
    rows = [*chat_examples(group), *preference_pairs(group)]
    assert min(row["meta"]["turn"] for row in rows) == 4
    assert "chosen" in rows[-1]


async def test_bad_input_is_named():
    with pytest.raises(poc.BadInput, match="size"):
        await rollout_group(under_way(), "random", 0)
    with pytest.raises(poc.BadInput, match="Unknown seat"):
        await rollout_group(under_way(), "random", seat="judge")
    with pytest.raises(poc.EpisodeOver):
        await rollout_group((await rollout_group(under_way(), "random", 1))[0].episode, "random")
