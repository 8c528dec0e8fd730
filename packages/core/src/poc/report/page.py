"""The report as HTML: a full page, or a fragment with scoped styles for a notebook."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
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
from poc.report.warnings import warnings
from poc.report.wording import Wording, ids_in

if TYPE_CHECKING:
    from poc.report.tournament import Pooled

MOST_HISTOGRAMS = 6
CASES_A_PAGE = 10


@attrs.frozen
class App:
    """The web app that shows a page."""

    link: Callable[[Selection], str]
    """Gives the address of a selection's `episodes` page."""
    names: Mapping[str, str]
    """How it writes words of ids."""


def document(findings: Findings, app: App | None = None) -> str:
    """The page. In an `app`, its slices and causes of loss lead to their episodes."""
    return _render("page.html", findings, most_cases=200, characters=2_500_000, app=app)


def episodes(findings: Findings, selection: Selection, app: App) -> str:
    """A page of the selection's episodes, whole and side by side."""
    slots, start = selected(findings, selection), selection.start
    steps = {"Previous": max(0, start - CASES_A_PAGE)} if start else {}
    steps |= {"Next": start + CASES_A_PAGE} if start + CASES_A_PAGE < len(slots) else {}
    page, say = _templates().get_template("episodes.html"), _wording(findings, app)
    return page.render(
        findings=findings,
        title=failures.heading(attrs.evolve(selection, name=say.phrase(selection.name))),
        units=Units.of(findings.metric),
        cases=[
            transcripts.paired(findings, slot, whole=True) for slot in slots[start : start + CASES_A_PAGE]
        ],
        start=start,
        all_cases=len(slots),
        steps={name: app.link(attrs.evolve(selection, start=to)) for name, to in steps.items()},
        say=say,
        plots=plots,
    )


def fragment(findings: Findings) -> str:
    """The report for a notebook. It has fewer transcripts than the page, since notebooks store it."""
    return _render("report.html", findings, most_cases=10, characters=150_000)


def tournament(findings: Pooled, *, whole: bool, app: App | None = None) -> str:
    """A tournament's page or, unless `whole`, its fragment for a notebook."""
    cases, all_cases = transcripts.cases(findings, *((50, 1_000_000) if whole else (5, 100_000)))
    say = _wording(findings, app)
    for index, case in enumerate(cases):
        match = next(side.score.segments for side in case.sides if side.score)
        name = f"{case.scenario_id}, as {say.phrase(match['seat'])} against {match['opponent']}"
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
        say=say,
        gates=tables.gates(findings),
        tables=tournament_tables,
        verdict=tournament_verdict,
    )


def history(series: Sequence[Series], notes: Sequence[str]) -> str:
    page = _templates().get_template("history.html")
    return page.render(title="History", series=series, notes=notes, say=Wording((), ()))


def _wording(findings: Findings, app: App | None) -> Wording:
    return Wording(ids_in(findings), findings.arms, app.names if app else None, in_app=bool(app))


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
    template: str, findings: Findings, *, most_cases: int, characters: int, app: App | None = None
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
        link=app and app.link,
        say=_wording(findings, app),
        judging=check_notes.judging(findings),
        warnings=warnings(findings),
        check_tables=check_tables.tables(findings),
        failures=failures,
        plots=plots,
        tables=tables,
        verdict=verdict,
    )
