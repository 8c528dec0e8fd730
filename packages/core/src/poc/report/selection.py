"""Picks the episodes behind a row of a report: a slice, or a cause of loss."""

from __future__ import annotations

import attrs

from poc.errors import BadInput, Unknown
from poc.report.findings import Findings
from poc.report.transcripts import by_interest
from poc.stats.paired import Slot
from poc.stats.slices import groups
from poc.store.attributes import stored_attributes

SLICE = "slice"


@attrs.frozen
class Selection:
    kind: str
    """`slice`, or the kind of a `LossCause`."""
    name: str
    """The attribute, or the cause."""
    value: str = ""
    """The group of a slice."""
    start: int = 0
    """How many episodes earlier pages showed."""


def selected(findings: Findings, selection: Selection) -> list[Slot]:
    """Its episodes, those on which the arms disagree first. For a cause, those that any arm lost to it."""
    order = by_interest(findings)
    if selection.kind == SLICE:
        found = groups(stored_attributes(findings.scores, [selection.name]).get(selection.name, {}))
        if selection.value not in found:
            raise Unknown.among("group", selection.value, found)
        scenarios = set(found[selection.value])
        return [slot for slot in order if slot[0] in scenarios]
    for cause in findings.loss_causes:
        if (cause.kind, cause.name) == (selection.kind, selection.name):
            files = {score.path for losses in cause.losses.values() for score in losses}
            arms = findings.arms.values()
            lost = {slot for arm in arms for slot, score in arm.episodes.items() if score.path in files}
            return [slot for slot in order if slot in lost]
    raise BadInput(f"No episode of this run was lost to {selection.name[:80]!r}.")
