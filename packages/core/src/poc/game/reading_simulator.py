"""The base class of a simulator whose rules depend on what a text means."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar

from pydantic import Field

from poc.game.simulator import AnySimulator, Move, Options, Simulator, State, View
from poc.reading.question import Question
from poc.reading.reader import WORDS, ChosenReader


class ReaderOptions(Options):
    """Base class of a `ReadingSimulator`'s options."""

    reader: str = Field(
        WORDS,
        min_length=1,
        max_length=200,
        description="What reads text: words, local, a provider/model or a plugin's reader.",
    )


class ReadingSimulator(Simulator[State, View, Move]):
    """A simulator that declares `questions` about text, and asks them in `sense` with `read`.

    def sense(self, state, moves):
        return self.read([(TONE, [moves["host"].text])], lambda tones: {"tone": tones[0]})
    """

    options_model: ClassVar[type[Options]] = ReaderOptions
    questions: Sequence[Question]
    """Every question that it asks. `poc exam` scores readers on those that have cases."""
    reads_moves: ClassVar[bool] = True
    """Whether the players' own text is read. False if only inputs such as news are."""

    @cached_property
    def chosen_reader(self) -> ChosenReader:
        """The reader that the `reader` option names: its `spec`, `version`, `model` and `load()`."""
        return ChosenReader(self.options.reader, self.id, self.questions)

    def read(self, asked: Sequence[tuple[Question, Sequence[str]]], then: Callable[..., Any]) -> Any:
        """Put each question to the reader, and return `then(*answers)`: one list of answers per question.

        If the reader is async, so is the result, and `sense` returns it as it is. `then` may call `read`
        again. A reader that fails raises `ReaderFailed` or `ProviderError`.
        """
        return self.chosen_reader.ask(asked, then)


def reader_of(simulator: AnySimulator) -> ChosenReader | None:
    return simulator.chosen_reader if isinstance(simulator, ReadingSimulator) else None


def load_reader(simulator: AnySimulator) -> None:
    """Raise `BadInput` now if the simulator's reader is unknown or cannot be loaded."""
    if reader := reader_of(simulator):
        reader.load()


def models_called(simulator: AnySimulator) -> list[str]:
    """The models that the simulator's own players and its reader call."""
    reader = reader_of(simulator)
    return [*simulator.models(), *([reader.model] if reader and reader.model else [])]
