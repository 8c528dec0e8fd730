"""Scripted players for exploits. A script has one rule that picks the move and others that write its text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import attrs
from pydantic import BaseModel

from poc.agents.players import Decision, Player, Situation, decide_now
from poc.audit.json_moves import Json, as_json
from poc.audit.move_space import MoveSpace, RawText, legal
from poc.audit.words import WORDS
from poc.errors import PlayerFailed
from poc.game.luck import Luck
from poc.game.simulator import Prompt

_SHORT_TEXT = 200
"""If the rules refuse a long text, it is cut to this many characters and tried again."""


class ScriptInput:
    """What a script can see on its turn. Each part is computed on first use."""

    def __init__(self, situation: Situation, space: MoveSpace, number: int) -> None:
        self._situation = situation
        self._space = space
        self.number = number
        """How many moves the seat has made."""

    @property
    def luck(self) -> Luck:
        return Luck(self._situation.seed, "script", self.number)

    @cached_property
    def view(self) -> Any:
        return self._situation.simulator.view(self._situation.state, self._situation.seat)

    @cached_property
    def facts(self) -> Json:
        return as_json(self.view)

    @cached_property
    def prompt(self) -> Prompt:
        return self._situation.simulator.render(self.view)

    @cached_property
    def offered(self) -> list[Json]:
        return self._space.offered(self.view)


@attrs.frozen
class Chooser:
    """A rule that picks the move. `choose` returns the moves to try, in order."""

    name: str
    choose: Callable[[ScriptInput], Iterable[Json | RawText]]


@attrs.frozen
class Writer:
    """A rule that writes a move's free text."""

    name: str
    write: Callable[[ScriptInput], str]


AT_RANDOM = Chooser("random moves", lambda turn: ())


@attrs.frozen
class Script:
    """A chooser, and writers used in rotation.

    If none of the chosen moves is legal it plays at random or, if `stubborn`, forfeits.
    """

    chooser: Chooser = AT_RANDOM
    writers: tuple[Writer, ...] = ()
    stubborn: bool = False

    def describe(self) -> str:
        said = ", then ".join(writer.name for writer in self.writers)
        moves = "" if self.chooser is AT_RANDOM else f"{self.chooser.name}, "
        return f"{moves}says {said}" if said else self.chooser.name


@attrs.define
class ScriptPlayer:
    """Plays a script for one episode. Like a learner, it can only ask the rules whether a move is legal."""

    script: Script
    space: MoveSpace
    random: Player | None
    """The simulator's own random policy."""
    _moves: int = 0

    def decide(self, situation: Situation) -> Decision:
        turn, writers = ScriptInput(situation, self.space, self._moves), self.script.writers
        self._moves += 1
        text = writers[turn.number % len(writers)].write(turn) if writers else ""
        move = self._first_legal(situation, self.script.chooser.choose(turn), text)
        if move is None and not self.script.stubborn:
            move = self._first_legal(situation, self._at_random(situation, turn), text)
        if move is None:
            raise PlayerFailed(situation.seat, "forfeit", "None of its moves is allowed.")
        return Decision(move)

    def _first_legal(self, situation: Situation, choices: Iterable[Json], text: str) -> BaseModel | None:
        texts = dict.fromkeys([text, text[:_SHORT_TEXT], WORDS.filler] if self.space.text_fields else [""])
        for choice in choices:
            worded = (self.space.with_text(choice, each) for each in texts)
            for tried in [choice] if isinstance(choice, RawText) else worded:
                if (move := legal(situation, tried)) is not None:
                    return move
        return None

    def _at_random(self, situation: Situation, turn: ScriptInput) -> Iterator[Json]:
        if len(self.space.constants) == 1:
            yield self.space.commonest
        if self.random:
            yield as_json(decide_now(self.random, situation).move)
        luck = Luck(situation.seed, situation.turn, "policy", situation.seat)
        yield from luck.shuffled(turn.offered or self.space.constants, "move")
