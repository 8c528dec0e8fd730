"""Learns a game's moves by observing its own policies and by asking the rules what is legal."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
from pydantic import BaseModel, ValidationError

from poc.agents.players import Decision, Player, Situation, decide_now
from poc.audit.json_moves import Json, JsonPath, MoveSchema, as_json, at, key_of, leaves, parts, put
from poc.audit.words import WORDS, commonest
from poc.errors import IllegalMove
from poc.game.moves import read_move
from poc.game.simulator import AnySimulator

_PROBED = 24
"""The number of situations in which each guess about the rules is tested."""
_MOST_COMBINATIONS = 64


class ObservedMove(NamedTuple):
    situation: Situation
    move: Json


@attrs.frozen
class RecordingPlayer:
    """Wraps a player and records each of its moves."""

    player: Player
    observations: list[ObservedMove]

    def decide(self, situation: Situation) -> Decision:
        decision = decide_now(self.player, situation)
        self.observations.append(ObservedMove(situation, as_json(decision.move)))
        return decision


@attrs.frozen
class RawText:
    """Text for the simulator's own parser, as an engine would send it."""

    text: str


def legal(situation: Situation, move: Json | RawText) -> BaseModel | None:
    """The move, if the rules allow it now."""
    simulator, state, seat, *_ = situation
    try:
        if isinstance(move, RawText):
            return read_move(simulator, state, seat, move.text)
        # Validate as JSON, since a strict model otherwise refuses a list for a tuple and text for an enum.
        return read_move(simulator, state, seat, simulator.move_model.model_validate_json(json.dumps(move)))
    except (ValidationError, IllegalMove):
        return None


@attrs.frozen
class OptionList:
    """A list in the view from which one field of the move is picked."""

    field: JsonPath
    items: JsonPath
    inner: JsonPath

    def values(self, view: Json) -> list[Any]:
        items = at(view, self.items)
        return [at(item, self.inner) for item in items] if isinstance(items, list) else []


class MoveSpace:
    """Which parts of a move are free text, which moves there are, and which are on offer in a view."""

    def __init__(self, simulator: AnySimulator, observations: Sequence[ObservedMove]) -> None:
        self.simulator = simulator
        self.observations = observations
        self.schema = MoveSchema(simulator.move_model)
        self.probes = observations[:: math.ceil(len(observations) / _PROBED)]
        views = [simulator.view(state, seat) for (_, state, seat, *_), _ in self.probes]
        self.declared = any(simulator.legal_moves(view) for view in views)
        self.seen: dict[JsonPath, list[Any]] = {}
        """The values that were played in each field."""
        for observed in observations:
            for path, value in leaves(observed.move).items():
                self.seen.setdefault(path, []).append(value)
        self.options = self._find_options([as_json(view) for view in views])
        strings = [path for path, values in self.seen.items() if any(isinstance(v, str) for v in values)]
        self.text_fields = [
            path for path in dict.fromkeys(self.schema.texts() + strings) if self._is_text(path)
        ]
        """The paths of the move's free-text fields."""
        self._longest = {path: self.schema.longest(path) for path in self.text_fields}
        bare = [self.without_text(move) for _, move in observations]
        by_key = {key_of(move): move for move in bare}
        played = [by_key[key] for key in commonest(map(key_of, bare))]
        self.commonest: Json = played[0]
        """The move played most, without its text."""
        self.constants = self._constants(played, views)
        """The known moves without their text, those most often legal first."""

    def offered(self, view: Any) -> list[Json]:
        """The moves that the view offers, in the order shown. Empty if the game lists none."""
        if self.declared:
            return [self.without_text(as_json(move)) for move in self.simulator.legal_moves(view)]
        if self.options is None:
            return []
        return [
            put(self.commonest, self.options.field, value) for value in self.options.values(as_json(view))
        ]

    def said(self) -> list[tuple[Situation, str]]:
        """The free text that the policies wrote."""
        texts = (
            (situation, at(move, path)) for situation, move in self.observations for path in self.text_fields
        )
        return [(situation, text) for situation, text in texts if text and isinstance(text, str)]

    def without_text(self, move: Json) -> Json:
        return self.with_text(move, "")

    def with_text(self, move: Json, text: str) -> Json:
        for path in self.text_fields:
            move = put(move, path, text[: self._longest[path]])
        return move

    def allowed(self, move: Json) -> int:
        """In how many of the probed situations the move is legal, with or without text."""
        return sum(
            any(legal(situation, self.with_text(move, text)) is not None for text in ("", WORDS.filler))
            for situation, _ in self.probes
        )

    def _is_text(self, path: JsonPath) -> bool:
        if self.options and path == self.options.field:
            return False
        # A field whose values never contain a space is an id, even if the rules accept any string.
        said = [value for value in self.seen.get(path, ()) if value and isinstance(value, str)]
        if said and not any(" " in value for value in said):
            return False
        probe = WORDS.probe[: self.schema.longest(path)]
        trials = [(situation, put(move, path, probe)) for situation, move in self.probes]
        return any(at(move, path) == probe and legal(situation, move) for situation, move in trials)

    def _find_options(self, views: list[Json]) -> OptionList | None:
        """Find a list in the view that always contains the value played. Only text values are matched."""
        for field, value in leaves(self.probes[0].move).items():
            if not isinstance(value, str) or not value:
                continue
            for path, part in parts(views[0]):
                if not isinstance(part, list) or not part:
                    continue
                for inner in leaves(part[0]):
                    options = OptionList(field, path, inner)
                    pairs = zip(self.probes, views, strict=True)
                    if all(at(move, field) in options.values(view) for (_, move), view in pairs):
                        return options
        return None

    def _constants(self, played: list[Json], views: list[Any]) -> list[Json]:
        moves = [move for view in views for move in self.offered(view)]
        if not self.declared:
            moves += played[:_MOST_COMBINATIONS] + self._from_schema()
        distinct = {key_of(move): move for move in moves}.values()
        counted = [(self.allowed(move), move) for move in distinct]
        return [move for count, move in sorted(counted, key=lambda pair: -pair[0]) if count]

    def _from_schema(self) -> list[Json]:
        """Every combination of the fields' values or, if that is too many, one field changed at a time."""
        values = self.schema.values()
        if math.prod(map(len, values.values())) > _MOST_COMBINATIONS:
            return [put(self.commonest, path, value) for path, some in values.items() for value in some]
        moves = []
        for combination in itertools.product(*values.values()):
            move = self.commonest
            for path, value in zip(values, combination, strict=True):
                move = put(move, path, value)
            moves.append(move)
        return moves
