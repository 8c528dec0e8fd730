"""The readers by name. One that cannot be loaded is an error: no other ever stands in for it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

from poc import BadInput
from poc.errors import Unknown
from poc_boardsim.topics import Claim

ENTRY_POINT_GROUP = "strategist.boardsim_readers"


class Reader(Protocol):
    """Turns a pitch into claims, and leaves it to the board to say which are true.

    One instance serves every game in the process. Its claims are recorded, so a replay does not ask it again.
    """

    def read(self, pitch: str, decision: str, rivals: Sequence[str]) -> Iterable[Claim]:
        """What the pitch claims about the option `decision`. `rivals` are the other two options' ids."""
        ...


def _lexical() -> Reader:
    from poc_boardsim.reading.lexical import LexicalReader

    return LexicalReader()


def _semantic() -> Reader:
    from poc_boardsim.reading.encoder import Encoder
    from poc_boardsim.reading.semantic import SemanticReader

    return SemanticReader(Encoder())


_FACTORIES: dict[str, Callable[[], Reader]] = {"lexical": _lexical, "semantic": _semantic}


def register_reader(name: str, factory: Callable[[], Reader]) -> None:
    """Make `reader=name` available in this process. `factory` is called once, at first use."""
    if name in _FACTORIES:
        raise BadInput(f"There is already a pitch reader named {name!r}.")
    _FACTORIES[name] = factory


@cache
def get_reader(name: str) -> Reader:
    if name in _FACTORIES:
        return _FACTORIES[name]()
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        raise Unknown.among("pitch reader", name, {*_FACTORIES, *installed.names})
    reader: Reader = installed[name].load()()
    return reader
