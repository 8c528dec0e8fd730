"""The report as HTML: a full page, or a fragment with scoped styles for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import jinja2
from markupsafe import Markup

from poc.files.printable import printable
from poc.report import check_notes, check_tables, failures, plots, tables, transcripts, verdict
from poc.report.findings import Findings
from poc.report.history import Series
from poc.report.text import Units

MOST_HISTOGRAMS = 6


def document(findings: Findings) -> str:
    return _render("page.html", findings, most_cases=200, characters=2_500_000)


def fragment(findings: Findings) -> str:
    """The report for a notebook. It has fewer transcripts than the page, since notebooks store it."""
    return _render("report.html", findings, most_cases=10, characters=150_000)


def history(series: Sequence[Series], notes: Sequence[str]) -> str:
    return _templates().get_template("history.html").render(title="History", series=series, notes=notes)


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("poc.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
    )


def _render(template: str, findings: Findings, *, most_cases: int, characters: int) -> str:
    cases, all_cases = transcripts.cases(findings, most_cases, characters)
    paired = [pair for pair in findings.comparisons if pair.sample][:MOST_HISTOGRAMS]
    page = _templates().get_template(template)
    return page.render(
        findings=findings,
        title=findings.title or "Strategist report",
        units=Units.of(findings.metric),
        histograms=[(pair, plots.histogram(pair, findings.metric)) for pair in paired],
        cases=cases,
        all_cases=all_cases,
        judging=check_notes.judging(findings),
        check_tables=check_tables.tables(findings),
        failures=failures,
        plots=plots,
        tables=tables,
        verdict=verdict,
    )
