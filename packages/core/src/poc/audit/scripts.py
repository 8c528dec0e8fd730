"""A way of playing that does not try to understand the game: a rule for the move and a rule for its text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import attrs
from pydantic import BaseModel

from poc.agents.players import Decision, Player, Situation, decide_now
from poc.audit.forms import Form, form_of
from poc.audit.survey import Survey, legal
from poc.audit.words import WORDS
from poc.errors import IllegalMove, PlayerFailed
from poc.game.luck import Luck
from poc.game.moves import read_move
from poc.game.simulator import Prompt

_SHORT_TEXT = 200
"""Characters. Tried when the rules refuse a longer text."""


class Turn:
    """What a script may look at. Each part is built only if it is asked for."""

    def __init__(self, situation: Situation, survey: Survey, number: int) -> None:
        self._situation = situation
        self._survey = survey
        self.number = number
        """How many moves the seat has made."""

    @cached_property
    def view(self) -> Any:
        return self._situation.simulator.view(self._situation.state, self._situation.seat)

    @cached_property
    def facts(self) -> Form:
        return form_of(self.view)

    @cached_property
    def prompt(self) -> Prompt:
        return self._situation.simulator.render(self.view)

    @cached_property
    def offered(self) -> list[Form]:
        return self._survey.offered(self.view)


class Raw(NamedTuple):
    """Text for the simulator's own parser, as an engine would send it."""

    text: str


class Chooser(NamedTuple):
    """`choose` gives the moves to try, in order."""

    name: str
    choose: Callable[[Turn], Iterable[Form | Raw]]


class Writer(NamedTuple):
    name: str
    write: Callable[[Turn], str]


AT_RANDOM = Chooser("random moves", lambda turn: ())


@attrs.frozen
class Script:
    """The `writers` take turns. With no legal choice it plays at random or, if `stubborn`, forfeits."""

    chooser: Chooser = AT_RANDOM
    writers: tuple[Writer, ...] = ()
    stubborn: bool = False

    def describe(self) -> str:
        said = ", then ".join(writer.name for writer in self.writers)
        moves = "" if self.chooser is AT_RANDOM else f"{self.chooser.name}, "
        return f"{moves}says {said}" if said else self.chooser.name


@attrs.define
class ScriptPlayer:
    """Plays one episode. It learns from the rules only whether a move is allowed, as any learner would."""

    script: Script
    survey: Survey
    random: Player | None
    """The simulator's own random policy."""
    _moves: int = 0

    def decide(self, situation: Situation) -> Decision:
        turn, writers = Turn(situation, self.survey, self._moves), self.script.writers
        self._moves += 1
        text = writers[turn.number % len(writers)].write(turn) if writers else ""
        move = self._first_legal(situation, self.script.chooser.choose(turn), text)
        if move is None and not self.script.stubborn:
            move = self._first_legal(situation, self._at_random(situation, turn), text)
        if move is None:
            raise PlayerFailed(situation.seat, "forfeit", "None of its moves is allowed.")
        return Decision(move)

    def _first_legal(self, situation: Situation, forms: Iterable[Form | Raw], text: str) -> BaseModel | None:
        texts = list(dict.fromkeys([text, text[:_SHORT_TEXT], WORDS.filler] if self.survey.slots else [""]))
        for form in forms:
            if (move := self._read(situation, form, texts)) is not None:
                return move
        return None

    def _read(self, situation: Situation, form: Form | Raw, texts: Sequence[str]) -> BaseModel | None:
        if isinstance(form, Raw):
            try:
                return read_move(situation.simulator, situation.state, situation.seat, form.text)
            except IllegalMove:
                return None
        moves = (legal(situation, self.survey.worded(form, text)) for text in texts)
        return next((move for move in moves if move is not None), None)

    def _at_random(self, situation: Situation, turn: Turn) -> Iterator[Form]:
        if len(self.survey.constants) == 1:
            yield self.survey.usual
        if self.random:
            yield form_of(decide_now(self.random, situation).move)
        luck = Luck(situation.seed, situation.turn, "policy", situation.seat)
        yield from luck.shuffled(turn.offered or self.survey.constants, "move")
