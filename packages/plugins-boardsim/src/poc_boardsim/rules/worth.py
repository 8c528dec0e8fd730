"""The company's worth to its opening shareholders. A round's reward is the change in each term."""

from __future__ import annotations

from math import log

from poc_boardsim.rules.company import Company
from poc_boardsim.topics import TOPICS
from poc_boardsim.tuning import TUNING

TERMS: tuple[str, ...] = (*TOPICS, "ownership")
_POINTS = TUNING.worth


def worth(company: Company) -> tuple[float, ...]:
    """Points for each of `TERMS`. All are concave, so whatever the company lacks most is worth most."""
    _, revenue, _, product, share, morale, confidence, risk, ownership = company
    points, runway = _POINTS, company.runway_months
    return (
        points.runway
        * log((runway if runway < points.ample_runway else points.ample_runway) + points.runway_cushion),
        points.revenue * log(revenue),
        points.share * log(share),
        -points.product * (1 - product) * (1 - product),
        -points.morale * (1 - morale) * (1 - morale),
        -points.investors * (1 - confidence) * (1 - confidence),
        -points.risk * risk * risk,
        points.ownership * log(ownership),
    )


def exit_points(premium: float) -> float:
    """The reward for a sale or a listing at `premium` percent over the company's worth."""
    return _POINTS.exit * log(max(0.01, 1 + premium / 100))
