"""The report's tables, with every cell formatted as text. The terminal and HTML reports share them."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from poc.files.printable import line
from poc.report import advice
from poc.report.findings import ArmSummary, Findings
from poc.report.selection import Selection
from poc.report.text import MISSING, PERCENT, Units, count, listed, p_value
from poc.report.verdict import label
from poc.stats.comparison import Comparison
from poc.stats.power import POWER
from poc.store.result import Usage

_UNLABELLED = " They are the judge's alone, not corrected by labels."
_EXPLORATORY = (
    f"Not corrected for the number of groups, so some will stand out by chance. {advice.CORRECT_SEGMENTS}"
)
TESTS = {
    "mcnemar_exact": "exact McNemar test",
    "paired_by_scenario": "paired test clustered by scenario",
    "prediction_powered": "judge's answers corrected by labels (+/=/- are the judge's own)",
    "anytime_valid": "anytime-valid confidence sequence",
}


@attrs.frozen
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: tuple[int, ...] = (0,)
    """The indexes of the text columns. The others hold numbers."""
    selections: Sequence[Selection | None] = ()
    """For each row, the episodes behind it."""


def scores(findings: Findings) -> TextTable:
    units = Units.of(findings.metric)
    header = ["arm", label(findings.metric), "95% interval", "n", "errors", "forfeits", "attempts"]
    rows = [
        [line(arm.name), units.level(arm.mean), units.levels(arm.ci)]
        + [f"{n:,}" for n in (len(arm.values), arm.errors, arm.forfeits, arm.attempts)]
        for arm in findings.arms.values()
    ]
    return TextTable("Scores", header, rows)


def comparisons(findings: Findings) -> TextTable:
    units, pairs = Units.of(findings.metric), [pair for pair in findings.comparisons if pair.sample]
    rows = []
    for pair in pairs:
        behind, ahead, ties = pair.tally(findings.metric)
        tally = f"{ahead}/{ties}/{behind}"
        rows.append(
            [versus(pair), units.gap(pair.diff), units.gaps(pair.ci), p_value(pair.p), tally, outcome(pair)]
        )
    tests = {TESTS[pair.test] for pair in pairs}
    note = f"+/=/-: scenarios better, tied and worse. By the {' or '.join(sorted(tests))}"
    note += ", with p and intervals adjusted by Holm's method." if len(pairs) > 1 else "."
    header = ["pair", "points" if units.percent else "diff", "95% interval", "p", "+/=/-", "verdict"]
    return TextTable("Paired differences", header, rows, note, words=(0, 5))


def effects(findings: Findings) -> TextTable:
    units, rows = Units.of(findings.metric), []
    for effect in findings.effects:
        pair = effect.pair
        name = f"{line(effect.factor)}: {versus(pair)}"
        rows.append([name, units.gap(pair.diff), units.gaps(pair.ci), p_value(pair.p), outcome(pair)])
    note = "Each is averaged over the grid's other factors, and adjusted by Holm's method."
    if varied := list(dict.fromkeys(line(effect.factor) for effect in findings.effects if effect.varies)):
        note += (
            f" The effect of {listed(varied)} depends on the other factors, so choose by the arms' scores."
        )
    if findings.metric.labelled:
        note += _UNLABELLED
    header = ["factor", "points" if units.percent else "diff", "95% interval", "p", "verdict"]
    return TextTable("Main effects", header, rows, note, words=(0, 4))


def gates(findings: Findings) -> TextTable:
    worst_first = sorted(findings.gates, key=lambda gate: (gate.status != "failed", gate.status == "passed"))
    rows = [[gate.status, line(gate.arm), gate.rule, line(gate.found)] for gate in worst_first]
    return TextTable("Gates", ["result", "arm", "gate", "found"], rows, words=(0, 1, 2, 3))


def versus(pair: Comparison) -> str:
    return f"{line(pair.b)} vs {line(pair.a)}"


def outcome(pair: Comparison, undecided: str = "inconclusive") -> str:
    """The winner's name, or a word for why there is none."""
    return line(pair.winner or ("withheld" if pair.withheld else undecided))


def sensitivity(findings: Findings) -> TextTable:
    units, rows = Units.of(findings.metric), []
    for pair in findings.comparisons if len(findings.comparisons) > 1 else ():
        found = pair.sensitivity
        if found.target:
            detectable = units.size(found.detectable) if found.detectable else MISSING
            needed = f"{found.needed:,}" if found.needed else "too many"
            rows.append([versus(pair), detectable, units.size(found.target), needed])
    header = ["pair", "this run detects", "to detect", "scenarios needed"]
    return TextTable(f"Sensitivity at {POWER:.0%} power", header, rows)


def measures(findings: Findings) -> TextTable:
    """The mean of every measure other than the verdict's metric."""
    arms, rows = list(findings.arms.values()), []
    for name in dict.fromkeys(["wins", "return", *(name for arm in arms for name in arm.measures)]):
        if any(name == check.info.name for check in findings.checks):
            continue
        means = [arm.measures[name] if name in arm.measures else arm.mean_of(name) for arm in arms]
        if name != findings.metric.name and any(mean is not None for mean in means):
            units = PERCENT if name == "wins" else Units.fitting(*means)
            rows.append(["win rate" if name == "wins" else line(name), *map(units.level, means)])
    ks = sorted({k for arm in arms for k in arm.pass_k}) if findings.repeats > 1 else []
    rows += [[f"pass^{k}", *(PERCENT.level(arm.pass_k.get(k)) for arm in arms)] for k in ks]
    note = "pass^k is the chance of winning all of k tries at a scenario." if ks else ""
    if ks and findings.errors:
        note += " It leaves out scenarios that errors left with fewer than k tries."
    return TextTable("Other measures", ["mean", *map(line, findings.arms)], rows, note)


def players(findings: Findings) -> TextTable:
    arms = findings.arms.values()
    rows = [
        [line(seat), *(line(", ".join(arm.played_by.get(seat, [MISSING])), 200) for arm in arms)]
        for seat in dict.fromkeys(seat for arm in arms for seat in arm.played_by)
    ]
    note = (
        ""
        if _used_models(findings)
        else f"No model calls, tokens or cost were recorded. {_unreported_note(findings)}".strip()
    )
    return TextTable(
        "Who played", ["seat", *map(line, findings.arms)], rows, note, tuple(range(len(arms) + 1))
    )


def _used_models(findings: Findings) -> bool:
    return any(arm.usage.calls or arm.usage.cached_calls for arm in findings.arms.values())


def usage(findings: Findings) -> TextTable:
    if not _used_models(findings):
        return TextTable("Model use", [], [])
    arms = findings.arms.values()
    seats = list(dict.fromkeys(seat for arm in arms for seat in arm.usage_by_seat))
    columns = [_usage_cells(arm) | _seat_cells(arm, seats) for arm in arms]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return TextTable("Model use", ["all seats", *map(line, findings.arms)], rows, _unreported_note(findings))


def _unreported_note(findings: Findings) -> str:
    silent = [
        f"{line(arm.name, 80)} ({line(seat)} seat)"
        for arm in findings.arms.values()
        for seat, used in arm.usage_by_seat.items()
        if used.unreported
    ]
    if not silent:
        return ""
    return f"Usage is partial: totals and caps leave out any model use that {listed(silent)} did not report."


def _seat_cells(arm: ArmSummary, seats: list[str]) -> dict[str, str]:
    cells = {}
    for seat in seats:
        used = arm.usage_by_seat.get(seat, Usage())
        cells[f"{line(seat)}: tokens"] = _marked_if_partial(
            f"{used.input_tokens + used.output_tokens:,}", used
        )
        cells[f"{line(seat)}: cost"] = _cost(used)
    return cells


def _cost(used: Usage) -> str:
    no_cost = "unpriced" if used.input_tokens or used.output_tokens else "0"
    return _marked_if_partial(no_cost if used.cost is None else Units(False, 4).level(used.cost), used)


def _marked_if_partial(figure: str, used: Usage) -> str:
    if not used.unreported:
        return figure
    return f"{figure} (partial)" if used.calls or used.cached_calls else "not reported"


def _usage_cells(arm: ArmSummary) -> dict[str, str]:
    used = arm.usage
    return {
        "calls": f"{used.calls:,}",
        "cache hits": f"{used.cached_calls:,}",
        "retries": f"{used.retries:,}",
        "tokens in": _marked_if_partial(f"{used.input_tokens:,}", used),
        "tokens out": _marked_if_partial(f"{used.output_tokens:,}", used),
        "seconds per call": f"{used.latency_s / (used.calls or 1):,.2f}" if used.latency_s else MISSING,
        "cost": _cost(used),
    }


def errors(findings: Findings) -> TextTable:
    rows = [
        [
            line(arm.name),
            line(cause.kind + (f" ({cause.seat})" if cause.seat else ""), 80),
            f"{cause.count:,}",
            line(cause.example, 200),
        ]
        for arm in findings.arms.values()
        for cause in arm.causes
    ]
    return TextTable("Errors", ["arm", "cause", "count", "first message"], rows, words=(0, 1, 3))


def segments(findings: Findings, most_rows: int) -> TextTable:
    """Scores by segment. Whole dimensions are added while they fit in `most_rows`; the first always is."""
    units, groups = Units.of(findings.metric), findings.dimensions
    two_arms = len(findings.arms) == 2
    rows: list[list[str]] = []
    shown = 0
    for dimension, members in groups.items():
        if rows and len(rows) + len(members) > most_rows:
            break
        shown += 1
        for segment in members:
            name = f"{line(dimension, 40)}: {line(segment.value, 40)}"
            gap = [units.gaps(segment.comparisons[0].ci)] if two_arms else []
            rows.append([name, f"{segment.scenarios:,}", *map(units.level, segment.means.values()), *gap])
    header = ["group", "n", *map(line, findings.arms), *(["gap, 95% CI"] if two_arms else [])]
    hidden = len(groups) - shown
    more = f" The HTML and JSON have {count(hidden, 'more dimension')}." if hidden else ""
    return TextTable("Segments (exploratory)", header, rows, segments_note(findings) + more if rows else "")


def segments_note(findings: Findings) -> str:
    return _EXPLORATORY + (_UNLABELLED if findings.metric.labelled else "")
