"""Topics (what members care about), levers (what an option changes) and claims (what a pitch says)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, get_args

Topic = Literal["runway", "revenue", "share", "product", "morale", "investors", "risk"]
TOPICS: tuple[Topic, ...] = get_args(Topic)
"""Everything that a claim can be about. To help `risk` is to lower it."""

Lever = Literal[
    "cash",
    "burn",
    "revenue",
    "contracts",
    "share",
    "product",
    "morale",
    "investors",
    "risk",
    "dilution",
    "premium",
]
LEVERS: tuple[Lever, ...] = get_args(Lever)

Effects = Mapping[Lever, float]
"""`cash` and `contracts` (yearly revenue) are in thousands of dollars. `burn`, `revenue`, `dilution` and
`premium` are percentages. The rest are points, where 100 is the whole gauge."""


class Claim(NamedTuple):
    """What a pitch says of the chosen option: it helps the topic (1), hurts it (-1) or just names it (0)."""

    topic: Topic
    stance: int


_STANCES = {1: "helped", -1: "hurt", 0: "named"}
CLAIM_OF_LABEL = {
    f"{topic}_{word}": Claim(topic, stance) for topic in TOPICS for stance, word in _STANCES.items()
}
"""What each label of the `claims` question means."""


def labels_of(claims: Iterable[Claim]) -> dict[str, float]:
    """The claims as a reader's answer, in their order."""
    return {f"{topic}_{_STANCES[(stance > 0) - (stance < 0)]}": 1.0 for topic, stance in claims}
