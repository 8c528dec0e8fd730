"""How often `--until-decided` names a winner, and after how many scenarios, on synthetic paired results.

    python perf/until_decided.py [RUNS]    # exits 1 if equal arms get a winner in over 5% of runs

It looks after every scenario, with the rule that the runner uses. "Fixed" is the size that a run planned
for this very effect needs, for 80% power.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from poc.stats.sequence import Lead

ALPHA, PLANNED = 0.05, 2000
Draw = Callable[[np.random.Generator], NDArray[np.float64]]


def wins(lead: float, differing: float = 0.3) -> Draw:
    chances = [(differing + lead) / 2, (differing - lead) / 2, 1 - differing]
    return lambda luck: luck.choice([1.0, -1.0, 0.0], PLANNED, p=chances)


CASES: dict[str, tuple[float, Draw]] = {
    "Equal win rates": (0, wins(0)),
    "Equal returns, skewed": (0, lambda luck: luck.choice([0.95, -0.05], PLANNED, p=[0.05, 0.95])),
    **{f"{lead:.0%} more wins": (lead, wins(lead)) for lead in (0.05, 0.1, 0.25)},
}


def stopped_at(differences: NDArray[np.float64]) -> int | None:
    ahead, behind = Lead(1.0), Lead(1.0)
    for count, difference in enumerate(differences.tolist(), 1):
        ahead.add(difference)
        behind.add(-difference)
        if ahead.shown(ALPHA) or behind.shown(ALPHA):
            return count
    return None


def main(runs: int) -> bool:
    luck, too_many = np.random.default_rng(0), False
    print(f"| Truth | Named a winner | Mean scenarios played of {PLANNED:,} | Saved | Fixed |\n|-|-|-|-|-|")
    for name, (lead, draw) in CASES.items():
        stops = [stopped_at(draw(luck)) for _ in range(runs)]
        named, played = (
            np.mean([stop is not None for stop in stops]),
            np.mean([stop or PLANNED for stop in stops]),
        )
        fixed = f"{2.8**2 * (0.3 - lead**2) / lead**2:.0f}" if lead else ""
        print(f"| {name} | {named:.1%} | {played:,.0f} | {1 - played / PLANNED:.0%} | {fixed} |")
        too_many |= bool(not lead and named > ALPHA)
    return too_many


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1000))
