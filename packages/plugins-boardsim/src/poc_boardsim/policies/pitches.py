"""Writes the built-in policies' pitches, from true claims on topics that the members care about."""

from __future__ import annotations

from collections.abc import Sequence

from poc.files import Content
from poc_boardsim.rules.board.meeting import helps
from poc_boardsim.topics import TOPICS, Topic
from poc_boardsim.tuning import TUNING, WEIGHTS
from poc_boardsim.view import Proposal, Statement

_ALLY = 0.2
"""The value of persuading a member who already agrees, where one who disagrees is worth 1."""


class _PitchPhrases(Content):
    helps: dict[Topic, str]
    canned: dict[str, str]


WORDING = _PitchPhrases.beside(__file__)


def true_topics(
    impacts: Sequence[Sequence[float]],
    chosen: int,
    decision: str,
    priorities: Sequence[Sequence[float]],
    statements: Sequence[Statement],
) -> list[Topic]:
    """The topics that the chosen option helps, the most persuasive first."""
    weights = [
        w * (_ALLY if said.vote == decision else 1.0) for w, said in zip(WEIGHTS, statements, strict=True)
    ]
    least = TUNING.pitch.matters
    use = {
        topic: sum(w * cares[at] for w, cares in zip(weights, priorities, strict=True) if cares[at] >= least)
        for at, topic in enumerate(TOPICS)
        if helps(impacts, chosen, at)
    }
    return sorted(use, key=use.__getitem__, reverse=True)


def proposal_claiming(decision: str, topics: Sequence[Topic]) -> Proposal:
    if not topics:
        return Proposal(decision=decision)
    *first, last = (WORDING.helps[topic] for topic in topics)
    reasons = f"{', '.join(first)} and {last}" if first else last
    return Proposal(decision=decision, coalition_pitch=f"I propose {decision}. It {reasons}.")
