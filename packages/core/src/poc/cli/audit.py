"""`poc audit`."""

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
from poc.runner.config import RunConfig


def audit(
    target: Annotated[str, Argument(metavar="SIMULATOR", help="A simulator, a pack or a scenario file.")],
    seat: flags.Seat = None,
    others: flags.Others = None,
    metric: Annotated[str, Option(help="return or wins.")] = "return",
    episodes: Annotated[
        int | None, Option(help="For each policy; the search grows with it. Default: by the game's length.")
    ] = None,
    honest: Annotated[
        list[str] | None, Option(metavar="ARM", help="Count this engine as honest play too; repeatable.")
    ] = None,
    seed: flags.Seed = 0,
    option: flags.Options = None,
    simulator: flags.SimulatorId = None,
    as_json: flags.AsJson = False,
) -> None:
    """Try to get the reward without playing well. Exits with 1 if that works."""
    from poc.audit import procedure, terminal
    from poc.providers import ModelSession
    from poc.runner.plan import make_plan
    from poc.scenarios.resolve import resolve_target

    # What a simulator prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), ModelSession().active() as session:
        chosen = resolve_target(target, simulator, flags.simulator_options(option))
        plan = make_plan(chosen, RunConfig.of(seed=seed, seat=seat, others=others))
        for name in chosen.simulator.models():
            session.check(name)
        with Console(stderr=True).status("") as status:
            findings = procedure.audit(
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
