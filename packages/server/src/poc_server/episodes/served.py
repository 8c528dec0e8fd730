"""The values that the episode service takes and gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
from pydantic import BaseModel, ConfigDict, Field

from poc.agents.players import Player
from poc.episodes.base import EpisodeBase
from poc.episodes.episode import Episode, Moves
from poc.game.episode_state import EpisodeState
from poc.game.record import RecordedEvent, Turn
from poc.game.simulator import AnySimulator

HOUSE = "house"
"""In `players`, the simulator's own player for that seat."""
ANY_SEAT = ""
"""In `moves`, the one seat that is to move."""


@attrs.frozen
class Start:
    """How an episode begins. `options` and `players` may come straight from a request: they are vetted."""

    simulator: str | None = None
    pack: str | None = attrs.field(default=None, kw_only=True)
    scenario: str | Mapping[str, Any] | None = attrs.field(default=None, kw_only=True)
    """An id or a whole scenario. The default is the first."""
    seed: int | None = attrs.field(default=None, kw_only=True)
    """Drawn at random if None."""
    options: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    trusted_options: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    """Options that come from the operator or from code, never from a request."""
    players: Mapping[str, str | None] = attrs.field(factory=dict, kw_only=True)
    """Arms by seat. None leaves the seat to the caller, as does leaving out one without a house player."""
    origin: str = attrs.field(default="api", kw_only=True)
    """Which routes began it. Lists can be filtered by it."""
    label: str = attrs.field(default="", kw_only=True)
    extra: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    """JSON values that are kept with the episode and its forks."""


@attrs.frozen
class Play:
    """One step: the caller's moves, then the other players' until the caller must move again."""

    moves: Moves = None
    inputs: Mapping[str, Any] | None = attrs.field(default=None, kw_only=True)
    """They reach the rules with the first turn."""
    players: Mapping[str, str | Player | None] = attrs.field(factory=dict, kw_only=True)
    """For this step only: an arm, which is vetted, a `Player`, or None to move that seat yourself."""
    turns: int | None = attrs.field(default=None, kw_only=True)
    """Stop after this many turns."""


class Setup(BaseModel):
    """What is fixed when an episode begins, as it is stored."""

    model_config = ConfigDict(frozen=True)

    format_version: int = 1
    rules_version: str
    options: dict[str, Any]
    scenario: dict[str, Any]
    pack: str | None = None
    opening: list[RecordedEvent] = Field(default_factory=list)
    extra: dict[str, Any] = Field(default_factory=dict)


@attrs.frozen(kw_only=True)
class ServedEpisode(EpisodeBase):
    """An episode at one turn. It never changes: a step gives a new one. Times are Unix seconds.

    `current`, `setup`, `pending`, `version`, `played_under` and `seated` serve the store, and may change.
    """

    id: str
    simulator: AnySimulator
    current: EpisodeState
    setup: Setup
    seed: int
    scenario_id: str
    players: Mapping[str, str | None]
    """For every seat: an arm, `house`, or None where the caller moves."""
    origin: str
    label: str
    created_at: float
    updated_at: float
    parent_id: str | None = None
    parent_turn: int | None = None
    pending: Mapping[str, Mapping[str, Any]] = attrs.field(factory=dict)
    """Moves that wait for those of the other seats which move at the same time."""
    version: int = 1
    played_under: str
    """The rules version that produced `current`."""
    seated: dict[tuple[str, str], Player] = attrs.field(factory=dict, eq=False, repr=False)
    """The players built so far, by seat and arm, so that an engine keeps its memory between steps."""

    @property
    def to_move(self) -> tuple[str, ...]:
        """The seats that the caller has still to move."""
        seats = self.simulator.to_move(self.state)
        return tuple(seat for seat in seats if self.players.get(seat) is None and seat not in self.pending)

    @property
    def extra(self) -> Mapping[str, Any]:
        return self.setup.extra

    def detached(self, players: Mapping[str, Player] | None = None) -> Episode:
        """A `poc.Episode` that goes on from here in memory, for what-if play. Nothing it does is stored."""
        return Episode(self.simulator, self.setup.scenario, self.seed, players or {}, self.current)


@attrs.frozen
class Stepped:
    """What a step brought about. `turns` ends at `episode.turn`."""

    episode: ServedEpisode
    turns: Sequence[Turn] = ()
    repeated: bool = False
    """Whether this is the answer to an earlier request with the same idempotency key."""

    @property
    def terms(self) -> dict[str, dict[str, float]]:
        """The rewards by seat and term, summed over the turns."""
        summed: dict[str, dict[str, float]] = {seat: {} for seat in self.episode.simulator.seats}
        for seat, terms in (pair for turn in self.turns for pair in turn.rewards.items()):
            summed[seat] |= {term: summed[seat].get(term, 0.0) + value for term, value in terms.items()}
        return summed

    @property
    def rewards(self) -> dict[str, float]:
        return {seat: float(sum(terms.values())) for seat, terms in self.terms.items()}

    @property
    def events(self) -> list[RecordedEvent]:
        """All of them. A seat may see only those with it in `seen_by`."""
        return [event for turn in self.turns for event in turn.events]
