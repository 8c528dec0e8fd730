"""An episode's state between turns: the simulator's state, the seed, the turn number and the returns."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from operator import call
from typing import TYPE_CHECKING, Any, NamedTuple, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from poc.errors import BadInput
from poc.game.luck import whole_seed
from poc.game.moves import read_move
from poc.game.record import Turn
from poc.game.simulator import AnySimulator
from poc.game.step import PlayedTurn

if TYPE_CHECKING:
    from cattrs import Converter

SNAPSHOT_FORMAT = 1
SAVED_STATE = "saved_state"
"""The key of an engine's own state in a seat's notes."""


class EpisodeState(NamedTuple):
    state: Any
    seed: int
    """The current seed. A reseed replaces it."""
    turn: int
    returns: Mapping[str, float]
    reseed: int | None = None
    """The new seed after a reseed, kept until the next turn records it."""
    saved: Mapping[str, Mapping[str, Any]] = {}
    """By seat, what its engine last saved in a turn's notes. The rules never read it."""

    @classmethod
    def opening(cls, simulator: AnySimulator, scenario: Mapping[str, Any], seed: int) -> EpisodeState:
        return cls(simulator.reset(scenario, seed), seed, 0, dict.fromkeys(simulator.seats, 0.0))

    def reseeded(self, simulator: AnySimulator, seed: int | None) -> EpisodeState:
        if seed is None:
            return self
        seed = whole_seed(seed)
        return self._replace(state=simulator.reseed(self.state, seed), seed=seed, reseed=seed)

    def branched(self) -> EpisodeState:
        """This state for a fork or a replay, whose engines must be told that they are not the original."""
        if not self.saved:
            return self
        return self._replace(saved={seat: {**saved, "forked": True} for seat, saved in self.saved.items()})

    def after(
        self,
        simulator: AnySimulator,
        moves: Mapping[str, BaseModel],
        inputs: Mapping[str, Any],
        notes: Mapping[str, Mapping[str, Any]],
    ) -> tuple[EpisodeState, PlayedTurn]:
        """Apply moves that are already checked. Returns the new state and the turn that was played."""
        result = simulator.step(self.state, moves, inputs)
        returns = dict(self.returns)
        for seat, terms in result.rewards.items():
            returns[seat] += sum(terms.values())
        played = PlayedTurn(moves, inputs, result.rewards, result.events, notes, self.reseed)
        saved = self.saved
        for seat, note in notes.items():
            if isinstance(note.get(SAVED_STATE), dict):
                saved = {**saved, seat: note[SAVED_STATE]}
        return EpisodeState(result.state, self.seed, self.turn + 1, returns, None, saved), played

    def after_recorded(self, simulator: AnySimulator, turn: Turn) -> tuple[EpisodeState, PlayedTurn]:
        """Apply a recorded turn, with its recorded moves and inputs. Calls no player and no `sense`."""
        current = self.reseeded(simulator, turn.reseed)
        seats = simulator.to_move(current.state)
        if set(seats) != turn.moves.keys() or not seats:
            expected = f"{', '.join(seats)} should move" if seats else "the episode is over"
            raise BadInput(f"Turn {self.turn + 1} has moves by {', '.join(turn.moves)}, but {expected}.")
        moves = {seat: read_move(simulator, current.state, seat, turn.moves[seat]) for seat in seats}
        return current.after(simulator, moves, turn.inputs, turn.notes)

    def snapshot(self, simulator: AnySimulator) -> dict[str, Any]:
        """This state as JSON values. `restore` continues from them without the earlier turns."""
        state = _converter().unstructure(self.state, simulator.state_model)
        fields = self._asdict() | {"state": state, "returns": dict(self.returns)}
        return {"format_version": SNAPSHOT_FORMAT, "rules_version": simulator.rules_version, **fields}

    @classmethod
    def restore(cls, simulator: AnySimulator, snapshot: Mapping[str, Any]) -> EpisodeState:
        """Load a snapshot. One from another rules version loads too, if the state's fields still match."""
        if snapshot.get("format_version") != SNAPSHOT_FORMAT:
            raise BadInput("This snapshot has an unknown format. Upgrade Strategist to read it.")
        try:
            state: Any = _converter().structure(snapshot["state"], simulator.state_model)
        except Exception as error:
            raise BadInput(
                f"This state, saved under {simulator.id} rules {snapshot['rules_version']}, "
                f"does not fit rules {simulator.rules_version}."
            ) from error
        saved = snapshot.get("saved", {})
        return cls(state, snapshot["seed"], snapshot["turn"], snapshot["returns"], snapshot["reseed"], saved)


@cache
def _converter() -> Converter:
    from cattrs.cols import is_namedtuple
    from cattrs.preconf.json import make_converter

    converter = make_converter()
    converter.register_unstructure_hook(BaseModel, lambda model: model.model_dump(mode="json"))
    converter.register_structure_hook(BaseModel, lambda data, model: model.model_validate(data))
    converter.register_unstructure_hook_func(is_namedtuple, _unstructured_tuple)
    converter.register_structure_hook_func(is_namedtuple, _structured_tuple)
    converter.register_unstructure_hook_func(_is_list_of_scalars, list)
    return converter


def _is_list_of_scalars(kind: Any) -> bool:
    """Whether one call can copy it. cattrs would make a call for each item."""
    origin, items = get_origin(kind), get_args(kind)
    return (
        origin in (list, tuple)
        and bool(items)
        and all(item in (str, int, float, bool, ...) for item in items)
    )


# cattrs does not resolve the postponed annotations of a named tuple, and would pass its fields through.
@cache
def _field_types(cls: type) -> tuple[Any, ...]:
    return tuple(get_type_hints(cls).values())


@cache
def _field_hooks(cls: type) -> tuple[Any, ...]:
    return tuple(map(_converter().get_unstructure_hook, _field_types(cls)))


def _unstructured_tuple(value: tuple[Any, ...]) -> list[Any]:
    return list(map(call, _field_hooks(type(value)), value))


def _structured_tuple(data: list[Any], cls: type) -> Any:
    return cls(*map(_converter().structure, data, _field_types(cls)))
