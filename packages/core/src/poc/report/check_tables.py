"""The tables on checks, which the terminal and HTML reports share."""

from __future__ import annotations

from poc.files.printable import line
from poc.report import advice
from poc.report.checks import estimate
from poc.report.findings import Findings
from poc.report.tables import TextTable, outcome, versus
from poc.report.text import MISSING, PERCENT, Units, p_value

_CORRECTED = "(corrected)"


def tables(findings: Findings) -> list[TextTable]:
    return [_levels(findings), _differences(findings), _agreement(findings)]


def _levels(findings: Findings) -> TextTable:
    rows = []
    for check in findings.checks:
        units, name = Units.of(check.metric), [line(check.info.name), check.info.better]
        for label, arm in check.arms.items():
            mean, ci = estimate(arm.sample)
            rows.append([*name, line(label), units.level(mean), units.levels(ci), f"{arm.n:,}"])
            name = ["", ""]
        name = [_CORRECTED, ""]
        for label, arm in check.arms.items():
            if arm.corrected:
                mean, ci = estimate(arm.corrected)
                size = f"{arm.corrected.labelled:,}"
                rows.append([*name, line(label), units.level(mean), units.levels(ci), size])
                name = ["", ""]
    note = "A percentage is how often the answer was yes."
    if any(row[0] == _CORRECTED for row in rows):
        note += " Corrected rows use people's labels, and their n counts labelled scenarios."
    header = ["check", "better", "arm", "mean", "95% interval", "n"]
    return TextTable("Checks", header, rows, note, words=(0, 1, 2))


def _differences(findings: Findings) -> TextTable:
    rows = []
    for check in findings.checks:
        units = Units.of(check.metric)
        for name, pairs in ((line(check.info.name), check.comparisons), (_CORRECTED, check.corrected)):
            for index, pair in enumerate(pair for pair in pairs if pair.sample):
                figures = [units.gap(pair.diff), units.gaps(pair.ci), p_value(pair.p)]
                rows.append(["" if index else name, versus(pair), *figures, outcome(pair, "-")])
    note = f"Rates differ in points. Not adjusted for the number of checks. {advice.DECIDE_ON_CHECK}"
    header = ["check", "pair", "diff", "95% interval", "p", "better"]
    return TextTable("Checks, paired", header, rows, note, words=(0, 1, 5))


def _agreement(findings: Findings) -> TextTable:
    rows = []
    for check in findings.checks:
        name = line(check.info.name)
        for label, arm in check.arms.items():
            if found := arm.agreement:
                kappa = MISSING if found.kappa is None else f"{found.kappa:.2f}"
                mistakes = [f"{found.false_yes:,}", f"{found.false_no:,}"]
                rows.append([name, line(label), f"{found.n:,}", PERCENT.level(found.rate), kappa, *mistakes])
                name = ""
    note = "A false yes is the judge's yes where the person said no. Kappa is 0 at chance and 1 at best."
    header = ["check", "arm", "labels", "agreement", "kappa", "false yes", "false no"]
    return TextTable("Judges against labels", header, rows, note, words=(0, 1))
