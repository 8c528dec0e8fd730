"""The Trenches simulator: connects the rules, views, prompts and built-in players to core."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from pydantic import ValidationError

from poc import BadInput, Event, Luck, Outcome, Prompt, ReadingSimulator, Transition, WorldTool
from poc.errors import Unknown, describe_invalid
from poc_trenches import text_layer
from poc_trenches.content.replay import replay_warnings
from poc_trenches.content.theatre import Scenario, Theatre
from poc_trenches.features import features
from poc_trenches.moves import Inputs, Move, Reading, Readings, Signal
from poc_trenches.options import TrenchesOptions, TrenchesSetup
from poc_trenches.players import legal_moves
from poc_trenches.players.policies import Players
from poc_trenches.reading import headlines
from poc_trenches.reading.asking import NewsQuestions, bundled_questions
from poc_trenches.rules import news, rewards
from poc_trenches.rules.opening import opening_state
from poc_trenches.rules.step import play_turn
from poc_trenches.rules.world import World
from poc_trenches.state import TrenchesState
from poc_trenches.tools import EmitAction
from poc_trenches.view import TrenchesView, view_of

_NO_INPUTS = Inputs()


class TrenchesSimulator(ReadingSimulator[TrenchesState, TrenchesView, Move]):
    """A simultaneous-move crisis game with partial information. Each entity has its own return."""

    id = "trenches"
    rules_version = "2"
    description = "Steer an entity through a crisis, on late, partial and sometimes planted reports."
    state_model = TrenchesState
    view_model = TrenchesView
    move_model = Move
    options_model = TrenchesOptions
    worlds = 60
    packs_records = True
    questions = bundled_questions().listed
    reads_moves = False
    options: TrenchesOptions

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._replay_file = None if options.get("replay_data") else options.get("replay")
        self.setup = TrenchesSetup.of(self.options)
        self.theatre: Theatre = self.setup.theatre
        own_theatre = self.options.theatre_data
        self._asking = (
            NewsQuestions.of(own_theatre, self.options.reader) if own_theatre else bundled_questions()
        )
        self.questions = self._asking.listed
        self.seats = self.theatre.seats
        self.return_bounds = rewards.return_bounds(self.setup)
        self._players = Players(self.setup)
        self.policies = self._players.policies()
        self.exploits = self._players.exploits()

    def reset(self, scenario: Mapping[str, Any], seed: int) -> TrenchesState:
        return opening_state(self.setup, self.read_scenario(scenario), seed)

    def to_move(self, state: TrenchesState) -> tuple[str, ...]:
        return () if state.end_reason else self.seats

    def view(self, state: TrenchesState, seat: str) -> TrenchesView:
        return view_of(self.setup, state, seat)

    def check(self, state: TrenchesState, seat: str, move: Move) -> None:
        legal_moves.check(self.setup.plain_theatre, seat, move)

    def sense(self, state: TrenchesState, moves: Mapping[str, Move], inputs: Mapping[str, Any]) -> Any:
        """Read the headlines in `inputs`, unless their readings are given too."""
        if not inputs.get("signals") or "readings" in inputs:
            return None
        return headlines.read(self.read, self._asking, self.read_inputs(inputs).signals, as_inputs)

    def step(
        self, state: TrenchesState, moves: Mapping[str, Move], inputs: Mapping[str, Any]
    ) -> Transition[TrenchesState]:
        if not inputs:
            return play_turn(self.setup, state, moves, _NO_INPUTS, ())
        given = self.read_inputs(inputs)
        return play_turn(self.setup, state, moves, given, self._readings_in(given))

    def outcome(self, state: TrenchesState, seat: str) -> Outcome:
        posture = state.postures[seat]
        measures = {
            "final_tension": state.levels["tension"],
            "catastrophe": float(state.end_reason == "tension_threshold"),
            "asset_damage": sum(100 - asset.health for asset in posture.assets),
            "allies": float(len(posture.allies)),
        }
        return Outcome(state.end_reason or "", None, measures)

    def known_metrics(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        return ("min:final_tension", "min:catastrophe", "min:asset_damage", "allies")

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
        if read.readings is not None:
            self._check_readings(read.readings, len(read.signals))
        return read

    def _check_readings(self, readings: Readings, signals: int) -> None:
        if len(readings) != signals:
            raise BadInput(f"Give one reading for each signal: {signals}, not {len(readings)}.")
        for reading in filter(None, readings):
            if reading.topic not in self.theatre.topic:
                raise Unknown.among("topic", reading.topic, self.theatre.topic)
            for seat in reading.targets if reading.author is None else (reading.author, *reading.targets):
                self.known_entity(seat)

    def _readings_in(self, given: Inputs) -> Readings:
        """The readings that were given. Only `words` can make up for missing ones, since it does no I/O."""
        if given.readings is not None or not given.signals:
            return given.readings or ()
        if self.options.reader != "words":
            raise BadInput(
                f"The reader {self.options.reader} has not read these signals. Play them with "
                "`Episode.step`, or pass the `readings` from `await simulator.read_signals(signals)`."
            )
        readings: Readings = headlines.read(self.read, self._asking, given.signals, tuple)
        return readings

    def known_entity(self, seat: str) -> str:
        """Return `seat`. Raises `Unknown` if the theatre has no such entity."""
        if seat not in self.theatre.actor:
            raise Unknown.among("entity", seat, self.seats)
        return seat

    async def read_signals(self, signals: Sequence[Signal]) -> Readings:
        """What the chosen reader makes of each item. The event loop stays free while it loads and works."""
        checked = self.read_inputs({"signals": signals}).signals
        if not checked:
            return ()
        found = await asyncio.to_thread(headlines.read, self.read, self._asking, checked, tuple)
        return tuple(await found if inspect.isawaitable(found) else found)

    def read_news(self, signal: Signal) -> Reading | None:
        """What `words` makes of one item, or None if it is unrelated. Other readers need `read_signals`."""
        return self._readings_in(Inputs(signals=(signal,)))[0]

    def with_news(
        self, state: TrenchesState, signals: Sequence[Signal], readings: Readings | None = None
    ) -> TrenchesState:
        """The state as it would be once this news broke, before anyone moves.

        Choose reactions from its views, then step the *original* state with the same signals as inputs.
        Any reader but `words` needs the `readings` from `read_signals`.
        """
        if not signals:
            return state
        world, given = World(self.setup, state), self.read_inputs({"signals": signals, "readings": readings})
        news.take_in(world, given.signals, self._readings_in(given))
        return world.frozen()

    def heuristic_moves(
        self, state: TrenchesState, signals: Sequence[Signal] = (), readings: Readings | None = None
    ) -> dict[str, Move]:
        """The heuristic's move for each seat, as in an episode, but after hearing `signals`."""
        play, state = self._players.heuristic_in, self.with_news(state, signals, readings)
        return {s: play(state, s, Luck(state.seed, state.turn, "policy", s)) for s in self.seats}

    def render(self, view: TrenchesView) -> Prompt:
        return text_layer.render(self.theatre, view)

    def parse(self, view: TrenchesView, text: str) -> Move:
        return text_layer.parse(self.theatre, view, text)

    def tools(self, seat: str) -> Sequence[type[WorldTool]]:
        return (EmitAction,)

    def parse_with_tools(self, view: TrenchesView, text: str, actions: Sequence[WorldTool]) -> Move:
        return self.parse(view, actions[0].model_dump_json())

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

    def play_warnings(self, scenarios: Sequence[Mapping[str, Any]]) -> Sequence[str]:
        return replay_warnings(self._replay_file) if self._replay_file else ()

    def opening(self, state: TrenchesState) -> Sequence[Event]:
        start = Event("levels", data={"levels": dict(state.levels)})
        return [
            start,
            *(Event("event", e.summary, e.author, {"change": "opened", **vars(e)}) for e in state.events),
        ]

    def segments(self, scenario: Mapping[str, Any]) -> Mapping[str, str]:
        return {"scenario": str(scenario.get("scenario_id", ""))}


def as_inputs(readings: Sequence[Reading | None]) -> dict[str, Any]:
    """The readings as they are recorded among a turn's inputs."""
    return {"readings": [one and one.model_dump(mode="json", exclude_defaults=True) for one in readings]}


def as_trenches(simulator: object) -> TrenchesSimulator:
    """Narrow the type of a simulator that is known to be Trenches."""
    assert isinstance(simulator, TrenchesSimulator)
    return simulator
