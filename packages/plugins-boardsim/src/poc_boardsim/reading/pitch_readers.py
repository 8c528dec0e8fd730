"""Adapts pitch readers, which take a whole pitch and return `Claim`s, to core's readers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Protocol

import attrs

from poc import BadInput, reading
from poc.reading import Answer, Question, ReaderSpec
from poc_boardsim.topics import Claim, labels_of

ENTRY_POINT_GROUP = "strategist.boardsim_readers"


class Reader(Protocol):
    """Turns a pitch into claims, and leaves it to the board to say which are true.

    One instance serves every game in the process. Its claims are recorded, so a replay does not ask it again.
    """

    def read(self, pitch: str, decision: str, rivals: Sequence[str]) -> Iterable[Claim]:
        """What the pitch claims about the option `decision`. `rivals` are the other two options' ids."""
        ...


@attrs.frozen
class _Adapter:
    reader: Reader

    def read(self, texts: Sequence[str], question: Question) -> list[Answer]:
        decision, rivals = question.context.get("decision", ""), question.context.get("rivals", [])
        return [labels_of(self.reader.read(text, decision, rivals)) for text in texts]


@attrs.frozen(eq=False)
class PitchReaderFactory:
    """The factory of a pitch reader's `ReaderSpec`. Such a reader answers only the `claims` question."""

    build: Callable[[], Reader]

    def __call__(self) -> _Adapter:
        return _Adapter(self.build())


def register_reader(name: str, factory: Callable[[], Reader]) -> None:
    """Make `reader=name` available in this process. `factory` is called once, at first use."""
    if name == "lexical":
        raise BadInput("There is already a reader named 'lexical'. Give yours another name.")
    reading.register_reader(_spec(name, factory))


def installed_readers() -> list[ReaderSpec]:
    """`semantic`, and the readers in the entry-point group. None is imported until it is used."""
    from importlib_metadata import entry_points

    return [
        _spec("semantic", _semantic, "Matches phrases, and some paraphrase. Downloads 90 MB once."),
        *(_spec(entry.name, partial(_load, entry.load)) for entry in entry_points(group=ENTRY_POINT_GROUP)),
    ]


def _spec(name: str, build: Callable[[], Reader], description: str = "") -> ReaderSpec:
    return ReaderSpec(name, PitchReaderFactory(build), description=description, simulators=("boardsim",))


def _load(load_factory: Callable[[], Any]) -> Any:
    return load_factory()()


def _semantic() -> Reader:
    from poc_boardsim.reading.encoder import Encoder
    from poc_boardsim.reading.semantic import SemanticReader

    return SemanticReader(Encoder())
