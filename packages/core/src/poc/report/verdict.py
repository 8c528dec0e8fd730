"""The report's sentences: the verdict and its evidence."""

from __future__ import annotations

from poc.files.printable import line
from poc.report.findings import Findings
from poc.report.settings import sentence
from poc.report.text import Units, count, listed, p_value
from poc.report.wording import Wording
from poc.stats.comparison import Comparison
from poc.stats.metric import Metric
from poc.stats.power import MOST_SCENARIOS, POWER

TOO_SMALL = "the run is too small to rule out a rare disaster"


def label(metric: Metric) -> str:
    """The name of the metric's mean."""
    if metric.check and metric.rate:
        return f"{line(metric.name)} rate"
    return "win rate" if metric.name == "wins" else f"mean {line(metric.name)}"


def scope(findings: Findings) -> str:
    """One line on what was played."""
    simulators = sorted({line(score.simulator) for score in findings.scores} - {""})
    repeats = [count(findings.repeats, "repeat")] if findings.repeats > 1 else []
    sizes = [count(findings.scenarios, "scenario"), *repeats, count(len(findings.scores), "episode")]
    return ", ".join([*simulators, *sizes])


def settings(findings: Findings, say: Wording | None = None) -> str:
    """The seed, the seat, the repeats and the options."""
    return sentence({name: arm.settings for name, arm in findings.arms.items() if arm.episodes}, say)


def verdict(findings: Findings) -> tuple[str, str]:
    """A headline that names the metric, and the evidence for it."""
    metric, pairs = findings.metric, findings.comparisons
    on = f"on {line(metric.name)}"
    if metric.sign < 0 or metric.name not in ("wins", "return"):
        on += f" ({'lower' if metric.sign < 0 else 'higher'} is better)"
    if not any(arm.values for arm in findings.arms.values()):
        headline, evidence = f"No verdict {on}.", _why_no_values(findings)
    elif not pairs:
        headline, evidence = _one_arm(findings, on)
    elif not any(pair.sample for pair in pairs):
        headline = f"No verdict {on}."
        evidence = "No scenario was scored for two arms, so none can be paired."
    elif len(pairs) == 1:
        headline, evidence = _two_arms(pairs[0], metric, on)
    elif findings.matched:
        headline, evidence = _two_runs(findings, on)
    else:
        headline, evidence = _many_arms(findings, on)
    evidence += _too_few_for_any_verdict(findings)
    if any(pair.corrected for pair in pairs):
        evidence += " The judge's answers are corrected by people's labels."
    if findings.unplayed:
        evidence += f" The run is unfinished: {count(findings.unplayed, 'episode')} still to play."
    return headline, evidence


def _too_few_for_any_verdict(findings: Findings) -> str:
    """A sentence to add if no result at all could have been significant."""
    pairs = [pair for pair in findings.comparisons if pair.sample]
    if not pairs or any(pair.leader or pair.withheld or pair.corrected for pair in pairs):
        return ""
    largest = max(pairs, key=lambda pair: len(pair.gaps))
    size, fewest = len(largest.gaps), largest.fewest_scenarios(findings.metric)
    if size >= fewest:
        return ""
    among = f" among {len(pairs)} pairs" if len(pairs) > 1 else ""
    return (
        f" On {count(size, 'scenario')} even a clean sweep gets no verdict{among}: "
        f"that takes at least {fewest}."
    )


def _why_no_values(findings: Findings) -> str:
    if not findings.scores:
        return "No episode was played."
    if findings.errors == len(findings.scores):
        return "Every episode ended in an error."
    if findings.metric.check:
        return "The check's judge has answered for no episode."
    if findings.metric.name == "wins":
        return "This game has no winning: use the metric return."
    return "No episode has a value for it." + (" Use the metric wins." if findings.metric.winnable else "")


def _one_arm(findings: Findings, on: str) -> tuple[str, str]:
    (arm,), units = findings.arms.values(), Units.of(findings.metric)
    interval = f" (95% interval {units.levels(arm.ci)})" if arm.ci else ""
    return (
        f"{line(arm.name)} scores {units.level(arm.mean)} {on}.",
        f"That is its {label(findings.metric)} over {count(len(arm.values), 'episode')}{interval}. "
        "Add a second arm for a comparison.",
    )


def _two_arms(pair: Comparison, metric: Metric, on: str) -> tuple[str, str]:
    units, diff = Units.of(metric), pair.diff or 0.0
    ahead, behind = map(line, (pair.b, pair.a) if diff * metric.sign >= 0 else (pair.a, pair.b))
    over = f"over {count(len(pair.gaps), 'paired scenario')}"
    p = f"p {p_value(pair.p).replace('<', '< ')}" if pair.p < 0.001 else f"p = {p_value(pair.p)}"
    # The sentence gives the size of the gap, so its interval is turned the same way.
    ci = (-pair.ci[1], -pair.ci[0]) if pair.ci and diff < 0 else pair.ci
    test = f"(95% interval {units.gaps(ci)}, {p})" if ci else f"({p})"
    way = "higher" if metric.sign > 0 else "lower"
    evidence = f"The {label(metric)} of {ahead} is {units.size(diff)} {way} {over} {test}."
    if pair.too_small:
        better = pair.tally(metric)[diff * metric.sign > 0]
        return (
            f"Verdict withheld {on}: {TOO_SMALL}.",
            f"{evidence} It does better on {better:,} of them. {_unseen_disaster(metric, ahead)}",
        )
    if pair.withheld:
        extremes = "the bounds" if metric.bounded else "the extremes seen"
        return (
            f"Verdict withheld {on}: errors could overturn it.",
            f"{evidence} That lead does not hold if the errors are scored against it at {extremes}. "
            f"{'Judge' if metric.check else 'Run'} again to retry them.",
        )
    if pair.winner:
        return f"{ahead} beats {behind} {on}.", evidence
    if not diff:
        evidence = f"They have the same {label(metric)} {over} {test}."
    return (
        f"Inconclusive {on}: this run cannot tell {line(pair.a)} and {line(pair.b)} apart.",
        f"{evidence} That does not show they are equal.",
    )


def _unseen_disaster(metric: Metric, leader: str = "a leader") -> str:
    """Why a lead that looks clear gets no verdict."""
    worst = Units.of(metric).level(metric.worst_and_best[0])
    return (
        f"But the worst possible score is {worst}, and if {leader} fell to it on a few scenarios, too few to "
        "have shown in a run this size, its lead would be gone. Play more scenarios."
    )


def _many_arms(findings: Findings, on: str) -> tuple[str, str]:
    pairs = findings.comparisons
    beaten = {
        arm: [line(pair.a if pair.b == arm else pair.b) for pair in pairs if pair.winner == arm]
        for arm in findings.arms
    }
    ranked = sorted((arm for arm in beaten if beaten[arm]), key=lambda arm: -len(beaten[arm]))
    withheld, too_small = (
        [f"{line(p.a)} against {line(p.b)}" for p in pairs if p.withheld and p.too_small == small]
        for small in (False, True)
    )
    if ranked and len(beaten[ranked[0]]) == len(beaten) - 1:
        headline = f"{line(ranked[0])} beats every other arm {on}."
    elif ranked:
        headline = f"No arm is shown to beat all the others {on}."
    elif withheld:
        headline = f"Verdict withheld {on}: errors could overturn it."
    elif too_small:
        headline = f"Verdict withheld {on}: {TOO_SMALL}."
    else:
        headline = f"Inconclusive {on}: this run cannot tell the {len(beaten)} arms apart."
    evidence = [f"{line(arm)} beats {listed(beaten[arm])}." for arm in ranked]
    if withheld:
        evidence.append(f"Withheld because of errors: {'; '.join(withheld)}.")
    if too_small:
        evidence.append(f"Withheld, though one arm leads on the scores seen: {'; '.join(too_small)}.")
        evidence.append(_unseen_disaster(findings.metric))
    if not evidence:
        evidence.append("No pair differs significantly. That does not show they are equal.")
    elif undecided := sum(not (pair.leader or pair.withheld) for pair in pairs):
        evidence.append(f"Inconclusive: {undecided} of {len(pairs)} pairs.")
    return headline, " ".join([*evidence, "Holm's correction is applied."])


def _two_runs(findings: Findings, on: str) -> tuple[str, str]:
    pairs = findings.comparisons
    groups = {
        "Worse": [pair for pair in pairs if pair.winner == pair.a],
        "Better": [pair for pair in pairs if pair.winner == pair.b],
        "Withheld because of errors": [pair for pair in pairs if pair.withheld and not pair.too_small],
        f"Withheld because {TOO_SMALL}": [pair for pair in pairs if pair.too_small],
        "Inconclusive, which does not show that nothing changed": [
            pair for pair in pairs if not (pair.leader or pair.withheld)
        ],
    }
    named = {what: listed([line(pair.b) for pair in group]) for what, group in groups.items() if group}
    if change := next((what for what in ("Worse", "Better") if what in named), None):
        verb = "is" if len(groups[change]) == 1 else "are"
        headline = f"{named.pop(change)} {verb} {change.lower()} than before {on}."
    else:
        headline = f"No arm is shown to have changed {on}."
    return headline, " ".join(
        [*(f"{what}: {arms}." for what, arms in named.items()), "Holm's correction is applied."]
    )


def gates(findings: Findings) -> str:
    """Whether the gates passed. Empty if there are none."""
    statuses = [result.status for result in findings.gates]
    for status, did in (
        ("failed", "failed"),
        ("unchecked", "could not be checked"),
        ("incomplete", "left open by errors, or by too few episodes"),
    ):
        if status in statuses:
            return f"{statuses.count(status)} of {count(len(statuses), 'gate')} {did}."
    blind = sum(not result.can_fail for result in findings.gates)
    but = f", but {blind} could not have failed" if blind else ""
    return f"{count(len(statuses), 'gate')} passed{but}." if statuses else ""


def outlook(findings: Findings) -> str:
    """The power of a two-arm run, and the size that a new run needs. Larger runs get a table instead."""
    if findings.metric.sequential or len(findings.comparisons) != 1 or not findings.comparisons[0].sample:
        return ""
    (pair,), units = findings.comparisons, Units.of(findings.metric)
    if pair.corrected:
        return ""
    detectable, target, needed = pair.sensitivity.detectable, pair.sensitivity.target, pair.sensitivity.needed
    if detectable:
        text = (
            f"A run this size detects a true difference of {units.size(detectable)} {POWER:.0%} of the time."
        )
    elif len(set(pair.gaps.values())) == 1 and len(pair.gaps) > 5:
        text = "The difference is the same on every scenario, so there is no spread to estimate power from."
    else:
        text = "A run this small cannot reliably detect a difference of any size."
    if target:
        size = f"about {needed:,}" if needed else f"over {MOST_SCENARIOS:,}"
        how = "as often" if detectable else f"{POWER:.0%} of the time"
        text += f" To detect {units.size(target)} {how}, a fresh run needs {size} scenarios."
    return text


def with_caveats(findings: Findings) -> str:
    """The headline, the evidence and the simulator's caveats as one paragraph."""
    return " ".join([*verdict(findings), *(line(caveat, 1000) for caveat in findings.caveats)])


def reading(findings: Findings) -> str:
    """Names the reader, with its exam score. Empty if no text was read."""
    if not (reader := findings.read_by):
        return ""
    name, subject = line(reader.name), "Text" if reader.reads_moves else "Outside text, such as news,"
    if not reader.exam:
        command = f"poc exam {name} {line(findings.scores[0].simulator)}"
        return f"{subject} was read by {name}, which had no exam score. `{command}` gives it one."
    right, cases = map(sum, zip(*reader.exam.values(), strict=True))
    parts = ", ".join(f"{line(question)} {got / of:.0%}" for question, (got, of) in reader.exam.items())
    detail = f" ({parts})" if len(reader.exam) > 1 else ""
    return (
        f"{subject} was read by {name}, which gets {right / cases:.0%} of {cases:,} test cases right{detail}."
    )
