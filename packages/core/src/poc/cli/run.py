"""`poc run`: compare arms on a target."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from typer import Argument

from poc.cli import flags
from poc.cli.output import Exit, say
from poc.cli.report import present
from poc.game.reading_simulator import load_reader
from poc.providers import default_model
from poc.runner.config import RunConfig
from poc.runner.plan import make_plan
from poc.scenarios.resolve import resolve_target

if TYPE_CHECKING:
    from poc.store.result import Score

_ARMS_HELP = "An engine, a policy or file.py:Name, with optional [name=value]. The first is the reference."


@flags.with_run_settings
def run(
    target: flags.TargetName,
    arms: Annotated[list[str], Argument(metavar="ARM...", help=_ARMS_HELP)],
    *,
    customer: flags.Customer = None,
    voice: flags.Voice = None,
    reader: flags.Reader = None,
    domain: flags.Domain = None,
    option: flags.Options = None,
    as_json: flags.AsJson = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    fail_if_worse: flags.FailIfWorse = False,
    **settings: Any,
) -> None:
    """Play each arm on the same scenarios and say which is better. Run it again to resume."""
    from poc.runner.compare import RunStopped, report_on
    from poc.runner.local import run_in_new_loop

    config = RunConfig.of(
        **settings, options=flags.simulator_options(option, customer, reader, voice=voice, domain=domain)
    )
    stopped = None
    # What an engine prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), config.session().active():
        plan = make_plan(resolve_target(target, config.simulator, config.options), config)
        seated = plan.arms(arms)
        varied = [config.seed, default_model(), config.seat, config.others, config.options]
        directory = config.out or _default_folder(plan.title, varied)
        try:
            if not config.scheduler:
                # Before the progress bar starts, since it would garble the bar of a first download.
                load_reader(plan.simulator)
            with _progress(plan.episodes * len(seated)) as advance:
                report = run_in_new_loop(report_on(plan, seated, directory, advance))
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
    """The default results folder. Its name includes a hash of the settings, so different runs never clash."""
    from poc.files.json_values import digest
    from poc.store.filenames import Names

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
        # Hide the bar if nothing was played, so that only the error shows.
        bar.update(task, visible=bool(bar.tasks[0].completed))
        bar.stop()
