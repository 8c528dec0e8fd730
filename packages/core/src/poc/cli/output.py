"""Printing and exit codes for commands."""

from __future__ import annotations

import json
from enum import IntEnum
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from poc.files.printable import printable

if TYPE_CHECKING:
    from poc.report.tables import TextTable


class Exit(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    EPISODES_ERRORED = 3
    INTERRUPTED = 130


def say(text: object = "", style: str = "", *, aside: bool = False) -> None:
    """Print text literally, ignoring markup and escape codes. `aside=True` prints to standard error."""
    Console(stderr=aside).print(Text(printable(text), style), soft_wrap=True)


def print_table(table: TextTable) -> None:
    from poc.report.terminal import titled

    console = Console()
    for part in titled(table, console.width):
        console.print(part)


def print_json(value: object) -> None:
    """Print strict JSON on standard output, for `--json`."""
    print(json.dumps(value, indent=2, allow_nan=False))
