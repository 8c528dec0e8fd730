"""`Episode`: one playthrough of a simulator, with its state, its record and its automatic players."""

from __future__ import annotations

import copy
import inspect
import json
from collections.abc import Awaitable, Callable, Mapping
from functools import lru_cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from poc.agents.arms import ArmLike, players_for, resolve_arm
from poc.agents.players import Decision, Player, PolicyPlayer, Situation, decide_now, forked
from poc.episodes.base import EpisodeBase
from poc.errors import BadInput, EpisodeOver, IllegalMove
from poc.game.episode_state import EpisodeState
from poc.game.moves import read_move
from poc.game.record import Record
from poc.game.simulator import AnySimulator, known_seat
from poc.game.step import PlayedTurn, Step, stored_events
from poc.sync import Wait, blocking, gather_or_cancel, on_loop, run_inline

_to_json = json.JSONEncoder(allow_nan=False).encode
_SCALARS = frozenset({str, int, float, bool, type(None)})
Moves = Mapping[str, Any] | BaseModel | str | None


class Episode(EpisodeBase):
    """One playthrough of a simulator. Start one with `poc.make` or `poc.replay`.

    while not episode.done:
        episode.step({seat: episode.suggest(seat, "heuristic") for seat in episode.to_move})
    """

    def __init__(
        self,
        simulator: AnySimulator,
        scenario: Mapping[str, Any],
        seed: int,
        players: Mapping[str, Player],
        current: EpisodeState | None = None,
    ) -> None:
        """Given `current`, it continues from that state and has no record of what came before."""
        self.simulator = simulator
        self.scenario = scenario
        self.seed = seed
        self.players = dict(players)
        self.current = current or EpisodeState.opening(simulator, scenario, seed)
        self._start = self.current
        self._played: tuple[PlayedTurn, ...] = ()
        self._suggested: dict[str, tuple[Any, Decision]] = {}
        """Each seat's latest suggestion, after the state that it was checked in. `step` reuses the check."""

    def __repr__(self) -> str:
        status = "over" if self.done else f"to move: {', '.join(self.to_move) or 'its own players'}"
        return f"<Episode {self.simulator.id}, seed {self.seed}, turn {self.turn}, {status}>"

    @property
    def to_move(self) -> tuple[str, ...]:
        """The seats that the caller must move now."""
        return tuple([seat for seat in self.simulator.to_move(self.state) if seat not in self.players])

    def suggest(self, seat: str, arm: ArmLike = "heuristic") -> Any:
        """The move that a policy or an engine would make in this seat now. Nothing is played."""
        simulator, current = self.simulator, self.current
        state, seed, turn, _, _, saved = current
        if seat not in simulator.to_move(state) and known_seat(simulator, seat) not in self._seats_to_move():
            raise IllegalMove(f"It is not {seat}'s turn.")
        policy = simulator.policies.get(arm) if isinstance(arm, str) else None
        if policy and not policy.seats:
            player: Player = PolicyPlayer(policy, arm)
        else:
            player = resolve_arm(arm, simulator, seat).player()
        kept = current.branched().saved.get(seat) if saved else None
        move, note = decision = decide_now(player, Situation(simulator, state, seat, seed, turn, kept))
        if not note and _cannot_change(move):
            self._suggested[seat] = state, decision
        return move

    def step(
        self, moves: Moves = None, *, inputs: Mapping[str, Any] | None = None, turns: int | None = None
    ) -> Step:
        """Play `{seat: move}`, then the other players, until the caller must move again.

        A move is a model, a dict or text; text or a model may stand alone when one seat is to move.
        `inputs` reach the rules with the first turn, and `turns` stops the others' play early.
        If a move is illegal or a player fails, the episode stays as it was.
        """
        return run_inline(self.advance(blocking, moves, inputs, turns))

    async def astep(
        self, moves: Moves = None, *, inputs: Mapping[str, Any] | None = None, turns: int | None = None
    ) -> Step:
        """`step`, with the other players awaited on the caller's event loop."""
        return await self.advance(on_loop, moves, inputs, turns)

    def fork(
        self,
        *,
        seed: int | None = None,
        turn: int | None = None,
        players: Mapping[str, ArmLike | None] | None = None,
    ) -> Episode:
        """An independent copy. `turn` goes back to that turn, and `seed` redraws future luck.

        An engine with `get_state` and `set_state` continues from its state at that turn. Others are deep
        copies, or are rebuilt when going back if given by id or class. `players` seats others, as in `make`.
        """
        fork, rewound = copy.copy(self), turn is not None and turn != self.turn
        if turn is not None and rewound:
            if not self._start.turn <= turn < self.turn:
                raise BadInput(f"There is no turn {turn}: pick one from {self._start.turn} to {self.turn}.")
            fork.current, fork._played = self._start, self._played[: turn - self._start.turn]
            for played in fork._played:
                fork.reseed(played.reseed)
                fork.current, _ = fork.current.after(
                    self.simulator, played.moves, played.inputs, played.notes
                )
        fork.current = fork.current.branched()
        fork.reseed(seed)
        arms = players or {}
        kept = {seat: forked(player, rewound) for seat, player in self.players.items() if seat not in arms}
        fork.players = kept | players_for(self.simulator, arms)
        return fork

    def record(self) -> Record:
        """The episode so far. `poc.replay` plays it again."""
        if self._start.turn:
            raise BadInput(f"This episode was resumed at turn {self._start.turn} and has no earlier turns.")
        return Record(
            simulator=self.simulator.id,
            rules_version=self.simulator.rules_version,
            options=self.simulator.options.model_dump(mode="json"),
            scenario=to_jsonable_python(dict(self.scenario)),
            seed=self.seed,
            opening=stored_events(self.simulator.opening(self._start.state)),
            turns=[played.stored(self.simulator) for played in self._played],
            reseed=self.current.reseed,
            outcomes=self.outcomes,
        )

    def commit(self, current: EpisodeState, *played: PlayedTurn) -> None:
        """Not public. Append turns that were played elsewhere, and move to the state that they reached."""
        self.current = current
        self._played += played

    def reseed(self, seed: int | None) -> None:
        """Not public. Redraw future luck in place. None changes nothing."""
        self.current = self.current.reseeded(self.simulator, seed)

    async def advance(
        self, wait: Wait, moves: Moves, inputs: Mapping[str, Any] | None, turns: int | None
    ) -> Step:
        """Not public. The body of `step` and `astep`."""
        if turns is not None and turns < 1:
            raise BadInput(f"turns must be 1 or more, or None for no limit, not {turns}.")
        simulator, start = self.simulator, self.current
        current, seats = start, self._seats_to_move()
        decisions: dict[str, Any] = self._read(moves, seats)
        played: list[PlayedTurn] = []
        while True:
            if len(decisions) < len(seats) and (waiting := self._ask_players(current, seats, decisions)):
                decisions |= await wait(_together(waiting))
            chosen = {seat: decisions[seat].move for seat in seats}
            sensed = _sense(simulator.sense, current.state, chosen, inputs) if simulator.sense else None
            if sensed is not None and type(sensed) is not dict and inspect.isawaitable(sensed):
                sensed = await wait(sensed)
            notes = {seat: decision.note for seat, decision in decisions.items() if decision.note}
            current, turn = current.after(simulator, chosen, _as_recorded(sensed, inputs), notes)
            played.append(turn)
            seats, decisions, inputs = simulator.to_move(current.state), {}, None
            if not seats or len(played) == turns or not self.players.keys() >= set(seats):
                break
        if self.current is not start:
            raise BadInput("Another step was played while this one waited. Await each step before the next.")
        self.commit(current, *played)
        return Step(not seats, simulator, played)

    def _ask_players(
        self, current: EpisodeState, seats: tuple[str, ...], decisions: dict[str, Any]
    ) -> dict[str, Awaitable[Decision]]:
        """Add immediate decisions to `decisions`, and return those that must be awaited."""
        waiting: dict[str, Awaitable[Decision]] = {}
        for seat in seats:
            if seat not in decisions:
                saved = current.saved.get(seat)
                situation = Situation(self.simulator, current.state, seat, current.seed, current.turn, saved)
                decision = self.players[seat].decide(situation)
                if isinstance(decision, Decision):
                    decisions[seat] = decision
                else:
                    waiting[seat] = decision
        return waiting

    def _read(self, moves: Moves, seats: tuple[str, ...]) -> dict[str, Decision]:
        mine = [seat for seat in seats if seat not in self.players]
        if len(mine) == 1 and isinstance(moves, str | BaseModel):
            moves = {mine[0]: moves}
        moves = {} if moves is None else moves
        if not isinstance(moves, (dict, Mapping)) or moves.keys() != set(mine):
            got = f"moves for {', '.join(map(str, moves)) or 'none'}" if isinstance(moves, Mapping) else "one"
            raise IllegalMove(f"Give {{seat: move}} for exactly: {', '.join(mine) or 'no seat'}. Got {got}.")
        decisions, state = {}, self.current.state
        for seat in mine:
            checked = self._suggested.get(seat)
            if checked and checked[0] is state and checked[1].move is moves[seat]:
                decisions[seat] = checked[1]
            else:
                decisions[seat] = Decision(read_move(self.simulator, state, seat, moves[seat]))
        return decisions

    def _seats_to_move(self) -> tuple[str, ...]:
        seats = self.simulator.to_move(self.state)
        if not seats:
            raise EpisodeOver("The episode is over. Fork it at an earlier turn, or start another.")
        return seats


def _cannot_change(move: BaseModel) -> bool:
    """Whether the move is frozen and holds only scalars, so that once checked it stays legal."""
    return _is_frozen(type(move)) and _SCALARS.issuperset(map(type, move.__dict__.values()))


@lru_cache(maxsize=64)
def _is_frozen(model: type[BaseModel]) -> bool:
    return bool(model.model_config.get("frozen")) and model.model_config.get("extra") != "allow"


async def _together(waiting: dict[str, Awaitable[Decision]]) -> dict[str, Decision]:
    """Await the decisions concurrently. The first failure cancels the rest."""
    if len(waiting) == 1:
        return {seat: await decision for seat, decision in waiting.items()}
    return dict(zip(waiting, await gather_or_cancel(waiting.values()), strict=True))


def _sense(
    sense: Callable[..., Any], state: Any, moves: Mapping[str, Any], given: Mapping[str, Any] | None
) -> Any:
    if _takes_inputs(getattr(sense, "__func__", sense)):
        return sense(state, moves, inputs=_as_recorded(None, given))
    return sense(state, moves)


@lru_cache(maxsize=64)
def _takes_inputs(sense: Callable[..., Any]) -> bool:
    return "inputs" in inspect.signature(sense).parameters


def _as_recorded(sensed: Mapping[str, Any] | None, given: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Merge the inputs and pass them through JSON, so that the rules get the same values in a replay."""
    if not sensed and not given:
        return {}
    try:
        inputs: dict[str, Any] = json.loads(_to_json({**(sensed or {}), **(given or {})}))
    except (TypeError, ValueError) as error:
        raise BadInput(f"Inputs must be JSON values: {error}") from None
    return inputs
