"""`poc judge`: score stored episodes with checks, and test the judges against a person's labels."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from typer import Option

from poc.cli import flags
from poc.cli.output import Exit, say
from poc.cli.report import present, require_one_format
from poc.errors import BadInput
from poc.runner.config import RunConfig


def judge(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    *,
    checks: flags.Checks = None,
    sample: Annotated[
        Path | None, Option(metavar="FILE", help="Write a blind random sample to label, as CSV.")
    ] = None,
    size: Annotated[int, Option(min=1, help="The scenarios in the sample.")] = 50,
    only: Annotated[
        list[str] | None, Option(metavar="CHECK", help="Sample for this check alone; repeatable.")
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Store the labels of a filled-in sample.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="P/M", help="The model for rubrics that name none. Default: POC_MODEL.")
    ] = None,
    concurrency: Annotated[int | None, Option(min=1, help="Episodes judged at once.")] = None,
    timeout: Annotated[float | None, Option(help="Seconds that a function has for one episode.")] = None,
    prices: flags.Prices = None,
    max_tokens: flags.MaxTokens = None,
    max_cost: flags.MaxCost = None,
    cache: flags.Cache = None,
    metric: flags.Metric = None,
    by: flags.By = None,
    as_json: flags.AsJson = False,
    markdown: flags.Markdown = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    fail_if_worse: flags.FailIfWorse = False,
) -> None:
    """Score stored episodes with checks, without playing them again. Run it again to resume."""
    from poc.runner import load_report

    if not (checks or sample or labels):
        raise BadInput("Give --checks FILE to judge, --sample FILE to draw a sample, or --labels FILE.")
    require_one_format(as_json, markdown)
    if only and not sample:
        raise BadInput("--only picks the checks of a sample, so it goes with --sample FILE.")
    spending = {"prices": prices, "max_tokens": max_tokens, "max_cost": max_cost, "cache": cache}
    config = RunConfig.of(model=model, concurrency=concurrency, timeout=timeout, **spending)
    stopped = _judge(directory, checks, config) if checks else None
    if labels:
        _store_labels(directory, labels)
    if sample:
        _write_sample(directory, sample, size, only or [])
    code = Exit.DONE
    if checks or labels or by or as_json or markdown or html or csv or fail_if_worse:
        report = load_report(directory, metric=metric)
        report = report.by(*by) if by else report
        code = present(
            report, as_json=as_json, markdown=markdown, html=html, csv=csv, fail_if_worse=fail_if_worse
        )
    if stopped:
        say(f"Error: Judging stopped: {stopped} What was judged is kept.", "red", aside=True)
    raise typer.Exit(Exit.EPISODES_ERRORED if stopped else code)


def _judge(directory: Path, file: Path, config: RunConfig) -> Exception | None:
    """Returns why judging stopped early, if it did."""
    from poc.judges.checks import load_checks
    from poc.judges.episodes import result_files
    from poc.judges.judging import run_checks
    from poc.runner.local import run_in_new_loop

    # What a function prints must not end up among the JSON.
    with redirect_stdout(sys.stderr), config.session().active() as session:
        checks, files = load_checks(file), result_files(directory)
        try:
            with _progress(len(files)) as advance:
                run_in_new_loop(
                    run_checks(
                        directory,
                        checks,
                        files,
                        concurrency=config.concurrency,
                        timeout_s=config.timeout,
                        on_file=advance,
                    )
                )
        except KeyboardInterrupt:
            say("Interrupted. What was judged is kept; the same command resumes.", aside=True)
            raise typer.Exit(Exit.INTERRUPTED) from None
    return session.stopped


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    from rich import progress

    columns = [progress.TextColumn("Judging"), progress.BarColumn(), progress.MofNCompleteColumn()]
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)


def _store_labels(directory: Path, file: Path) -> None:
    from poc.judges.label_file import read_labels
    from poc.judges.labels import store_labels
    from poc.report.text import count

    labels, skipped = read_labels(file)
    store_labels(directory, labels)
    say(f"Stored {count(len(labels), 'label')} from {file}.", aside=True)
    if skipped:
        say(
            f"Warning: {count(skipped, 'row')} above the last label had none. Skipping the hard cases "
            "makes the sample less than random, and biases the corrected figures.",
            "yellow",
            aside=True,
        )


def _write_sample(directory: Path, file: Path, size: int, checks: list[str]) -> None:
    from poc.judges.label_file import write_sample
    from poc.judges.labels import blind_sample
    from poc.report.text import count

    items = blind_sample(directory, size, checks=checks)
    write_sample(file, items)
    say(
        f"Wrote {count(len(items), 'row')} to {file}. From the top, write yes or no in the label column. "
        f"Then run: poc judge {directory} --labels {file}",
        aside=True,
    )
