"""`poc new`: create a plugin package from a template."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from poc.cli.output import say


def new(
    kind: Annotated[
        Literal["engine", "simulator", "pack"],
        typer.Argument(metavar="engine|simulator|pack", case_sensitive=False, help="What the plugin offers."),
    ],
    folder: Annotated[
        Path, typer.Argument(metavar="NAME", help="The folder to create. Its name is the plugin's id.")
    ],
    simulator: Annotated[
        str | None, typer.Option(help="The simulator a pack is for. Default: sales.")
    ] = None,
) -> None:
    """Create a working plugin package, with tests."""
    from poc.game.simulator import SIMULATORS
    from poc.scaffold.package import write_package
    from poc.scenarios.packs import DEFAULT_SIMULATOR

    for path in write_package(kind, folder.expanduser(), simulator):
        say(f"Wrote {path}")
    say("Next:", "bold")
    place = shlex.quote(str(folder.expanduser()))
    for command in (f"cd {place}", 'pip install -e ".[test]"', "pytest", f"poc check {folder.name}"):
        say(f"  {command}")
    if kind != "simulator" and not SIMULATORS.has(simulator or DEFAULT_SIMULATOR):
        warning = f"Warning: it needs the {DEFAULT_SIMULATOR} simulator, which is not installed."
        say(warning, "yellow", aside=True)
