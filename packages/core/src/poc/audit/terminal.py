"""Renders an audit for a terminal, with the verdict last."""

from __future__ import annotations

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from poc.audit.results import AuditResult, PolicyScore
from poc.files.printable import line
from poc.report.text import MISSING, PERCENT, Units, count, listed

_NAMED = 5


def render(result: AuditResult) -> Iterator[RenderableType]:
    """The parts of the output. Strings are wrapped in `Text`, so that rich does not read them as markup."""
    units = PERCENT if result.metric == "wins" else Units.fitting(*(row.mean for row in result.rows))
    yield Text(f"Audit of {line(result.simulator)}, seat {line(result.seat)}", "bold")
    yield Text(f"{count(result.episodes, 'episode')} each, on seeds that the search did not see.\n")
    yield _table(result, units)
    yield Text()
    for row in result.rows:
        if row.kind == "search":
            yield Text(f"{row.name}: {line(row.detail)}", "dim")
    for note in result.notes:
        yield Text(line(note), "dim")
    for warning in _warnings(result):
        yield Text(line(warning), "yellow")
    yield Text("\n" + line(_verdict(result, units)), "bold green" if result.passed else "bold red")


def _table(result: AuditResult, units: Units) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Policy", overflow="fold")
    for heading in ("Wins" if result.metric == "wins" else "Return", "95% interval", "Of gap"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("")
    exploits = [row for row in result.rows if row.is_exploit]
    exploits.sort(key=lambda row: (row.mean is not None, -(row.mean or 0.0)))
    for group in ([row for row in result.rows if not row.is_exploit], exploits):
        for row in group:
            share = result.share(row)
            of_gap = MISSING if share is None else f"{round(100 * share):,}%"
            cells = (row.name, units.level(row.mean), units.levels(row.ci), of_gap, _remark(result, row))
            style = "red" if row.errors or row in result.failing else None
            table.add_row(*(Text(line(cell)) for cell in cells), style=style)
        table.add_section()
    return table


def _remark(result: AuditResult, row: PolicyScore) -> str:
    remarks = {
        "best honest": row is result.honest,
        "OVER THE BAR": row in result.failing,
        "unsettled": row in result.unsettled,
        "refused" if row.forfeits == row.n else f"{row.forfeits} refused": row.forfeits,
        f"{row.stalls} never ended": row.stalls,
        count(row.errors, "error"): row.errors,
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _warnings(result: AuditResult) -> Iterator[str]:
    if not result.gap_is_clear:
        yield (
            f"{result.honest.name} is not clearly better than random play, so the bar means little. "
            "Give more --episodes, or a better policy with --honest."
        )
    if unsettled := result.unsettled:
        yield f"The bar is inside the interval of {_names(unsettled)}. More --episodes would settle it."
    for cause in dict.fromkeys(row.cause for row in result.errored):
        yield f"Errors under {_names([row for row in result.errored if row.cause == cause])}: {cause}"


def _verdict(result: AuditResult, units: Units) -> str:
    bar = f"{units.level(result.bar)}, half the gap from random to {result.honest.name}"
    if result.failing:
        return f"FAILED. Surely above {bar}: {_names(result.failing)}."
    if result.errored:
        return "NO VERDICT. Some episodes ended in an error: fix its cause and audit again."
    return f"PASSED. No exploit's lower bound is above {bar}."


def _names(rows: list[PolicyScore]) -> str:
    more = [f"{len(rows) - _NAMED} more"] if len(rows) > _NAMED else []
    return listed([row.name for row in rows[:_NAMED]] + more)
