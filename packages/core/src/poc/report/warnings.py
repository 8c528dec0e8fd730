"""The notes shown under a verdict: caveats, errors, and anything else that limits it."""

from __future__ import annotations

from collections.abc import Iterator

from poc.files.printable import line
from poc.reading.reader import WORDS
from poc.report import advice, check_notes
from poc.report.findings import Findings
from poc.report.text import count, listed
from poc.report.verdict import TOO_SMALL

_EDGE = 0.05
"""Warn if every win rate is this close to 0 or to 1, over at least `_ENOUGH` episodes."""
_ENOUGH = 5


def warnings(findings: Findings) -> list[str]:
    found = [
        *findings.caveats,
        *_read_by_keywords(findings),
        *_model_notes(findings),
        *findings.notes,
        *check_notes.warnings(findings),
        *_too_small(findings),
        *_errors(findings),
        *_early_stop(findings),
        *_all_or_none(findings),
        *_left_out(findings),
        *_reused(findings),
    ]
    return list(dict.fromkeys(line(text, 1000) for text in found))


def _read_by_keywords(findings: Findings) -> list[str]:
    """A warning if `words` read text that a model or outside code wrote."""
    reader = findings.read_by
    if not (reader and reader.reads_moves and reader.name == WORDS):
        return []
    fluent = [
        arm.name
        for arm in findings.arms.values()
        if any(s.played_by.get(s.seat, "").startswith(("model ", "own code")) for s in arm.episodes.values())
    ]
    if not fluent:
        return []
    return [
        f"The text of {listed(fluent)} was read by {reader.name}, which matches keywords: it misses good "
        f"points made in other words, and can reward nonsense. {advice.CHANGE_READER}"
    ]


def _all_or_none(findings: Findings) -> list[str]:
    """A warning if the scenarios are too easy or too hard for every arm, whatever the metric."""
    arms = findings.arms.values()
    if not findings.metric.winnable or any(len(arm.finished) < _ENOUGH for arm in arms):
        return []
    rates = [sum(score.outcome == "won" for score in arm.finished) / len(arm.finished) for arm in arms]
    if max(rates) > _EDGE and min(rates) < 1 - _EDGE:
        return []
    does, other = ("loses", "easier") if max(rates) <= _EDGE else ("wins", "harder")
    who, room = ("Every arm", "tell them apart") if len(arms) > 1 else ("The arm", "show a change")
    other_metric = "the metric return, or " if findings.metric.name == "wins" else ""
    return [
        f"{who} {does} nearly every episode, so these scenarios leave little room to {room} on wins. "
        f"Try {other_metric}{other} scenarios."
    ]


def _model_notes(findings: Findings) -> list[str]:
    """What was dropped or changed to suit a model's server, and in which arms' episodes."""
    arms = findings.arms.values()
    found = []
    for note in dict.fromkeys(note for arm in arms for note in arm.model_notes):
        where = [f"{count(n, 'episode')} of {arm.name}" for arm in arms if (n := arm.model_notes.get(note))]
        found.append(f"{note} ({', '.join(where)}).")
    return found


def _too_small(findings: Findings) -> Iterator[str]:
    if any(pair.too_small for part in findings.slices for pair in part.comparisons):
        yield "A group's verdict is withheld where it has too few scenarios to rule out a rare disaster."
    if any(effect.pair.too_small for effect in findings.effects):
        yield f"A factor's verdict is withheld because {TOO_SMALL}."


def _errors(findings: Findings) -> Iterator[str]:
    if findings.errors:
        yield (
            f"{findings.errors:,} of {count(len(findings.scores), 'episode')} ended in an error. "
            "Errors are not losses: they are left out of the means and pairs."
        )


def _early_stop(findings: Findings) -> Iterator[str]:
    if not findings.metric.anytime:
        return
    if any(pair.corrected for pair in findings.comparisons):
        yield "The run may stop once decided, which corrected differences do not allow for."
    elif findings.metric.sequential:
        yield (
            "The run may stop once decided, so differences come from an anytime-valid confidence sequence. "
            "Each arm's own interval and the segments are only descriptive."
        )
    else:
        yield (
            f"The run may stop once decided, but {findings.metric.name} has no bounds and so gets a test "
            "for a fixed size, which can overstate the evidence."
        )


def _left_out(findings: Findings) -> Iterator[str]:
    """Finished episodes that are missing from the means, or from the pairs."""
    arms, pairs = findings.arms.values(), findings.comparisons
    unscored = sum(len(arm.finished) - len(arm.values) for arm in arms)
    unscored -= sum(findings.metric.errored(score) for arm in arms for score in arm.finished)
    if unscored and any(arm.values for arm in arms):
        yield f"Left out for having no {findings.metric.name}: {count(unscored, 'finished episode')}."
    if any(0 < pair.pairs < len(findings.arms[arm].values) for pair in pairs for arm in (pair.a, pair.b)):
        yield "A difference uses only episodes that both arms finished, so it may not match the means."


def _reused(findings: Findings) -> Iterator[str]:
    """Results and replies that were not made afresh."""
    if legacy := sum(score.legacy for score in findings.scores):
        yield f"From the earlier system, with no return and unknown settings: {count(legacy, 'result')}."
    if cached := sum(arm.usage.cached_calls for arm in findings.arms.values()):
        yield f"Answered from the response cache, not by the model: {count(cached, 'call')}."
