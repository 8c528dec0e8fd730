"""`poc report`, and how any command presents a report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from poc.cli import flags
from poc.cli.output import Exit, print_json, say

if TYPE_CHECKING:
    from poc.report import Report


def report(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    arms: Annotated[
        list[str] | None, typer.Argument(metavar="[ARM]...", help="Only these, the first as the reference.")
    ] = None,
    metric: flags.Metric = None,
    as_json: flags.AsJson = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    fail_if_worse: flags.FailIfWorse = False,
) -> None:
    """Report on stored results."""
    from poc.runner import load_report

    stored = load_report(directory, arms=arms, metric=metric)
    raise typer.Exit(present(stored, as_json=as_json, html=html, csv=csv, fail_if_worse=fail_if_worse))


def present(
    report: Report, *, as_json: bool, html: Path | None, csv: Path | None, fail_if_worse: bool
) -> Exit:
    if as_json:
        print_json(report.to_dict())
    else:
        Console().print(report)
    for path, save in ((html, report.save_html), (csv, report.save_csv)):
        if path:
            say(f"Wrote {save(path)}", aside=True)
    if fail_if_worse and (worse := report.worse_arms()):
        say(f"Significantly worse than the first arm: {', '.join(worse)}", "red", aside=True)
        return Exit.GATE_FAILED
    return Exit.EPISODES_ERRORED if report.errors or report.unjudged else Exit.DONE
