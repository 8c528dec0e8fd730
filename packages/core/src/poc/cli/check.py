"""`poc check`: run the conformance checks on a plugin or a pack."""

from __future__ import annotations

import json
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

_LINE_CHARS, _SHOWN_CHARS = 90, 400
_MARKS = {"passed": ("ok  ", ""), "failed": ("FAIL", "red"), "skipped": ("skip", "dim")}


def check(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET",
            help="An arm, simulator, source, provider, plugin, file.py:Name, pack or scenario file.",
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
    """Check an agent, a plugin or a pack. For an agent, show two turns as sent and received."""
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
        for exchange in finding.exchanges:
            _show_exchange(exchange["what"], exchange["content"])
        mark, style = _MARKS[finding.status]
        if finding.status == "passed":
            remark = f" ({finding.message})" if finding.message else ""
            say(f"  {mark}  {finding.check}: {finding.claim.rstrip('.')}{remark}")
        else:
            say(f"  {mark}  {finding.check}: " + finding.message.replace("\n", "\n        "), style)
        for warning in finding.warnings:
            say(f"  warn  {warning}", "yellow")
        yield finding


def _show_exchange(what: str, content: object) -> None:
    if what == "turn":
        say(f"  Turn {content}", "bold")
        return
    say(f"    {what}:")
    for line in _lines(content, 6):
        say(line, "" if what == "read as" else "dim")


def _lines(value: object, indent: int, label: str = "") -> Iterator[str]:
    """A JSON value for reading: whole on one line where it fits, else a line for each of its parts."""
    text, margin = json.dumps(value, ensure_ascii=False), " " * indent
    if len(text) <= _LINE_CHARS or not isinstance(value, dict | list) or _is_flat(value):
        more = f"... ({len(text):,} characters; --json has all)" if len(text) > _SHOWN_CHARS else ""
        yield f"{margin}{label}{text[:_SHOWN_CHARS]}{more}"
        return
    if label:
        yield f"{margin}{label}".rstrip()
    parts = (
        [(f"{k}: ", v) for k, v in value.items()] if isinstance(value, dict) else [("- ", v) for v in value]
    )
    for name, part in parts:
        yield from _lines(part, indent + 2 * bool(label), name)


def _is_flat(value: object) -> bool:
    return isinstance(value, dict) and not any(isinstance(part, dict | list) for part in value.values())
