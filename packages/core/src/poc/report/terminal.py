"""Renders the report for a terminal. The verdict comes last, so that it stays on screen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from poc.files.printable import line
from poc.report import check_notes, check_tables, failures, tables, verdict
from poc.report.findings import Findings
from poc.report.warnings import warnings

SEGMENT_ROWS = 10
CAUSES_OF_A_KIND = 6
NARROWEST_NAME = 12


def render(findings: Findings, width: int) -> Iterator[RenderableType]:
    shown = [
        tables.players(findings),
        tables.usage(findings),
        *([] if findings.slices else [tables.segments(findings, SEGMENT_ROWS)]),
        tables.measures(findings),
        *check_tables.tables(findings),
        failures.loss_table(findings, CAUSES_OF_A_KIND),
        *failures.slice_tables(findings),
        tables.errors(findings),
        tables.sensitivity(findings),
        tables.scores(findings),
        tables.comparisons(findings),
        tables.effects(findings),
        tables.gates(findings),
    ]
    return laid_out(
        findings,
        width,
        about=(verdict.scope(findings), verdict.settings(findings)),
        shown=shown,
        conclusion=verdict.verdict(findings),
        remarks=[verdict.outlook(findings), verdict.reading(findings), check_notes.judging(findings)],
        notes=warnings(findings),
        decided=any(pair.winner for pair in findings.comparisons),
    )


def laid_out(
    findings: Findings,
    width: int,
    *,
    about: tuple[str, str],
    shown: Iterable[tables.TextTable],
    conclusion: tuple[str, str],
    remarks: Iterable[str],
    notes: Iterable[str],
    decided: bool,
) -> Iterator[RenderableType]:
    """The parts of a report. Strings are wrapped in `Text`, so that rich does not read them as markup."""
    (scope, settings), (headline, evidence) = about, conclusion
    yield Text.assemble((line(findings.title) or "Strategist report", "bold"), "\n", scope)
    if settings:
        yield Text(settings, "dim")
    for table in shown:
        if table.rows:
            yield Text()
            yield from titled(table, width)
    parts = [
        Text(headline, "bold") + Text("\n" + evidence, "not bold"),
        Text(verdict.gates(findings), "bold"),
    ]
    parts += [*map(Text, remarks), *(Text(f"Note: {note}", "yellow") for note in notes)]
    yield Text()
    yield Panel(
        Text("\n\n").join(part for part in parts if part),
        title="Verdict",
        title_align="left",
        border_style="green" if decided else "yellow",
        width=min(width, 100),
    )
    if findings.directory:
        yield Text(f"Results: {line(findings.directory)}", "dim", overflow="fold")


def titled(table: tables.TextTable, width: int) -> Iterator[RenderableType]:
    yield Text(table.title, "bold")
    yield from _fitted(table, width)
    if table.note:
        yield Text(table.note, "dim")


def _fitted(table: tables.TextTable, width: int) -> Iterator[Table]:
    """Split a table that is too wide into several, so that no number is cut or wrapped."""
    needs = [_least_width(table, column) + 2 for column in range(len(table.header))]
    columns = [0]
    for column in range(1, len(needs)):
        if len(columns) > 1 and sum(needs[shown] for shown in [*columns, column]) > width:
            yield _table(table, columns)
            columns = [0]
        columns.append(column)
    yield _table(table, columns)


def _least_width(table: tables.TextTable, column: int) -> int:
    heading = min(cell_len(table.header[column]), NARROWEST_NAME)
    widest = max(cell_len(row[column]) for row in table.rows)
    return max(heading, min(widest, NARROWEST_NAME) if column in table.words else widest)


def _table(table: tables.TextTable, columns: list[int]) -> Table:
    drawn = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style=""
    )
    for column in columns:
        heading, words = Text(table.header[column]), column in table.words
        drawn.add_column(
            heading,
            justify="left" if words else "right",
            overflow="fold",
            no_wrap=not words and heading.cell_len <= NARROWEST_NAME,
            min_width=_least_width(table, column),
        )
    for row in table.rows:
        drawn.add_row(*(Text(row[column]) for column in columns))
    return drawn
