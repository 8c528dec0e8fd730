"""`poc run`."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from typer import Argument, Option

from poc.cli import flags
from poc.cli.output import Exit, say
from poc.cli.reporting import present
from poc.players.seated import DEFAULT_TIMEOUT_S

if TYPE_CHECKING:
    from poc.report import Report
    from poc.results import Score

_ARMS_HELP = "An engine, a policy or file.py:Name, with optional [name=value]. The first is the reference."


def run(
    target: flags.TargetName,
    arms: Annotated[list[str], Argument(metavar="ARM...", help=_ARMS_HELP)],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: under ./benchmark_results.")] = None,
    seed: flags.Seed = 0,
    repeats: Annotated[int, Option(help="Episodes per scenario and arm.")] = 1,
    limit: Annotated[int | None, Option(help="Play only this many scenarios, or this many worlds.")] = None,
    model: flags.Model = None,
    customer: flags.Customer = None,
    seat: flags.Seat = None,
    others: flags.Others = None,
    metric: flags.Metric = None,
    concurrency: Annotated[int | None, Option(help="Episodes at once in a process. Default: to 64.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Play in this many local processes.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
    until_decided: Annotated[bool, Option("--until-decided", help="Stop once there is a winner.")] = False,
    timeout: Annotated[float, Option(help="Seconds a player has for one move.")] = DEFAULT_TIMEOUT_S,
    option: flags.Options = None,
    simulator: flags.SimulatorId = None,
    prices: Annotated[Path | None, Option(metavar="FILE", help="A price table, to count cost.")] = None,
    max_tokens: Annotated[int | None, Option(help="Stop once the run has used this many tokens.")] = None,
    max_cost: Annotated[float | None, Option(help="Stop once the run has cost this much.")] = None,
    cache: Annotated[Path | None, Option(metavar="DIR", help="Keep model replies here for reuse.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace results of a different setup.")] = False,
    as_json: flags.AsJson = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    fail_if_worse: flags.FailIfWorse = False,
) -> None:
    """Play each arm on the same scenarios and say which is better. Run it again to resume."""
    from poc.providers import ModelSession, default_model
    from poc.runner import make_plan
    from poc.runner.comparison import RunStopped, report_on
    from poc.target import resolve_target

    options = flags.simulator_options(option, customer)
    how = {"concurrency": concurrency, "workers": workers, "scheduler": scheduler, "overwrite": overwrite}
    stopped = None
    # What an engine prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), ModelSession(model, prices, max_tokens, max_cost, cache).active():
        chosen = resolve_target(target, simulator, options)
        plan = make_plan(
            chosen,
            seed=seed,
            repeats=repeats,
            limit=limit,
            seat=seat,
            others=others,
            timeout=timeout,
            until_decided=until_decided,
        )
        seated = plan.arms(arms)
        directory = out or _default_folder(chosen.name, [seed, default_model(), seat, others, options])
        try:
            with _progress(plan.episodes * len(seated)) as advance:
                report = _run(report_on(plan, seated, directory, metric, on_score=advance, **how))
        except RunStopped as error:
            report, stopped = error.report, error
        except KeyboardInterrupt:
            say(f"Interrupted. Results so far are in {directory}; the same command resumes.", aside=True)
            raise typer.Exit(Exit.INTERRUPTED) from None
    code = present(report, as_json=as_json, html=html, csv=csv, fail_if_worse=fail_if_worse)
    if stopped:
        say(f"Error: {stopped}", "red", aside=True)
    raise typer.Exit(Exit.EPISODES_ERRORED if stopped else code)


def _default_folder(name: str, setup: list[Any]) -> Path:
    """Another seed, model or option gets a folder of its own, so trying one never meets a refusal."""
    from poc.runner.fingerprint import digest
    from poc.runner.names import Names

    path = Path(name)
    # Many scenario files share a name such as scenarios.json.
    stem = f"{path.resolve().parent.name}-{path.stem}".lstrip("-") if path.is_file() else name
    return Path("benchmark_results", Names().of(stem) + (f"-{digest(setup)[:6]}" if any(setup) else ""))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[Score], None]]:
    from rich import progress

    columns = [
        progress.TextColumn("Playing"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("episodes{task.description}"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    ]
    bar = progress.Progress(*columns, console=Console(stderr=True))
    task, errors = bar.add_task("", total=total), 0

    def advance(score: Score) -> None:
        nonlocal errors
        errors += score.outcome == "error"
        bar.update(task, advance=1, description=f", {errors} errored" if errors else "")

    bar.start()
    try:
        yield advance
    finally:
        # A run that was refused shows its reason alone.
        bar.update(task, visible=bool(bar.tasks[0].completed))
        bar.stop()


def _run(work: Coroutine[Any, Any, Report]) -> Report:
    from poc.runner.here import close_loop

    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(work)
    finally:
        close_loop(loop)
