"""`poc run`: compare arms on a target."""

from __future__ import annotations

import sys
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeAlias

import typer
from rich.console import Console
from typer import Argument

from poc.cli import flags
from poc.cli.output import Exit, say
from poc.cli.report import present, require_one_format
from poc.errors import BadInput, PocError
from poc.game.reading_simulator import load_reader
from poc.providers import default_model
from poc.runner.compare import RunStopped, report_on
from poc.runner.config import RunConfig
from poc.runner.experiment import Experiment
from poc.runner.plan import Plan, make_plan
from poc.scenarios.resolve import resolve_target

if TYPE_CHECKING:
    from poc.report import Report
    from poc.store.result import Score

TARGET_HELP = "A pack, a simulator (id or file.py:Name), a scenario file or an experiment.toml."
_ARMS_HELP = (
    "An engine, a policy or file.py:Name, with optional [name=value]. LABEL=ARM gives it a label. "
    "The first is the reference."
)
_DRY_RUN_HELP = "Play nothing. Estimate the episodes, calls, cost and the smallest difference it detects."


@flags.with_run_settings
def run(
    target: Annotated[str, Argument(metavar="PACK_OR_FILE", help=TARGET_HELP)],
    arms: Annotated[list[str] | None, Argument(metavar="ARM...", help=_ARMS_HELP)] = None,
    *,
    context: typer.Context,
    customer: flags.Customer = None,
    voice: flags.Voice = None,
    reader: flags.Reader = None,
    domain: flags.Domain = None,
    option: flags.Options = None,
    by: flags.By = None,
    as_json: flags.AsJson = False,
    markdown: flags.Markdown = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    fail_if_worse: flags.FailIfWorse = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help=_DRY_RUN_HELP)] = False,
    **settings: Any,
) -> None:
    """Play each arm on the same scenarios and say which is better. Run it again to resume."""
    require_one_format(as_json, markdown)
    options = flags.simulator_options(option, customer, reader, voice=voice, domain=domain)
    experiment, config = read_command(context, target, arms or [], settings, options)
    # What an engine prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), config.session().active():
        plan = make_plan(resolve_target(experiment.target, config.simulator, config.options), config)
        plan, seated = experiment.applied_to(plan), plan.arms(experiment.arms)
        if len(seated) < 2 and (fail_if_worse or any(gate.compares for gate in plan.design.gates)):
            from poc.report.gates import ONE_ARM

            raise BadInput(ONE_ARM)
        plan.check_attributes(by or ())
        directory = config.out or folder_for(target, plan)
        if dry_run:
            from poc.runner.dry_run import of_run

            outcome: Outcome = of_run(plan, seated, directory)
        else:
            episodes = plan.episodes * len(seated)
            outcome = play_with_progress([plan], episodes, directory, partial(report_on, plan, seated))
    conclude(outcome, by, as_json=as_json, markdown=markdown, html=html, csv=csv, fail_if_worse=fail_if_worse)


Outcome: TypeAlias = "dict[str, Any] | tuple[Report, PocError | None]"
"""A dry run's estimate, or a report and what stopped its run."""


def conclude(outcome: Outcome, by: list[str] | None, **formats: Any) -> NoReturn:
    """Present the outcome, and exit with its code."""
    if isinstance(outcome, dict):
        from poc.cli.dry_run import present_estimate

        present_estimate(outcome, as_json=formats["as_json"], markdown=formats["markdown"])
        raise typer.Exit
    report, stopped = outcome
    code = present(report.by(*by) if by else report, **formats)
    if stopped:
        say(f"Error: {stopped}", "red", aside=True)
    raise typer.Exit(Exit.EPISODES_ERRORED if stopped else code)


def is_experiment(target: str) -> bool:
    return target.lower().endswith(".toml")


def read_command(
    context: typer.Context, target: str, arms: list[str], settings: dict[str, Any], options: dict[str, Any]
) -> tuple[Experiment, RunConfig]:
    if is_experiment(target):
        experiment = Experiment.read(Path(target).expanduser(), arms)
    elif arms:
        experiment = Experiment(target, arms)
    else:
        raise BadInput(f"Name one or more arms, as in: poc {context.info_name} {target} heuristic random")
    # A flag that is typed beats the experiment file, even if its value is the default.
    typed = {name: value for name, value in settings.items() if _is_typed(context, name)}
    return experiment, experiment.config(**typed, options=options)


def _is_typed(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"


def play_with_progress(
    plans: Sequence[Plan], episodes: int, directory: Path, play: Callable[..., Coroutine[Any, Any, Report]]
) -> tuple[Report, PocError | None]:
    """The report, and why the run stopped if it ended early."""
    from poc.runner.local import run_in_new_loop

    try:
        for plan in (plan for plan in plans if not plan.config.scheduler):
            # Before the progress bar starts, since it would garble the bar of a first download.
            load_reader(plan.simulator)
        with _progress(episodes) as (played, judged):
            return run_in_new_loop(play(directory, played, judged)), None
    except RunStopped as error:
        return error.report, error
    except KeyboardInterrupt:
        say(f"Interrupted. Results so far are in {directory}; the same command resumes.", aside=True)
        raise typer.Exit(Exit.INTERRUPTED) from None


def folder_for(target: str, plan: Plan, suffix: str = "") -> Path:
    """The default results folder. Its name includes a hash of the settings, so different runs never clash."""
    from poc.files.json_values import digest
    from poc.store.filenames import Names
    from poc.store.folder import DEFAULT_RESULTS

    config, name = plan.config, target if is_experiment(target) else plan.title
    setup = [config.seed, default_model(), config.seat, config.others, config.options]
    path = Path(name)
    # Many scenario files share a name such as scenarios.json.
    stem = f"{path.resolve().parent.name}-{path.stem}".lstrip("-") if path.is_file() else name
    return Path(DEFAULT_RESULTS, Names().of(stem + suffix) + (f"-{digest(setup)[:6]}" if any(setup) else ""))


@contextmanager
def _progress(total: int) -> Iterator[tuple[Callable[[Score], None], Callable[[], None]]]:
    from rich import progress

    columns = [
        progress.TextColumn("{task.fields[doing]}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("episodes{task.description}"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    ]
    bar = progress.Progress(*columns, console=Console(stderr=True))
    task, errors = bar.add_task("", total=total, doing="Playing"), 0
    judging = bar.add_task("", total=total, doing="Judging", visible=False)

    def advance(score: Score) -> None:
        nonlocal errors
        errors += score.outcome == "error"
        bar.update(task, advance=1, description=f", {errors} errored" if errors else "")

    bar.start()
    try:
        yield advance, lambda: bar.update(judging, advance=1, visible=True)
    finally:
        # Hide the bar if nothing was played, so that only the error shows.
        bar.update(task, visible=bool(bar.tasks[0].completed))
        bar.stop()
