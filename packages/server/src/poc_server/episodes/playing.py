"""Starts and steps episodes in memory. These calls block while players think, so they run in threads."""

from __future__ import annotations

import asyncio
import json
import secrets
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple, TypeVar

import attrs
from cachetools import TTLCache, cached

from poc.agents.players import Player, PolicyPlayer
from poc.agents.timeouts import in_thread
from poc.episodes.episode import Episode
from poc.errors import BadInput, EpisodeOver, IllegalMove, PocError, Unknown, describe
from poc.files.json_values import strict_json
from poc.game.episode_state import EpisodeState
from poc.game.moves import read_move
from poc.game.record import Turn
from poc.game.simulator import AnySimulator, known_seat
from poc.game.step import stored_events
from poc.scenarios.files import check_scenarios, scenario_id
from poc.scenarios.resolve import Target
from poc_server.allowlist import Allowlist
from poc_server.episodes.served import ANY_SEAT, COMPARED, HOUSE, EpisodeSetup, Play, ServedEpisode, Start
from poc_server.errors import Conflict
from poc_server.settings import Settings

T = TypeVar("T")

SNAPSHOT_EVERY = 50
_THREADS = 256
_SEED_BITS = 48
"""Too many to guess, and few enough for a JavaScript number."""
_TARGET_CACHE_S = 10
_sorted_json = json.JSONEncoder(sort_keys=True, default=str).encode


class Progress(NamedTuple):
    """An episode after some play, with the new turns and the states to store as snapshots."""

    episode: ServedEpisode
    turns: Sequence[Turn] = ()
    snapshots: Sequence[EpisodeState] = ()


class EpisodeRunner:
    """Builds the players and plays turns. It stores nothing."""

    def __init__(self, settings: Settings, allowlist: Allowlist) -> None:
        self._settings = settings
        self._allowlist = allowlist
        self._threads = asyncio.Semaphore(_THREADS)
        self._targets: TTLCache[str, Target] = TTLCache(64, _TARGET_CACHE_S)
        self._targets_lock = threading.Lock()
        self._target = cached(self._targets, str, self._targets_lock)(self._load_target)

    async def run_in_thread(self, work: Callable[[threading.Event], T]) -> T:
        """Run `work` in a thread. The event that it gets is set once the caller has stopped waiting."""
        abandoned = threading.Event()
        try:
            async with self._threads:
                return await in_thread(work, abandoned)
        finally:
            abandoned.set()

    def target(self, start: Start) -> Target:
        """The simulator and its scenarios. It reads files, unless they were read a moment ago."""
        return self._target(_target_key(start))

    def loaded(self, start: Start) -> AnySimulator | None:
        """The simulator that `begin` would use, if it and its scenarios are in memory."""
        with self._targets_lock:
            target = self._targets.get(_target_key(start))
        return target.simulator if target else None

    def begin(self, start: Start, abandoned: threading.Event | None = None) -> Progress:
        """A new episode, played up to the caller's first move if the caller has a seat."""
        target = self.target(start)
        simulator, given = target.simulator, start.scenario
        seed = random_seed() if start.seed is None else start.seed
        scenario = strict_json(given if isinstance(given, Mapping) else target.scenario(given))
        with crash_as_bad_input("scenario") if isinstance(given, Mapping) else nullcontext():
            check_scenarios(simulator, [scenario], "The scenario")
            current = EpisodeState.opening(simulator, scenario, seed)
        about = {COMPARED: {"seat": known_seat(simulator, start.seat)}} if start.seat else {}
        setup = EpisodeSetup(
            rules_version=simulator.rules_version,
            options=simulator.options.model_dump(mode="json"),
            scenario=scenario,
            pack=start.pack,
            opening=stored_events(simulator.opening(current.state)),
            extra=strict_json({**start.extra, **about}),
        )
        episode = new_episode(simulator, current, setup, seed, origin=start.origin, label=start.label)
        episode = self.reseated(episode, start.players)
        if isinstance(given, str):
            episode = attrs.evolve(episode, scenario_id=given)
        if not episode.done and not episode.to_move and None in episode.players.values():
            return self.play(Play(), episode, abandoned)
        return Progress(episode)

    def reseated(self, episode: ServedEpisode, players: Mapping[str, str | None]) -> ServedEpisode:
        """The episode with these players in their seats. Raises at once if one cannot be built."""
        pending = {seat: move for seat, move in episode.pending.items() if players.get(seat) is None}
        after = attrs.evolve(episode, players={**episode.players, **players}, pending=pending, seated={})
        for seat, arm in players.items():
            self._player(after, known_seat(episode.simulator, seat), arm)
        return after

    def play(self, play: Play, episode: ServedEpisode, abandoned: threading.Event | None = None) -> Progress:
        simulator, settings = episode.simulator, self._settings
        _require_playable(episode, settings.max_turns)
        arms = {**episode.players, **{known_seat(simulator, seat): arm for seat, arm in play.players.items()}}
        players = {seat: player for seat, arm in arms.items() if (player := self._player(episode, seat, arm))}
        moves, inputs = _with_pending(episode, play, players), play.inputs
        room = min(settings.max_step_turns, settings.max_turns - episode.turn)
        game = Episode(simulator, episode.setup.scenario, episode.seed, players, episode.current)
        turns: list[Turn] = []
        # After a rules upgrade the earlier turns cannot be replayed, so this state needs a snapshot.
        snapshots = [] if episode.played_under == simulator.rules_version else [episode.current]
        for _ in range(min(room, play.turns or room)):
            with crash_as_bad_input("inputs") if inputs else nullcontext():
                turns += game.step(moves, inputs=inputs, turns=1).turns()
            if game.turn % SNAPSHOT_EVERY == 0:
                snapshots.append(game.current)
            if game.to_move or game.done or (abandoned and abandoned.is_set()):
                break
            moves = inputs = None
        after = next_version(episode, current=game.current, pending={}, played_under=simulator.rules_version)
        return Progress(after, turns, snapshots)

    def submit(
        self, seat: str, move: object, episode: ServedEpisode, abandoned: threading.Event | None = None
    ) -> Progress:
        """Play one seat's move, or hold it as pending until the others in a simultaneous turn have moved."""
        _require_playable(episode, self._settings.max_turns)
        if move is None and not episode.to_move:
            return self.play(Play(), episode, abandoned)
        if seat not in (*episode.to_move, *episode.pending):
            raise Conflict(f"The seat {seat[:80]!r} is not to move. Read the episode, and wait for its turn.")
        if move is None:
            raise IllegalMove(f"The seat {seat!r} is to move, but the request has no `move`.")
        checked = read_move(episode.simulator, episode.state, seat, move)
        if set(episode.to_move) <= {seat}:
            return self.play(Play({seat: checked}), episode, abandoned)
        pending = {**episode.pending, seat: checked.model_dump(mode="json")}
        return Progress(next_version(episode, pending=pending))

    def suggest(self, episode: ServedEpisode, seat: str, policy: str) -> Any:
        """The move that a policy would make. Engines are refused, so that a read never spends tokens."""
        if policy not in episode.simulator.policies:
            raise Unknown.among("policy", policy, episode.simulator.policies)
        return episode.detached().suggest(seat, policy)

    def _player(self, episode: ServedEpisode, seat: str, arm: str | Player | None) -> Player | None:
        if not isinstance(arm, str):
            return arm
        if (seat, arm) not in episode.seated:
            simulator, timeout = episode.simulator, self._settings.move_timeout
            player: Player
            if arm != HOUSE:
                player = self._allowlist.arm(arm, simulator, seat).player(timeout)
            elif policy := simulator.house_players().get(seat):
                player = PolicyPlayer(policy, timeout=timeout)
            else:
                raise BadInput(f"{simulator.id} has no player of its own for the seat {seat!r}.")
            if arm != episode.players.get(seat):
                return player
            episode.seated[seat, arm] = player
        return episode.seated[seat, arm]

    def _load_target(self, key: str) -> Target:
        target = self._allowlist.target(*json.loads(key))
        return attrs.evolve(target, given=target.simulator.scenarios()) if target.given is None else target


def new_episode(
    simulator: AnySimulator, current: EpisodeState, setup: EpisodeSetup, seed: int, *, origin: str, label: str
) -> ServedEpisode:
    """An episode with a new id, in which only the simulator's house players are seated."""
    now, house = time.time(), simulator.house_players()
    return ServedEpisode(
        id=uuid.uuid4().hex,
        simulator=simulator,
        current=current,
        setup=setup,
        seed=seed,
        scenario_id=scenario_id(setup.scenario, 0),
        players={seat: HOUSE if seat in house else None for seat in simulator.seats},
        origin=origin,
        label=label,
        created_at=now,
        updated_at=now,
        played_under=simulator.rules_version,
    )


def random_seed() -> int:
    return secrets.randbits(_SEED_BITS)


def next_version(episode: ServedEpisode, *, halted: str | None = None, **fields: Any) -> ServedEpisode:
    return attrs.evolve(episode, version=episode.version + 1, updated_at=time.time(), halted=halted, **fields)


@contextmanager
def crash_as_bad_input(part: str) -> Iterator[None]:
    """Turn a crash in the rules into `BadInput`. Use it where a request supplied `part`."""
    try:
        yield
    except PocError:
        raise
    except Exception as error:
        raise BadInput(f"The rules could not use the {part}: {describe(error)[:300]}") from error


def _target_key(start: Start) -> str:
    return _sorted_json([start.simulator, start.pack, dict(start.options), dict(start.trusted_options)])


def _require_playable(episode: ServedEpisode, max_turns: int) -> None:
    if episode.done:
        raise EpisodeOver("The episode is over. Start another.")
    if episode.turn >= max_turns:
        raise Conflict(f"The episode has reached this server's limit of {max_turns:,} turns.")


def _with_pending(episode: ServedEpisode, play: Play, players: Mapping[str, Player]) -> Any:
    """The step's moves by seat, with those that were submitted earlier in this turn."""
    waiting = {seat: move for seat, move in episode.pending.items() if seat not in players}
    given = dict(play.moves or {}) if isinstance(play.moves, Mapping | None) else {ANY_SEAT: play.moves}
    if ANY_SEAT in given:
        due = episode.simulator.to_move(episode.state)
        free = [seat for seat in due if seat not in players and seat not in waiting]
        if len(free) != 1:
            raise IllegalMove(f"Say whose move this is. Waiting for: {', '.join(free) or 'nobody'}.")
        given[free[0]] = given.pop(ANY_SEAT)
    return waiting | given
