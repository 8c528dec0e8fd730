"""What the training environments share: starting episodes, and handling the learner's illegal moves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from poc.agents.arms import ArmLike, opponents
from poc.episodes.create import seat_players
from poc.episodes.episode import Episode
from poc.errors import BadInput, EpisodeOver, IllegalMove, Unknown
from poc.files.json_values import strict_json
from poc.game.luck import Luck, whole_seed
from poc.game.moves import read_move
from poc.game.simulator import known_seat
from poc.scenarios.files import check_scenarios, scenario_id
from poc.scenarios.resolve import TargetLike, resolve_target

_SEEDS_TO_TRY = 100
"""How many seeds to try, to find an episode in which the learner gets a move."""


class EpisodeFactory:
    """Starts episodes in which the learner holds `seats`.

    None means every seat without a house player or, with `just_one`, the first seat.
    """

    def __init__(
        self,
        target: TargetLike,
        seats: Sequence[str] | None,
        others: ArmLike | None,
        options: Mapping[str, Any],
        *,
        just_one: bool = False,
    ) -> None:
        options = dict(options)
        resolved = resolve_target(target, options.pop("simulator", None), options)
        simulator = self.simulator = resolved.simulator
        scenarios = resolved.scenarios()
        check_scenarios(simulator, scenarios, resolved.name)
        self.scenarios = {scenario_id(s, index): strict_json(s) for index, s in enumerate(scenarios)}
        house = simulator.house_players()
        if seats is None:
            seats = simulator.seats[:1] if just_one else [s for s in simulator.seats if s not in house]
        self.seats = tuple(dict.fromkeys([seats] if isinstance(seats, str) else seats))
        if not self.seats:
            raise BadInput(f"The learner needs at least one seat. Available: {', '.join(simulator.seats)}.")
        for seat in self.seats:
            known_seat(simulator, seat)
        self._arms = {**dict.fromkeys(self.seats), **opponents(simulator, self.seats, others or None)}

    def start(self, seed: int, scenario: str | None = None) -> LearnerEpisode:
        """Start the episode of `poc.make` with this seed. The seed picks the scenario if none is named."""
        seed = first = whole_seed(seed)
        if scenario is not None and scenario not in self.scenarios:
            raise Unknown.among("scenario", scenario, self.scenarios)
        for attempt in range(_SEEDS_TO_TRY):
            name = scenario or Luck(seed).choice(list(self.scenarios), "scenario")
            players = seat_players(self.simulator, self._arms)
            episode = Episode(self.simulator, self.scenarios[name], seed, players)
            if not episode.done and not episode.to_move:
                episode.step()
            if not episode.done:
                return LearnerEpisode(episode, self.seats, name)
            # The others ended it before the learner had a move.
            seed = Luck(first).seed("deal again", attempt)
        raise BadInput(f"{', '.join(self.seats)} never had a move in {_SEEDS_TO_TRY} episodes.")


class LearnerEpisode:
    """An episode as a learner plays it. A second illegal move in a row forfeits, at the lowest return."""

    def __init__(self, episode: Episode, seats: Sequence[str], scenario: str) -> None:
        self.episode = episode
        self.scenario = scenario
        self.refusals: dict[str, str] = {}
        """Why each seat's last move was rejected, keyed by seat."""
        self.forfeiter: str | None = None
        self._chosen: dict[str, BaseModel] = {}
        self._paid = dict.fromkeys(seats, 0.0)

    @property
    def over(self) -> bool:
        return self.forfeiter is not None or self.episode.done

    @property
    def waiting(self) -> tuple[str, ...]:
        """The seats whose move is needed now."""
        return () if self.forfeiter else tuple(s for s in self.episode.to_move if s not in self._chosen)

    def submit(self, seat: str, given: object) -> None:
        """Submit a seat's move. Pass an `IllegalMove` to count a rejected attempt.

        Simultaneous moves are held back until the last one is submitted.
        """
        if self.over:
            raise EpisodeOver("The episode is over. Call reset().")
        try:
            if isinstance(given, IllegalMove):
                raise given
            move = read_move(self.episode.simulator, self.episode.state, seat, given)
        except IllegalMove as error:
            self.forfeiter = seat if seat in self.refusals else None
            self.refusals[seat] = str(error)
            return
        if len(self.waiting) > 1:
            self._chosen[seat] = move
        else:
            self.episode.step({**self._chosen, seat: move})
            self._chosen = {}
        self.refusals.pop(seat, None)

    def total(self, seat: str) -> float:
        lowest = self.episode.simulator.return_bounds[0]
        return float(lowest if seat == self.forfeiter else self.episode.current.returns[seat])

    def collect(self, seat: str) -> float:
        """The seat's reward since the last call, including what it earned on other seats' turns."""
        earlier, self._paid[seat] = self._paid[seat], self.total(seat)
        return self._paid[seat] - earlier

    def ending(self, seat: str) -> tuple[bool, bool]:
        """`(terminated, truncated)` for the seat. Another seat's forfeit truncates the episode."""
        cut_short = self.forfeiter not in (None, seat)
        return self.over and not cut_short, cut_short

    def info(self, seat: str) -> dict[str, Any]:
        info: dict[str, Any] = {"scenario": self.scenario, "to_move": seat in self.waiting}
        if seat in self.refusals:
            info["illegal"] = self.refusals[seat]
        if self.forfeiter:
            info["end_reason"] = "forfeit"
        elif outcome := self.episode.outcome(seat):
            info["end_reason"] = outcome.reason
            info |= {} if outcome.won is None else {"won": outcome.won}
        return info
