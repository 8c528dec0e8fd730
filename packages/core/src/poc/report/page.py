"""The report as HTML: a full page, or a fragment with scoped styles for a notebook."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import attrs
import jinja2
from markupsafe import Markup

from poc.files.printable import printable
from poc.report import (
    check_notes,
    check_tables,
    failures,
    plots,
    tables,
    tournament_tables,
    tournament_verdict,
    transcripts,
    verdict,
)
from poc.report.findings import Findings
from poc.report.history import Series
from poc.report.selection import Selection, selected
from poc.report.text import Units

if TYPE_CHECKING:
    from poc.report.tournament import Pooled

MOST_HISTOGRAMS = 6
CASES_A_PAGE = 10

Link = Callable[[Selection], str]
"""Gives the address of a selection's `episodes` page."""


def document(findings: Findings, link: Link | None = None) -> str:
    """The page. With `link`, its slices and causes of loss lead to their episodes."""
    return _render("page.html", findings, most_cases=200, characters=2_500_000, link=link)


def episodes(findings: Findings, selection: Selection, link: Link) -> str:
    """A page of the selection's episodes, whole and side by side."""
    slots, start = selected(findings, selection), selection.start
    steps = {"Previous": max(0, start - CASES_A_PAGE)} if start else {}
    steps |= {"Next": start + CASES_A_PAGE} if start + CASES_A_PAGE < len(slots) else {}
    page = _templates().get_template("episodes.html")
    return page.render(
        findings=findings,
        title=failures.heading(selection),
        units=Units.of(findings.metric),
        cases=[
            transcripts.paired(findings, slot, whole=True) for slot in slots[start : start + CASES_A_PAGE]
        ],
        start=start,
        all_cases=len(slots),
        steps={name: link(attrs.evolve(selection, start=to)) for name, to in steps.items()},
        plots=plots,
    )


def fragment(findings: Findings) -> str:
    """The report for a notebook. It has fewer transcripts than the page, since notebooks store it."""
    return _render("report.html", findings, most_cases=10, characters=150_000)


def tournament(findings: Pooled, *, whole: bool) -> str:
    """A tournament's page or, unless `whole`, its fragment for a notebook."""
    cases, all_cases = transcripts.cases(findings, *((50, 1_000_000) if whole else (5, 100_000)))
    for index, case in enumerate(cases):
        match = next(side.score.segments for side in case.sides if side.score)
        name = f"{case.scenario_id}, as {match['seat']} against {match['opponent']}"
        cases[index] = attrs.evolve(case, scenario_id=name)
    page = _templates().get_template("page.html" if whole else "tournament.html")
    return page.render(
        body="tournament.html",
        findings=findings,
        title=findings.title or "Strategist tournament",
        units=Units.of(findings.metric),
        cases=cases,
        all_cases=all_cases,
        plots=plots,
        gates=tables.gates(findings),
        tables=tournament_tables,
        verdict=tournament_verdict,
    )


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


def _render(
    template: str, findings: Findings, *, most_cases: int, characters: int, link: Link | None = None
) -> str:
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
        leads=transcripts.lead_counts(findings),
        link=link,
        judging=check_notes.judging(findings),
        check_tables=check_tables.tables(findings),
        failures=failures,
        plots=plots,
        tables=tables,
        verdict=verdict,
    )
