"""The arguments and results of the episode service."""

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
from poc.game.step import Step

HOUSE = "house"
"""In `players`, the simulator's own player for that seat."""
ANY_SEAT = ""
"""In `moves`, the one seat that is to move."""
COMPARED = "compared"
"""The key in an episode's `extra` for its `seat` and, from a comparison, its `repeat` and `comparison_id`."""
RECORD_FIELDS = {"rules_version", "options", "scenario", "opening"}
"""The fields that `EpisodeSetup` shares with core's `Record`."""


@attrs.frozen
class Start:
    """How to start an episode. `options` and `players` are checked, so they may come from a request."""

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
    """The arm for each seat. The caller plays a seat that is None, or omitted with no house player."""
    origin: str = attrs.field(default="api", kw_only=True)
    """A name for the API that started the episode. Lists can be filtered by it."""
    label: str = attrs.field(default="", kw_only=True)
    seat: str | None = attrs.field(default=None, kw_only=True)
    """The seat that lists show, where `players` does not tell."""
    extra: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)
    """JSON values that are kept with the episode and its forks."""


@attrs.frozen
class Play:
    """One step: the caller's moves, then the other players' until the caller must move again."""

    moves: Moves = None
    inputs: Mapping[str, Any] | None = attrs.field(default=None, kw_only=True)
    """Inputs for the rules, passed with the first turn of the step."""
    players: Mapping[str, str | Player | None] = attrs.field(factory=dict, kw_only=True)
    """Players for this step only: an arm (checked), a `Player`, or None to move that seat yourself."""
    turns: int | None = attrs.field(default=None, kw_only=True)
    """Stop after this many turns."""


class EpisodeSetup(BaseModel):
    """The stored part of an episode that never changes after it starts."""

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
    """A stored episode at one turn. It is immutable: a step returns a new one. Times are Unix seconds.

    `current`, `setup`, `pending`, `version`, `played_under` and `seated` are not public.
    """

    id: str
    simulator: AnySimulator
    current: EpisodeState
    setup: EpisodeSetup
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
    """Moves submitted for a simultaneous turn that still waits for other seats."""
    halted: str | None = None
    """Why an unfinished episode is not being played, such as `stopped`. Any later change clears it."""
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

    @property
    def main_seat(self) -> str | None:
        """The seat that it was begun or compared for, if one was named."""
        return self.extra.get(COMPARED, {}).get("seat") or None

    def detached(self, players: Mapping[str, Player] | None = None) -> Episode:
        """An in-memory `poc.Episode` that continues from here, for what-if play. Nothing is stored."""
        return Episode(self.simulator, self.setup.scenario, self.seed, players or {}, self.current.branched())


@attrs.frozen
class Stepped:
    """The result of a step: the episode after it, and the turns that were played."""

    episode: ServedEpisode
    turns: Sequence[Turn] = ()
    repeated: bool = False
    """Whether this is the answer to an earlier request with the same idempotency key."""

    @property
    def terms(self) -> dict[str, dict[str, float]]:
        """Each seat's reward terms, summed over the turns."""
        return self._step.terms

    @property
    def rewards(self) -> dict[str, float]:
        """Each seat's total reward over the turns."""
        return self._step.rewards

    @property
    def events(self) -> list[RecordedEvent]:
        """The events of all the turns. Show a seat only those that list it in `seen_by`."""
        return [event for turn in self.turns for event in turn.events]

    @property
    def _step(self) -> Step:
        # `Step` sums only the `rewards` of its turns, which stored turns have too.
        return Step(self.episode.done, self.episode.simulator, self.turns)  # type: ignore[arg-type]
