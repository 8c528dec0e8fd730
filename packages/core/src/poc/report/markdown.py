"""Renders the report as GitHub-flavoured Markdown, short enough for a comment on a pull request."""

from __future__ import annotations

import re

from poc.files.printable import line
from poc.report import check_notes, check_tables, failures, tables, verdict
from poc.report.findings import Findings
from poc.report.text import Units, count
from poc.report.warnings import warnings

MOST_ROWS = 30
MOST_REGRESSIONS = 10
CAUSES_OF_A_KIND = 4
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])")
_LINKING = re.compile(r"@(?=\w)|#(?=\d)|:(?=//|[a-z_+]\S*:)|\bwww(?=\.)|\bGH(?=-\d)", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"^\s*(\d+(?=[.)](?:\s|$))|(?=#|[-+](?:\s|$)|--))")


def escaped(text: str) -> str:
    """Text that stays text. A zero-width space keeps `@name`, `#1` and addresses from linking."""
    inline = _LINKING.sub("\\g<0>&#8203;", _MARKUP.sub(r"\\\g<0>", line(text)))
    return _STARTS_A_BLOCK.sub(r"\1\\", inline)


def table(shown: tables.TextTable) -> str:
    """The table under its title. Empty if it has no rows."""
    if not shown.rows:
        return ""
    rows = [[escaped(line(cell, 200)) for cell in row] for row in (shown.header, *shown.rows[:MOST_ROWS])]
    rows.insert(1, [":-" if column in shown.words else "-:" for column in range(len(shown.header))])
    hidden = len(shown.rows) - MOST_ROWS
    note = f"{count(hidden, 'more row')} not shown. {shown.note}" if hidden > 0 else shown.note
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return _joined(f"**{escaped(shown.title)}**", body, escaped(note))


def render(findings: Findings) -> str:
    """The gates and the verdict first, and the details folded away."""
    headline, evidence = verdict.verdict(findings)
    gates = verdict.gates(findings)
    shown = (tables.gates, tables.scores, tables.effects, tables.comparisons, tables.errors)
    folded = (_regressions, tables.measures, tables.sensitivity, tables.usage)
    return _joined(
        f"### {escaped(f'{gates} {headline}')}",
        escaped(f"{evidence} {verdict.outlook(findings)}"),
        *(table(build(findings)) for build in shown),
        *map(table, check_tables.tables(findings)),
        *map(table, failures.slice_tables(findings)),
        escaped(check_notes.judging(findings)),
        "\n".join(f"- Note: {escaped(warning)}" for warning in warnings(findings)),
        "<details><summary>Details and settings</summary>",
        table(failures.loss_table(findings, CAUSES_OF_A_KIND)),
        *(table(build(findings)) for build in folded),
        escaped(f"Played: {findings.title} ({verdict.scope(findings)}). {verdict.settings(findings)}"),
        escaped(verdict.reading(findings)),
        "</details>",
    )


def _regressions(findings: Findings) -> tables.TextTable:
    """The scenarios on which an arm fell furthest behind its reference: where a reviewer looks first."""
    sign, units = findings.metric.sign, Units.of(findings.metric)
    drops = sorted(
        (gap * sign, scenario, pair.b)
        for pair in findings.comparisons
        if findings.references.get(pair.b) == pair.a
        for scenario, gap in pair.gaps.items()
        if gap * sign < 0
    )
    rows = [[scenario, arm, units.gap(drop * sign)] for drop, scenario, arm in drops[:MOST_REGRESSIONS]]
    header = ["scenario", "arm", "points" if units.percent else "diff"]
    return tables.TextTable(f"Largest drops ({len(rows)} of {len(drops):,})", header, rows, words=(0, 1))


def _joined(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)
