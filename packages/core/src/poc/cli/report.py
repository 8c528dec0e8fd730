"""`poc report`, and how any command presents a report."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from poc.cli import flags
from poc.cli.output import Exit, print_json, say
from poc.errors import BadInput

if TYPE_CHECKING:
    from poc.report import Report


_ARMS_HELP = (
    "Only these arms, the first as the reference. Or a newer results folder, whose arms are each compared "
    "with their old results; arms may follow it, and OLD=NEW matches two labels."
)
_EXITS = {"failed": Exit.GATE_FAILED, "unchecked": Exit.BAD_INPUT, "incomplete": Exit.EPISODES_ERRORED}


def report(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    arms: Annotated[list[str] | None, typer.Argument(metavar="[NEW_DIR] [ARM]...", help=_ARMS_HELP)] = None,
    metric: flags.Metric = None,
    by: flags.By = None,
    as_json: flags.AsJson = False,
    markdown: flags.Markdown = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    fail_if_worse: flags.FailIfWorse = False,
) -> None:
    """Report on stored results, or compare a new run with an old one."""
    from poc.runner import compare_runs, load_report

    require_one_format(as_json, markdown)
    if markdown and arms and arms[-1].endswith(".md"):
        raise BadInput(f"--markdown takes no file. Write --markdown > {arms[-1]}")
    if arms and _names_a_run(arms[0], directory):
        stored = compare_runs(directory, arms[0], arms=arms[1:], metric=metric)
    else:
        stored = load_report(directory, arms=arms, metric=metric)
    stored = stored.by(*by) if by else stored
    raise typer.Exit(
        present(stored, as_json=as_json, markdown=markdown, html=html, csv=csv, fail_if_worse=fail_if_worse)
    )


def _names_a_run(word: str, directory: Path) -> bool:
    """Whether the word is a second folder. An arm of the first folder wins over a folder of that name."""
    from poc.runner.load import stored_arms
    from poc.store.manifest import Manifest

    is_folder = os.path.isdir(word)  # noqa: PTH112 - never raises for an odd name
    is_path = "/" in word and not any(sign in word for sign in ":[")
    return (is_folder or is_path) and word not in (*stored_arms(directory), *Manifest.read(directory).arms)


def require_one_format(as_json: bool, markdown: bool) -> None:
    if as_json and markdown:
        raise BadInput("Give either --json or --markdown, not both.")


def present(
    report: Report,
    *,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    fail_if_worse: bool,
    markdown: bool = False,
) -> Exit:
    from poc.report.report import findings_of

    # Release 0.1.0 let the flag pass on one run of any size, and smoke tests in CI rely on that.
    findings = findings_of(report)
    as_released = not findings.matched and not any(gate.fail_if_worse for gate in findings.design.gates)
    if fail_if_worse:
        report.add_gate(fail_if_worse=True)
    if as_json:
        print_json(report.to_dict())
    elif markdown:
        print(report.to_markdown())
    else:
        Console().print(report)
    for path, save in ((html, report.save_html), (csv, report.save_csv)):
        if path:
            say(f"Wrote {save(path)}", aside=True)
    codes = []
    for gate in findings_of(report).gates:
        which = f"for {gate.arm}: {gate.rule}. {gate.found}"
        if not gate.can_fail and (gate.status == "passed" or (gate.status == "unchecked" and as_released)):
            say(f"Warning: The gate proves nothing {which}", "yellow", aside=True)
        elif gate.status != "passed":
            say(f"Gate {gate.status} {which}", "red", aside=True)
            codes.append(_EXITS[gate.status])
    return min(codes, default=Exit.EPISODES_ERRORED if report.errors or report.unjudged else Exit.DONE)
