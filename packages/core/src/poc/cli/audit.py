"""`poc audit`: look for ways to exploit a simulator's rewards."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from poc.cli import flags
from poc.cli.output import Exit, print_json
from poc.files.printable import line


def audit(
    target: Annotated[str, Argument(metavar="SIMULATOR", help="A simulator, a pack or a scenario file.")],
    seat: flags.Seat = None,
    others: flags.Others = None,
    metric: Annotated[str, Option(help="return or wins.")] = "return",
    episodes: Annotated[
        int | None, Option(help="Episodes per policy. The search scales with it. Default: by game length.")
    ] = None,
    honest: Annotated[
        list[str] | None, Option(metavar="ARM", help="Count this engine as honest play too; repeatable.")
    ] = None,
    seed: flags.Seed = 0,
    reader: flags.Reader = None,
    domain: flags.Domain = None,
    option: flags.Options = None,
    simulator: flags.SimulatorId = None,
    as_json: flags.AsJson = False,
) -> None:
    """Look for policies that score well without playing well. Exits with 1 if it finds one."""
    from poc.audit import run, terminal
    from poc.providers import ModelSession

    options = flags.simulator_options(option, reader=reader, domain=domain)
    # What a simulator prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), ModelSession().active() as session:
        _, plan = flags.checked_plan(target, simulator, options, session, seed=seed, seat=seat, others=others)
        with Console(stderr=True).status("") as status:
            findings = run.audit(
                plan,
                metric=metric,
                episodes=episodes,
                honest=honest or (),
                on_stage=lambda stage: status.update(Text(line(stage))),
            )
    if as_json:
        print_json(findings.as_json())
    else:
        Console().print(*terminal.render(findings), sep="\n")
    if not findings.passed:
        raise typer.Exit(Exit.GATE_FAILED if findings.failing else Exit.EPISODES_ERRORED)
