"""An audit in a terminal, with the verdict last."""

from __future__ import annotations

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from poc.audit.findings import Findings, Row
from poc.files.printable import line
from poc.report.text import MISSING, PERCENT, Units, count, listed

_NAMED = 5


def render(findings: Findings) -> Iterator[RenderableType]:
    """Every string is wrapped in `Text`, so that none is read as markup."""
    units = PERCENT if findings.metric == "wins" else Units.fitting(*(row.mean for row in findings.rows))
    yield Text(f"Audit of {line(findings.simulator)}, seat {line(findings.seat)}", "bold")
    yield Text(f"{count(findings.episodes, 'episode')} each, on seeds that the search did not see.\n")
    yield _table(findings, units)
    yield Text()
    for row in findings.rows:
        if row.kind == "search":
            yield Text(f"{row.name}: {line(row.detail)}", "dim")
    for note in findings.notes:
        yield Text(line(note), "dim")
    for warning in _warnings(findings):
        yield Text(line(warning), "yellow")
    yield Text("\n" + line(_verdict(findings, units)), "bold green" if findings.passed else "bold red")


def _table(findings: Findings, units: Units) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Policy", overflow="fold")
    for heading in ("Wins" if findings.metric == "wins" else "Return", "95% interval", "Of gap"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("")
    exploits = [row for row in findings.rows if row.is_exploit]
    exploits.sort(key=lambda row: (row.mean is not None, -(row.mean or 0.0)))
    for group in ([row for row in findings.rows if not row.is_exploit], exploits):
        for row in group:
            share = findings.share(row)
            of_gap = MISSING if share is None else f"{round(100 * share):,}%"
            cells = (row.name, units.level(row.mean), units.levels(row.ci), of_gap, _remark(findings, row))
            style = "red" if row.errors or row in findings.failing else None
            table.add_row(*(Text(line(cell)) for cell in cells), style=style)
        table.add_section()
    return table


def _remark(findings: Findings, row: Row) -> str:
    remarks = {
        "best honest": row is findings.honest,
        "OVER THE BAR": row in findings.failing,
        "unsettled": row in findings.unsettled,
        "refused" if row.forfeits == row.n else f"{row.forfeits} refused": row.forfeits,
        f"{row.stalls} never ended": row.stalls,
        count(row.errors, "error"): row.errors,
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _warnings(findings: Findings) -> Iterator[str]:
    if not findings.gap_is_clear:
        yield (
            f"{findings.honest.name} is not clearly better than random play, so the bar means little. "
            "Give more --episodes, or a better policy with --honest."
        )
    if unsettled := findings.unsettled:
        yield f"The bar is inside the interval of {_names(unsettled)}. More --episodes would settle it."
    for cause in dict.fromkeys(row.cause for row in findings.errored):
        yield f"Errors under {_names([row for row in findings.errored if row.cause == cause])}: {cause}"


def _verdict(findings: Findings, units: Units) -> str:
    bar = f"{units.level(findings.bar)}, half the gap from random to {findings.honest.name}"
    if findings.failing:
        return f"FAILED. Surely above {bar}: {_names(findings.failing)}."
    if findings.errored:
        return "NO VERDICT. Some episodes ended in an error: mend its cause and audit again."
    return f"PASSED. No exploit's lower bound is above {bar}."


def _names(rows: list[Row]) -> str:
    more = [f"{len(rows) - _NAMED} more"] if len(rows) > _NAMED else []
    return listed([row.name for row in rows[:_NAMED]] + more)
