"""`poc export`: write played episodes as training data."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from poc.cli import flags
from poc.cli.output import say
from poc.errors import BadInput
from poc.files.atomic import replacing

_NO_PAIRS = (
    "A pair needs two episodes of one world that diverge at the seat's move and end with different returns."
)


def export(
    sources: Annotated[
        list[Path], Argument(metavar="DIR_OR_FILE...", help="Results folders, results or records.")
    ],
    form: Annotated[
        Literal["chat", "pairs"],
        Option("--format", case_sensitive=False, help="Chats to imitate, or preference pairs."),
    ] = "chat",
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    arms: Annotated[
        list[str] | None, Option("--arm", metavar="ARM", help="Only this arm; repeatable.")
    ] = None,
    seat: Annotated[str | None, Option(help="Whose moves. Default: the seat that was tested.")] = None,
    min_return: Annotated[
        float | None, Option(help="Chats: only episodes with at least this return.")
    ] = None,
    wins_only: Annotated[bool, Option("--wins-only", help="Chats: only episodes that were won.")] = False,
    margin: Annotated[float, Option(help="Pairs: the returns must differ by more than this.")] = 0.0,
    meta: Annotated[bool, Option(help="Add a `meta` object that says where each line is from.")] = True,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace FILE if it exists.")] = False,
    simulator: flags.SimulatorFile = None,
) -> None:
    """Write played episodes as JSON Lines to train a model on."""
    from poc.scenarios.simulator_files import find_simulator
    from poc.training.export import chats, pairs
    from poc.training.finished_episodes import EpisodeLoader

    if (margin and form == "chat") or (form == "pairs" and (wins_only or min_return is not None)):
        raise BadInput("--min-return and --wins-only are for chats, and --margin is for --format pairs.")
    if out and out.exists() and not (overwrite and out.is_file()):
        raise BadInput(f"{out} exists already. Name another file, or pass --overwrite to replace a file.")
    if simulator:
        find_simulator(simulator)
    loader = EpisodeLoader(seat, arms or ())
    if form == "chat":
        rows = chats(loader, sources, min_return, wins_only, None)
    else:
        rows = pairs(loader, sources, margin, None)
    count = _write(_lines(rows, meta), out)
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in loader.left_out.items())
    left_out = f" Left out: {reasons}." if reasons else ""
    if not count:
        raise BadInput(f"There is nothing to export.{left_out}{f' {_NO_PAIRS}' if form == 'pairs' else ''}")
    where = f" to {out}" if out else ""
    say(f"Wrote {count:,} {'chats' if form == 'chat' else 'pairs'}{where}.{left_out}", aside=True)


def _lines(rows: Iterable[dict[str, Any]], meta: bool) -> Iterator[str]:
    """The rows as ASCII JSON lines, since some tools also split lines at Unicode line separators."""
    for row in rows:
        yield json.dumps({name: value for name, value in row.items() if meta or name != "meta"}) + "\n"


def _write(lines: Iterator[str], out: Path | None) -> int:
    """Write the lines to standard output or, atomically, to `out`. Returns how many there were."""
    if out is None:
        return sum(bool(sys.stdout.write(line)) for line in lines)
    if (first := next(lines, None)) is None:
        return 0
    with replacing(out) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        return sum(bool(file.write(line)) for line in chain([first], lines))
