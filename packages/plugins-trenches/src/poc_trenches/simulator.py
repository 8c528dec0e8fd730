"""The Trenches simulator: connects the rules, views, prompts and built-in players to core."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from pydantic import ValidationError

from poc import BadInput, Event, Luck, Outcome, Prompt, Simulator, Transition
from poc.errors import Unknown, describe_invalid
from poc_trenches import text_layer
from poc_trenches.content.theatre import Scenario, Theatre
from poc_trenches.features import features
from poc_trenches.moves import Inputs, Move, Signal
from poc_trenches.options import TrenchesOptions, TrenchesSetup
from poc_trenches.players import legal_moves
from poc_trenches.players.policies import Players
from poc_trenches.reading import headlines
from poc_trenches.reading.headlines import Reading
from poc_trenches.rules import news, rewards
from poc_trenches.rules.opening import opening_state
from poc_trenches.rules.step import play_turn
from poc_trenches.rules.world import World
from poc_trenches.state import TrenchesState
from poc_trenches.view import TrenchesView, view_of


class TrenchesSimulator(Simulator[TrenchesState, TrenchesView, Move]):
    """A simultaneous-move crisis game with partial information. Each entity has its own return."""

    id = "trenches"
    rules_version = "1"
    description = "Steer an entity through a crisis, on late, partial and sometimes planted reports."
    state_model = TrenchesState
    view_model = TrenchesView
    move_model = Move
    options_model = TrenchesOptions
    worlds = 60
    options: TrenchesOptions

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.setup = TrenchesSetup.of(self.options)
        self.theatre: Theatre = self.setup.theatre
        self.seats = self.theatre.seats
        self.return_bounds = rewards.return_bounds(self.setup)
        self._players = Players(self.theatre)
        self.policies = self._players.policies()
        self.exploits = self._players.exploits()

    def reset(self, scenario: Mapping[str, Any], seed: int) -> TrenchesState:
        return opening_state(self.setup, self.read_scenario(scenario), seed)

    def to_move(self, state: TrenchesState) -> tuple[str, ...]:
        return () if state.end_reason else self.seats

    def view(self, state: TrenchesState, seat: str) -> TrenchesView:
        return view_of(self.setup, state, seat)

    def check(self, state: TrenchesState, seat: str, move: Move) -> None:
        legal_moves.check(self.theatre, seat, move)

    def step(
        self, state: TrenchesState, moves: Mapping[str, Move], inputs: Mapping[str, Any]
    ) -> Transition[TrenchesState]:
        return play_turn(self.setup, state, moves, self.read_inputs(inputs))

    def outcome(self, state: TrenchesState, seat: str) -> Outcome:
        posture = state.postures[seat]
        measures = {
            "final_tension": state.levels["tension"],
            "catastrophe": float(state.end_reason == "tension_threshold"),
            "asset_damage": sum(100 - asset.health for asset in posture.assets),
            "allies": float(len(posture.allies)),
        }
        return Outcome(state.end_reason or "", None, measures)

    def read_scenario(self, scenario: Mapping[str, Any]) -> Scenario:
        """Validate a scenario. Missing fields come from the theatre's scenario with the same id, if any."""
        name = scenario.get("scenario_id")
        known = self.theatre.scenario.get(name) if isinstance(name, str) else None
        if known is None and scenario.keys() == {"scenario_id"}:
            raise Unknown.among("scenario", name, self.theatre.scenario)
        read = Scenario.model_validate({**dict(known or {}), **scenario})
        self.theatre.check_scenario(read)
        return read

    def read_inputs(self, inputs: Mapping[str, Any]) -> Inputs:
        """Validate the `inputs` of a step. Raises `BadInput`."""
        try:
            read = Inputs.model_validate(inputs)
        except ValidationError as error:
            raise BadInput(f"Bad inputs for trenches: {describe_invalid(error)}") from None
        for seat in chain(read.idle, read.metadata, *(signal.audience for signal in read.signals)):
            self.known_entity(seat)
        return read

    def known_entity(self, seat: str) -> str:
        """Return `seat`. Raises `Unknown` if the theatre has no such entity."""
        if seat not in self.theatre.actor:
            raise Unknown.among("entity", seat, self.seats)
        return seat

    def read_news(self, signal: Signal) -> Reading | None:
        """Classify a news item. None means that it is irrelevant and would change nothing."""
        return headlines.read(self.setup.lexicon, signal)

    def with_news(self, state: TrenchesState, signals: Sequence[Signal]) -> TrenchesState:
        """The state as it would be once this news broke, before anyone moves.

        Choose reactions from its views, then step the *original* state with the same signals as inputs.
        """
        if not signals:
            return state
        world = World(self.setup, state)
        news.take_in(world, self.read_inputs({"signals": signals}).signals)
        return world.frozen()

    def heuristic_moves(self, state: TrenchesState, signals: Sequence[Signal] = ()) -> dict[str, Move]:
        """The heuristic's move for each seat, as in an episode, but after reading `signals`."""
        play, state = self._players.heuristic, self.with_news(state, signals)
        return {s: play(self.view(state, s), Luck(state.seed, state.turn, "policy", s)) for s in self.seats}

    def render(self, view: TrenchesView) -> Prompt:
        return text_layer.render(self.theatre, view)

    def parse(self, view: TrenchesView, text: str) -> Move:
        return text_layer.parse(self.theatre, view, text)

    def say(self, move: Move) -> str:
        return text_layer.say(move)

    def legal_moves(self, view: TrenchesView) -> Sequence[Move]:
        return self._players.moves[view.seat]

    def all_moves(self, seat: str) -> Sequence[Move]:
        return self._players.moves[seat]

    def features(self, view: TrenchesView) -> Sequence[float]:
        return features(self.theatre, view)

    def scenarios(self) -> list[dict[str, Any]]:
        return [scenario.model_dump(mode="json") for scenario in self.theatre.scenarios]

    def check_scenario(self, scenario: Mapping[str, Any]) -> None:
        self.read_scenario(scenario)

    def opening(self, state: TrenchesState) -> Sequence[Event]:
        start = Event("levels", data={"levels": dict(state.levels)})
        return [
            start,
            *(Event("event", e.summary, e.author, {"change": "opened", **vars(e)}) for e in state.events),
        ]

    def segments(self, scenario: Mapping[str, Any]) -> Mapping[str, str]:
        return {"scenario": str(scenario.get("scenario_id", ""))}


def as_trenches(simulator: object) -> TrenchesSimulator:
    """Narrow the type of a simulator that is known to be Trenches."""
    assert isinstance(simulator, TrenchesSimulator)
    return simulator
