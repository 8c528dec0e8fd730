"""`poc new`: create a plugin package or a domain from a template."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from poc.cli.output import say


def new(
    kind: Annotated[
        Literal["engine", "simulator", "pack", "domain"],
        typer.Argument(metavar="engine|simulator|pack|domain", case_sensitive=False, help="What to create."),
    ],
    folder: Annotated[
        Path, typer.Argument(metavar="NAME", help="The folder to create. Its name is the plugin's id.")
    ],
    simulator: Annotated[
        str | None, typer.Option(help="The simulator a pack is for. Default: sales.")
    ] = None,
    seats: Annotated[
        int | None, typer.Option(metavar="1|2", help="How many play the simulator. Default: 1.")
    ] = None,
) -> None:
    """Create a working plugin package with tests, or a domain.toml with a pack to try it on."""
    from poc.game.simulator import SIMULATORS
    from poc.scaffold.package import write_package
    from poc.scenarios.packs import DEFAULT_SIMULATOR

    for path in write_package(kind, folder.expanduser(), simulator, seats):
        say(f"Wrote {path}")
    say("Next:", "bold")
    place = shlex.quote(str(folder.expanduser()))
    steps = [f"cd {place}", 'pip install -e ".[test]"', "pytest", f"poc check {folder.name}"]
    if seats == 2:
        steps.append(f"poc tournament {folder.name} random heuristic plus-one plus-two")
    if kind == "domain":
        steps = [f"poc check {place}", f"poc play {place}", f"poc run {place} baseline heuristic"]
    for command in steps:
        say(f"  {command}")
    if kind != "simulator" and not SIMULATORS.has(simulator or DEFAULT_SIMULATOR):
        warning = f"Warning: it needs the {DEFAULT_SIMULATOR} simulator, which is not installed."
        say(warning, "yellow", aside=True)
