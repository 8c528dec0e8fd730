"""Groups lost episodes by cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

import attrs

from poc.stats.metric import Episodes
from poc.store.result import Score

_KINDS = ("ending", "cause", "check")


@attrs.frozen
class LossCause:
    kind: str
    """`ending`, `cause` for one that the simulator or an ingested file gives, or `check`."""
    name: str
    losses: Mapping[str, list[Score]]
    """By arm. An episode with several causes is under each."""


def loss_causes(arms: Mapping[str, Episodes]) -> list[LossCause]:
    """The causes by kind, and within a kind the most common first."""
    found: dict[tuple[str, str], dict[str, list[Score]]] = defaultdict(lambda: {arm: [] for arm in arms})
    for arm, episodes in arms.items():
        for score in episodes.values():
            for cause in dict.fromkeys(_causes(score)) if score.outcome == "lost" else ():
                found[cause][arm].append(score)
    causes = [LossCause(kind, name, losses) for (kind, name), losses in found.items()]
    return sorted(causes, key=lambda c: (_KINDS.index(c.kind), -sum(map(len, c.losses.values())), c.name))


def _causes(score: Score) -> Iterator[tuple[str, str]]:
    if score.end_reason:
        yield "ending", score.end_reason
    yield from (("cause", name) for name in score.causes)
    yield from (("check", one.check.name) for one in score.judged if one.failed)
