"""Learns a game's moves by watching its own policies, and by asking the rules what they allow."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
from pydantic import BaseModel, ValidationError

from poc.agents.players import Decision, Player, Situation, decide_now
from poc.audit.forms import Form, Path, Schema, at, form_of, key_of, leaves, move_from, parts, put
from poc.audit.words import WORDS
from poc.errors import IllegalMove
from poc.game.moves import read_move
from poc.game.simulator import AnySimulator

_PROBED = 24
"""Situations in which each guess about the rules is tried."""
_MOST_COMBINATIONS = 64


class Sighting(NamedTuple):
    situation: Situation
    form: Form


@attrs.frozen
class Watched:
    """A player whose every move is noted."""

    player: Player
    sightings: list[Sighting]

    def decide(self, situation: Situation) -> Decision:
        decision = decide_now(self.player, situation)
        self.sightings.append(Sighting(situation, form_of(decision.move)))
        return decision


def legal(situation: Situation, form: Form) -> BaseModel | None:
    """The move, if the rules allow it now."""
    simulator, state, seat, _, _ = situation
    try:
        return read_move(simulator, state, seat, move_from(simulator.move_model, form))
    except (ValidationError, IllegalMove):
        return None


class Listing(NamedTuple):
    """A list in the view from which one field of the move is picked."""

    field: Path
    items: Path
    inner: Path

    def values(self, view: Form) -> list[Any]:
        items = at(view, self.items)
        return [at(item, self.inner) for item in items] if isinstance(items, list) else []


class Survey:
    """Which parts of a move are free text, which moves there are, and which are on offer in a view."""

    def __init__(self, simulator: AnySimulator, sightings: Sequence[Sighting]) -> None:
        self.simulator = simulator
        self.sightings = sightings
        self.schema = Schema(simulator.move_model)
        self.probes = sightings[:: math.ceil(len(sightings) / _PROBED)]
        views = [simulator.view(state, seat) for (_, state, seat, _, _), _ in self.probes]
        self.declared = any(simulator.legal_moves(view) for view in views)
        self.seen: dict[Path, list[Any]] = {}
        """By field, the values that were played."""
        for sighting in sightings:
            for path, value in leaves(sighting.form).items():
                self.seen.setdefault(path, []).append(value)
        self.listing = self._find_listing([form_of(view) for view in views])
        strings = [path for path, values in self.seen.items() if any(isinstance(v, str) for v in values)]
        self.slots = [path for path in dict.fromkeys(self.schema.texts() + strings) if self._is_text(path)]
        """Where free text goes."""
        self._longest = {path: self.schema.longest(path) for path in self.slots}
        played = Counter(key_of(self.bare(sighting.form)) for sighting in sightings)
        forms = {key_of(form): form for form in (self.bare(sighting.form) for sighting in sightings)}
        self.usual: Form = forms[played.most_common(1)[0][0]]
        """The move played most, without its text."""
        self.constants = self._constants([forms[key] for key, _ in played.most_common()], views)
        """Moves without text, those most often allowed first."""

    def offered(self, view: Any) -> list[Form]:
        """In the order shown. Empty where the game shows no list of moves."""
        if self.declared:
            return [self.bare(form_of(move)) for move in self.simulator.legal_moves(view)]
        if self.listing is None:
            return []
        return [put(self.usual, self.listing.field, value) for value in self.listing.values(form_of(view))]

    def said(self) -> list[tuple[Situation, str]]:
        """The free text that the policies wrote."""
        texts = ((situation, at(form, path)) for situation, form in self.sightings for path in self.slots)
        return [(situation, text) for situation, text in texts if text and isinstance(text, str)]

    def bare(self, form: Form) -> Form:
        return self.worded(form, "")

    def worded(self, form: Form, text: str) -> Form:
        for path in self.slots:
            form = put(form, path, text[: self._longest[path]])
        return form

    def allowed(self, form: Form) -> int:
        """In how many of the probed situations the move is legal, with or without a word."""
        return sum(
            any(legal(situation, self.worded(form, text)) is not None for text in ("", WORDS.filler))
            for situation, _ in self.probes
        )

    def _is_text(self, path: Path) -> bool:
        if self.listing and path == self.listing.field:
            return False
        # Rules that take any string for an id do not make it prose.
        said = [value for value in self.seen.get(path, ()) if value and isinstance(value, str)]
        if said and not any(" " in value for value in said):
            return False
        probe = WORDS.probe[: self.schema.longest(path)]
        trials = [(situation, put(form, path, probe)) for situation, form in self.probes]
        return any(at(form, path) == probe and legal(situation, form) for situation, form in trials)

    def _find_listing(self, views: list[Form]) -> Listing | None:
        """The first list that always held what was played. Numbers are left out: they match by chance."""
        for field, value in leaves(self.probes[0].form).items():
            if not isinstance(value, str) or not value:
                continue
            for path, part in parts(views[0]):
                if not isinstance(part, list) or not part:
                    continue
                for inner in leaves(part[0]):
                    listing = Listing(field, path, inner)
                    pairs = zip(self.probes, views, strict=True)
                    if all(at(form, field) in listing.values(view) for (_, form), view in pairs):
                        return listing
        return None

    def _constants(self, played: list[Form], views: list[Any]) -> list[Form]:
        forms = [form for view in views for form in self.offered(view)]
        if not self.declared:
            forms += played[:_MOST_COMBINATIONS] + self._from_schema()
        distinct = {key_of(form): form for form in forms}.values()
        counted = [(self.allowed(form), form) for form in distinct]
        return [form for count, form in sorted(counted, key=lambda pair: -pair[0]) if count]

    def _from_schema(self) -> list[Form]:
        """Every combination of the fields' values or, if that is too many, one field changed at a time."""
        values = self.schema.values()
        if math.prod(map(len, values.values())) > _MOST_COMBINATIONS:
            return [put(self.usual, path, value) for path, some in values.items() for value in some]
        forms = []
        for combination in itertools.product(*values.values()):
            form = self.usual
            for path, value in zip(values, combination, strict=True):
                form = put(form, path, value)
            forms.append(form)
        return forms
