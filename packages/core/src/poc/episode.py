"""One play of a simulator: its state, its record, and players for the seats the caller leaves to others."""

from __future__ import annotations

import asyncio
import inspect
import json
from collections.abc import Awaitable, Generator, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from poc.blocking import wait_for
from poc.errors import BadInput, EpisodeOver, IllegalMove
from poc.played import Played, Step, stored_events
from poc.players.arms import ArmLike, resolve_arm
from poc.players.moves import read_move
from poc.players.seated import Decision, Player, Situation, decide_now
from poc.position import Position
from poc.record import Record
from poc.simulator import AnySimulator
from poc.standing import Standing, known_seat

Moves = Mapping[str, Any] | BaseModel | str | None


class Episode(Standing):
    """Start one with `poc.make` or `poc.replay`.

    while not episode.done:
        episode.step({seat: episode.suggest(seat, "heuristic") for seat in episode.to_move})
    """

    def __init__(
        self,
        simulator: AnySimulator,
        scenario: Mapping[str, Any],
        seed: int,
        players: Mapping[str, Player],
        position: Position | None = None,
    ) -> None:
        """With a `position` it continues from there, and has no record of what came before."""
        self.simulator = simulator
        self.scenario = scenario
        self.seed = seed
        self.players = dict(players)
        self.position = position or Position.opening(simulator, scenario, seed)
        self._start = self.position
        self._played: tuple[Played, ...] = ()

    def __repr__(self) -> str:
        status = "over" if self.done else f"to move: {', '.join(self.to_move) or 'its own players'}"
        return f"<Episode {self.simulator.id}, seed {self.seed}, turn {self.turn}, {status}>"

    @property
    def to_move(self) -> tuple[str, ...]:
        """The seats that the caller must move now."""
        return tuple(seat for seat in self.simulator.to_move(self.state) if seat not in self.players)

    def suggest(self, seat: str, arm: ArmLike = "heuristic") -> Any:
        """The move that a policy or an engine would make in this seat now. Nothing is played."""
        if known_seat(self.simulator, seat) not in self._seats_to_move():
            raise IllegalMove(f"It is not {seat}'s turn.")
        player = resolve_arm(arm, self.simulator, seat).player()
        situation = Situation(self.simulator, self.state, seat, self.position.seed, self.turn)
        return decide_now(player, situation).move

    def step(
        self, moves: Moves = None, *, inputs: Mapping[str, Any] | None = None, turns: int | None = None
    ) -> Step:
        """Play `{seat: move}`, then the other players, until the caller must move again.

        A move is a model, a dict or text; text or a model may stand alone when one seat is to move.
        `inputs` reach the rules with the first turn, and `turns` stops the others' play early.
        If a move is illegal or a player fails, the episode stays as it was.
        """
        play, answer = self._play(moves, inputs, turns), None
        while not isinstance(work := play.send(answer), Step):
            answer = wait_for(work)
        return work

    async def astep(
        self, moves: Moves = None, *, inputs: Mapping[str, Any] | None = None, turns: int | None = None
    ) -> Step:
        """`step`, with the other players awaited on the caller's event loop."""
        play, answer = self._play(moves, inputs, turns), None
        while not isinstance(work := play.send(answer), Step):
            answer = await work
        return work

    def fork(self, *, seed: int | None = None, turn: int | None = None) -> Episode:
        """An independent copy with the same players. `turn` goes back to then; `seed` redraws future luck."""
        twin = object.__new__(Episode)
        twin.__dict__.update(self.__dict__, players=dict(self.players))
        if turn is not None and turn != self.turn:
            if not self._start.turn <= turn < self.turn:
                raise BadInput(f"There is no turn {turn}: pick one from {self._start.turn} to {self.turn}.")
            twin.position, twin._played = self._start, self._played[: turn - self._start.turn]
            for played in twin._played:
                before = twin.position.reseeded(self.simulator, played.reseed)
                twin.position, _ = before.after(self.simulator, played.moves, played.inputs, played.notes)
        twin.position = twin.position.reseeded(self.simulator, seed)
        return twin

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
            reseed=self.position.reseed,
            outcomes=self.outcomes,
        )

    def commit(self, position: Position, *played: Played) -> None:
        """Not public: replay and the server move on to a position that these turns reached."""
        self.position = position
        self._played += played

    def _play(
        self, moves: Moves, inputs: Mapping[str, Any] | None, turns: int | None
    ) -> Generator[Awaitable[Any] | Step, Any, None]:
        """Yields whatever must be waited for, and last the Step. That lets one body serve sync and async."""
        if turns is not None and turns < 1:
            raise BadInput(f"turns must be 1 or more, or None for no limit, not {turns}.")
        simulator, start = self.simulator, self.position
        position, seats = start, self._seats_to_move()
        decisions: dict[str, Any] = self._read(moves, seats)
        played: list[Played] = []
        while True:
            waiting = self._ask_players(position, seats, decisions)
            if waiting:
                decisions |= yield _together(waiting)
            chosen = {seat: decisions[seat].move for seat in seats}
            sensed = simulator.sense(position.state, chosen) if simulator.sense else None
            if sensed is not None and inspect.isawaitable(sensed):
                sensed = yield sensed
            notes = {seat: decision.note for seat, decision in decisions.items() if decision.note}
            position, turn = position.after(simulator, chosen, _as_recorded(sensed, inputs), notes)
            played.append(turn)
            seats, decisions, inputs = simulator.to_move(position.state), {}, None
            if not seats or len(played) == turns or not self.players.keys() >= set(seats):
                break
        if self.position is not start:
            raise BadInput("Another step was played while this one waited. Step an episode one at a time.")
        self.commit(position, *played)
        yield Step(not seats, simulator, played)

    def _ask_players(
        self, position: Position, seats: tuple[str, ...], decisions: dict[str, Any]
    ) -> dict[str, Awaitable[Decision]]:
        """Adds the decisions that are made at once, and returns those that must be waited for."""
        waiting: dict[str, Awaitable[Decision]] = {}
        for seat in seats:
            if seat not in decisions:
                situation = Situation(self.simulator, position.state, seat, position.seed, position.turn)
                decision = self.players[seat].decide(situation)
                if isinstance(decision, Decision):
                    decisions[seat] = decision
                else:
                    waiting[seat] = decision
        return waiting

    def _read(self, moves: Moves, seats: tuple[str, ...]) -> dict[str, Decision]:
        mine = [seat for seat in seats if seat not in self.players]
        if isinstance(moves, str | BaseModel) and len(mine) == 1:
            moves = {mine[0]: moves}
        moves = {} if moves is None else moves
        if not isinstance(moves, Mapping) or moves.keys() != set(mine):
            got = f"moves for {', '.join(map(str, moves)) or 'none'}" if isinstance(moves, Mapping) else "one"
            raise IllegalMove(f"Give {{seat: move}} for exactly: {', '.join(mine) or 'no seat'}. Got {got}.")
        return {seat: Decision(read_move(self.simulator, self.state, seat, moves[seat])) for seat in mine}

    def _seats_to_move(self) -> tuple[str, ...]:
        seats = self.simulator.to_move(self.state)
        if not seats:
            raise EpisodeOver("The episode is over. Fork it at an earlier turn, or start another.")
        return seats


async def _together(waiting: dict[str, Awaitable[Decision]]) -> dict[str, Decision]:
    """Seats that move at once are asked at once. The first failure cancels the rest."""
    if len(waiting) == 1:
        return {seat: await decision for seat, decision in waiting.items()}
    tasks = [asyncio.ensure_future(decision) for decision in waiting.values()]
    try:
        return dict(zip(waiting, await asyncio.gather(*tasks), strict=True))
    finally:
        for task in tasks:
            task.cancel()


def _as_recorded(sensed: Mapping[str, Any] | None, given: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Inputs pass through JSON first, so that the rules see now exactly what they will see in a replay."""
    if not sensed and not given:
        return {}
    try:
        inputs: dict[str, Any] = json.loads(json.dumps({**(sensed or {}), **(given or {})}, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise BadInput(f"Inputs must be JSON values: {error}") from None
    return inputs
