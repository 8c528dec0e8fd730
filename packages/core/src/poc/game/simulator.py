"""`Simulator`, the base class of every game: a pure, seeded state machine with seats."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import attrs
from pydantic import BaseModel, ConfigDict, ValidationError

from poc.errors import BadInput, Unknown, describe_invalid
from poc.plugins.catalog import Catalog

if TYPE_CHECKING:
    from poc.game.record import Record
    from poc.game.tools import WorldTool

ROUNDING = 1e-9
"""The tolerance for floating-point error when two sums of rewards are compared."""

State = TypeVar("State")
View = TypeVar("View")
Move = TypeVar("Move", bound=BaseModel)


@attrs.frozen
class Event:
    """Something that happened. The operator sees every event; a seat sees those with it in `seen_by`."""

    kind: str
    text: str = ""
    seat: str | None = None
    data: Mapping[str, Any] = attrs.field(factory=dict)
    seen_by: tuple[str, ...] = ()


@attrs.frozen
class Transition(Generic[State]):
    """What `step` returns. `rewards` is `{seat: {term: value}}`, and a seat's return sums all its terms."""

    state: State
    rewards: Mapping[str, Mapping[str, float]] = attrs.field(factory=dict)
    events: Sequence[Event] = ()


@attrs.frozen
class Outcome:
    """How an episode ended for one seat. `won` is None if nobody can win. Reports average `measures`."""

    reason: str
    won: bool | None = None
    measures: Mapping[str, float] = attrs.field(factory=dict)


class Prompt(NamedTuple):
    """A view as an engine reads it: the three arguments of `Engine.produce`."""

    opp_meta: dict[str, Any]
    dialog_history: list[dict[str, Any]]
    business_rules: str


@attrs.frozen
class Policy:
    """A built-in player: `play(view, luck)` returns a move, and may be async.

    A `privileged` policy sees the full state, as `play(simulator, state, seat, luck)`, and reports label it
    so. `seats` names the seats it can take; empty means any.

    Where views are slow to build, `shortcut(state, seat, luck)` may return the same move without one.
    """

    play: Callable[..., Any]
    description: str = ""
    privileged: bool = False
    seats: tuple[str, ...] = ()
    shortcut: Callable[..., Any] | None = attrs.field(default=None, kw_only=True)


class Options(BaseModel):
    """Base of a simulator's options. They are stored in every record, so keep them to JSON values."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Simulator(ABC, Generic[State, View, Move]):
    """The rules of a game, separate from any episode of it.

    The rules do no I/O and read no clock or global randomness: they draw from `Luck(state.seed, ...)`.
    A state is a frozen attrs class with a `seed` field. One instance serves many episodes at once.
    """

    id: ClassVar[str]
    rules_version: ClassVar[str]
    """Change it whenever the same moves could play out differently."""
    description: ClassVar[str] = ""
    state_model: ClassVar[type]
    view_model: ClassVar[type]
    """A pydantic model or a dataclass."""
    move_model: ClassVar[type[BaseModel]]
    options_model: ClassVar[type[Options]] = Options
    metric: ClassVar[str] = "return"
    """The default metric of a comparison: `wins` or `return`."""
    worlds: ClassVar[int] = 0
    """How many seed-generated worlds a comparison plays by default. 0 plays each scenario once."""
    packs_records: ClassVar[bool] = False
    """Compress the turns in result files, and leave out the events' `data`, which a replay gives back."""

    seats: tuple[str, ...]
    """The first is the one a comparison tests by default."""
    return_bounds: tuple[float, float]
    policies: Mapping[str, Policy]
    exploits: Mapping[str, Policy] = MappingProxyType({})
    """Policies that try to cheat in this particular game. `poc audit` runs them."""

    sense: Callable[..., Any] | None = None
    """Optional `sense(state, moves)`, perhaps async: gathers the JSON inputs that `step` needs from outside.
    If it has a parameter named `inputs`, that gets the inputs which the caller supplied, such as news.
    They are recorded, so a replay never calls it."""

    def __init__(self, **options: Any) -> None:
        for name in options.keys() - self.options_model.model_fields.keys():
            raise Unknown.among(f"{self.id} option", name, self.options_model.model_fields)
        try:
            self.options: Any = self.options_model(**options)
        except ValidationError as error:
            raise BadInput(f"Bad option for {self.id}: {describe_invalid(error)}") from None

    # The rules.

    @abstractmethod
    def reset(self, scenario: Mapping[str, Any], seed: int) -> State:
        """The opening state."""

    @abstractmethod
    def to_move(self, state: State) -> tuple[str, ...]:
        """The seats that move next, simultaneously. Empty once the episode is over."""

    @abstractmethod
    def view(self, state: State, seat: str) -> View:
        """Everything that the seat may know. It must share no mutable object with the state."""

    def check(self, state: State, seat: str, move: Move) -> None:
        """Raise `IllegalMove` if the move is not allowed. `step` only gets moves that passed."""

    @abstractmethod
    def step(self, state: State, moves: Mapping[str, Move], inputs: Mapping[str, Any]) -> Transition[State]:
        """Apply one move for each seat in `to_move`, leaving `state` as it was."""

    @abstractmethod
    def outcome(self, state: State, seat: str) -> Outcome:
        """How the episode ended for the seat. Called only once it is over."""

    def reseed(self, state: State, seed: int) -> State:
        """A copy of the state with a new seed, so that future random draws differ."""
        return attrs.evolve(state, seed=seed)  # type: ignore[misc]

    # The text layer, through which any engine can take any seat.

    @abstractmethod
    def render(self, view: View) -> Prompt:
        """The view as an engine's prompt, in new objects. `business_rules` says how to write a move."""

    @abstractmethod
    def parse(self, view: View, text: str) -> Move:
        """Read a move from text, or raise `IllegalMove` with a reason that a model can act on."""

    @abstractmethod
    def say(self, move: Move) -> str:
        """The move as text that `parse` reads back. It may leave out what tools did."""

    # Optional methods.

    def tools(self, seat: str) -> Sequence[type[WorldTool]]:
        """The tools that the seat may call during its turn."""
        return ()

    def parse_with_tools(self, view: View, text: str, actions: Sequence[WorldTool]) -> Move:
        """Like `parse`, for a turn with calls that change the world. `text` may be empty.

        Put the `actions` into the move, since the rules and a replay get nothing else.
        """
        raise NotImplementedError(f"{self.id} has a tool that changes the world, but no parse_with_tools().")

    @classmethod
    def default_options(cls, pack: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """Options that a pack's manifest or the environment implies, for those not `given`."""
        return {}

    def scenarios(self) -> list[dict[str, Any]]:
        """The scenarios to play when no pack or file is named. The first is the default."""
        return [{"scenario_id": self.id}]

    def check_scenario(self, scenario: Mapping[str, Any]) -> None:
        """Raise `BadInput` or pydantic's `ValidationError`, naming the field, if it cannot be played."""

    def pack_warnings(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        """Warnings about scenarios that are playable but look wrong. `poc check` prints them."""
        return ()

    def pack_notes(self, pack: Mapping[str, Any], scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        """What every report on this pack should say, such as how well its simulation was calibrated."""
        return ()

    def play_warnings(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        """Why these scenarios will not play as meant. Shown by `poc check`, `poc run` and the report."""
        return ()

    def legal_moves(self, view: View) -> Sequence[Move]:
        """The legal moves, without free text, in the order shown. Empty if they cannot be listed."""
        return ()

    def all_moves(self, seat: str) -> Sequence[Move]:
        """Every move that `legal_moves` may ever list. Training numbers its actions by this list.

        If it is empty, an action is an index into the current `legal_moves`.
        """
        return ()

    def features(self, view: View) -> Sequence[float]:
        """The view as a fixed-length list of numbers, for training. Empty if the game has none."""
        return ()

    def house_players(self) -> Mapping[str, Policy]:
        """Default players for the seats that are part of the environment, such as a customer."""
        return {}

    def tournament_opponents(self) -> Mapping[str, Mapping[str, Any]]:
        """Other house players for a tournament to try, as `{name: the options that make one}`."""
        return {}

    def models(self) -> Sequence[str]:
        """The models that house players and `sense` will call, so that a run can check them first."""
        return ()

    def opening(self, state: State) -> Sequence[Event]:
        """Events that set the scene. The record stores them before the first turn."""
        return ()

    def segments(self, scenario: Mapping[str, Any]) -> Mapping[str, str]:
        """The groups a report may split this scenario into, as `{dimension: value}`."""
        return {}

    def known_metrics(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        """All that these scenarios can be compared on besides `return`: `wins`, and the outcome's measures.

        Write `min:NAME` where lower is better. The web app offers these. Others are refused before play.
        """
        return ()

    def loss_causes(self, state: State, seat: str) -> Sequence[str]:
        """Why the seat lost, given the last state. Reports count each phrase, so use a few fixed ones."""
        return ()

    def result_fields(self, record: Record, result: Mapping[str, Any]) -> Mapping[str, Any]:
        """Keys to add to the generic `result`. Reports print a `caveats` list beside the verdict."""
        return {}


AnySimulator = Simulator[Any, Any, Any]

SIMULATORS: Catalog[type[AnySimulator]] = Catalog(
    "poc_simulators",
    "simulator",
    key=lambda rules: rules.id,
    accepts=lambda item: isinstance(item, type) and issubclass(item, Simulator),
)


def bounded_return(simulator: AnySimulator, total: float) -> float:
    """Clip rounding error off a return. Raises ValueError if it is really outside `return_bounds`."""
    low, high = simulator.return_bounds
    if not low - ROUNDING <= total <= high + ROUNDING:
        raise ValueError(f"the return {total} is outside the declared return_bounds, {low} to {high}")
    return min(max(total, low), high)


def known_seat(simulator: AnySimulator, seat: str) -> str:
    if seat not in simulator.seats:
        raise Unknown.among("seat", seat, simulator.seats)
    return seat
