"""`poc check`: run the conformance checks on a plugin or a pack."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

from poc.cli import flags
from poc.cli.output import Exit, print_json, say

if TYPE_CHECKING:
    from poc.conformance import Finding

_MARKS = {"passed": ("ok  ", ""), "failed": ("FAIL", "red"), "skipped": ("skip", "dim")}


def check(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET",
            help="An engine, simulator, source, provider, plugin, file.py:Name, pack or scenario file.",
        ),
    ],
    simulator: Annotated[
        str | None, typer.Option(help="The simulator that an engine, a source or a file is for.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="P/M", help="A model that a provider or an engine may call.")
    ] = None,
    options: flags.Options = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Leave this check out; repeatable.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Run the conformance checks on a plugin or a pack."""
    import attrs

    from poc.conformance.checks import CheckOptions
    from poc.conformance.run import findings

    pending = findings(target, CheckOptions(simulator, model, flags.simulator_options(options)), skip or ())
    if as_json:
        # The code under test may print.
        with redirect_stdout(sys.stderr):
            found = list(pending)
    else:
        found = list(_shown(pending))
    counts: Counter[str] = Counter(finding.status for finding in found)
    if as_json:
        checks = [attrs.asdict(finding) for finding in found]
        print_json({"format_version": 1, "target": target, "passed": not counts["failed"], "checks": checks})
    else:
        warnings = sum(len(finding.warnings) for finding in found)
        totals = [f"{counts[status]} {status}" for status in _MARKS if counts[status]]
        totals += [f"{warnings} warning{'s' if warnings > 1 else ''}"] if warnings else []
        say(", ".join(totals), "bold red" if counts["failed"] else "bold green")
    if counts["failed"]:
        raise typer.Exit(Exit.GATE_FAILED)


def _shown(findings: Iterable[Finding]) -> Iterator[Finding]:
    last_heading = ""
    for finding in findings:
        heading = f"{finding.kind} {finding.subject}"
        if heading != last_heading:
            say(heading, "bold")
            last_heading = heading
        mark, style = _MARKS[finding.status]
        if finding.status == "passed":
            remark = f" ({finding.message})" if finding.message else ""
            say(f"  {mark}  {finding.check}: {finding.claim.rstrip('.')}{remark}")
        else:
            say(f"  {mark}  {finding.check}: " + finding.message.replace("\n", "\n        "), style)
        for warning in finding.warnings:
            say(f"  warn  {warning}", "yellow")
        yield finding
