"""The report's sentences on checks: how far each judge can be trusted, and what it left unanswered."""

from __future__ import annotations

from poc.files.printable import line
from poc.report import advice
from poc.report.checks import CheckFindings
from poc.report.findings import Findings
from poc.report.text import Units, count, listed
from poc.stats.corrected import FEWEST_LABELLED


def judging(findings: Findings) -> str:
    """For each model judge, and each check with labels: its agreement with people, and what it used."""
    sentences = []
    unmeasured = [c.info.name for c in findings.checks if c.info.by_model and not c.agreement]
    for check in findings.checks:
        if found := check.agreement:
            sentences.append(
                f"On {check.info.name}, the judge ({line(check.info.judged_by)}) agrees with "
                f"{found.rate:.0%} of {count(found.n, 'label')}."
            )
    if unmeasured:
        sentences.append(
            f"A model judged {listed(unmeasured)}, and no person has checked its answers. {advice.LABEL}"
        )
    if used := [check for check in findings.checks if check.tokens]:
        costs = [check.cost for check in used]
        cost = "" if None in costs else f" and cost {Units(False, 4).level(sum(c or 0.0 for c in costs))}"
        sentences.append(f"Judging used {count(sum(check.tokens for check in used), 'token')}{cost}.")
    return " ".join(sentences)


def warnings(findings: Findings) -> list[str]:
    found = []
    for check in findings.checks:
        name, arms = check.info.name, check.arms.values()
        if errors := [error for arm in arms for error in arm.errors]:
            found.append(
                f"The judge of {name} failed on {count(len(errors), 'episode')}. Those are left out, and are "
                f"not fails; judging again retries them. The first error: {line(errors[0], 300)}"
            )
        if pending := sum(arm.pending for arm in arms):
            whose = listed([line(label, 80) for label, arm in check.arms.items() if arm.pending])
            found.append(
                f"Not yet judged on {name} as it now stands: {count(pending, 'episode')} of {whose}. "
                "Run `poc judge DIR --checks FILE`."
            )
        if check.metric.labelled:
            found += _on_labels(check, decides=name == findings.metric.name)
    return found


def _on_labels(check: CheckFindings, *, decides: bool) -> list[str]:
    name, corrected = check.info.name, {(pair.a, pair.b): pair for pair in check.corrected}
    found = []
    if len(corrected) < len(check.comparisons) or not all(arm.corrected for arm in check.arms.values()):
        found.append(
            f"Some figures on {name} are the judge's alone: correcting them takes labels on at least "
            f"{FEWEST_LABELLED} scenarios, for every arm."
        )
    for pair in check.comparisons:
        if pair.winner and (other := corrected.get((pair.a, pair.b))) and other.leader != pair.winner:
            rests = " The verdict and gates follow the labels." if decides else ""
            found.append(
                f"The judge alone says that {pair.winner} beats {pair.loser} on {name}, but the labels do "
                f"not bear that out: it is biased, or more labels are needed.{rests}"
            )
    return found
