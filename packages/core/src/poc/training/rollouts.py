"""Groups of rollouts forked from one state, scored against each other as GRPO does."""

from __future__ import annotations

import asyncio
import statistics
from collections.abc import Awaitable

import attrs

from poc import providers
from poc.agents.arms import ArmLike, resolve_arm
from poc.agents.players import Decision, Player, Situation
from poc.episodes.episode import Episode
from poc.episodes.playout import NeverEnded, play_out
from poc.errors import BadInput, EpisodeOver, PlayerFailed, PocError
from poc.game.luck import Luck
from poc.game.simulator import ROUNDING, known_seat
from poc.runner.plan import require_counts


@attrs.frozen
class Rollout:
    """One fork of an episode, played to its end."""

    episode: Episode
    seat: str
    start: int
    """The turn it was forked at."""
    reward: float | None
    """What the seat earned after the fork. None if a player failed."""
    advantage: float | None = None
    """The reward minus the group's mean, divided by its standard deviation. 0 if all are equal."""
    error: PocError | None = None
    """Why it stopped early. If the seat itself forfeited, it is still scored, at the lowest return."""


async def rollout_group(
    episode: Episode,
    arm: ArmLike,
    size: int = 8,
    *,
    seat: str | None = None,
    others: ArmLike = "heuristic",
    seed: int = 0,
    concurrency: int = 8,
) -> list[Rollout]:
    """Play `size` forks to their end with `arm` in `seat` (default: the next to move).

    `episode` is unchanged. All forks get the same random draws and the same opponents, so their rewards
    differ only by the arm's choices. `seed` varies a policy's own draws. `others` fills the seats that have
    no player yet.
    """
    require_counts(size=size, concurrency=concurrency)
    simulator = episode.simulator
    if episode.done:
        raise EpisodeOver("The episode is over. Fork it at an earlier turn: episode.fork(turn=...).")
    seat = known_seat(simulator, seat or (episode.to_move or simulator.seats)[0])
    learner = resolve_arm(arm, simulator, seat)
    empty = [other for other in simulator.seats if other != seat and other not in episode.players]
    fillers = {other: resolve_arm(others, simulator, other) for other in empty}
    room = asyncio.Semaphore(concurrency)

    async def one(number: int) -> Rollout:
        fork = episode.fork(players={**fillers, seat: None})
        fork.players[seat] = _Reseeded(learner.player(), Luck(episode.current.seed).seed(seed, number))
        async with room:
            # Without a scope of its own, a reply cache would give every fork the same answers.
            with providers.cache_scope(f"rollout/{episode.current.seed}/{episode.turn}/{seed}/{number}"):
                return await _played_out(fork, seat)

    return _with_advantages(await asyncio.gather(*map(one, range(size))))


@attrs.frozen
class _Reseeded:
    """Gives a player a seed of its own. With the episode's seed, a policy would play every fork alike."""

    player: Player
    seed: int

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision]:
        return self.player.decide(situation._replace(seed=self.seed))


async def _played_out(fork: Episode, seat: str) -> Rollout:
    start, before = fork.turn, fork.returns[seat]
    played = await play_out(fork)
    if played.error is None:
        return Rollout(fork, seat, start, fork.returns[seat] - before)
    if isinstance(played.error, NeverEnded):
        raise BadInput(f"In {fork.simulator.id}, {played.error}.")
    if not isinstance(played.error, PlayerFailed | providers.ProviderError):
        raise played.error
    reward = fork.simulator.return_bounds[0] - before if played.forfeited_by(seat) else None
    return Rollout(fork, seat, start, reward, error=played.error)


def _with_advantages(group: list[Rollout]) -> list[Rollout]:
    rewards = [rollout.reward for rollout in group if rollout.reward is not None]
    if not rewards:
        return group
    mean, spread = statistics.fmean(rewards), statistics.pstdev(rewards)
    # Equal returns summed in another order differ by rounding, which must not be scaled up.
    scale = 1 / spread if spread > ROUNDING else 0.0
    return [r if r.reward is None else attrs.evolve(r, advantage=(r.reward - mean) * scale) for r in group]
