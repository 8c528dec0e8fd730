"""Whether a tournament finds what was planted in synthetic results, and nothing else.

    python perf/tournaments.py [RUNS]    # exits 1 if a target in the tables is missed

Only the games are made up: the standings are computed by the code behind `poc tournament`. A scenario favours
one seat and suits each arm differently, so its games are far from independent. Both arms of a round robin's
game score the same game, as they do when they play without chance.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtri

from poc.stats.inference import ALPHA, Floats
from poc.stats.metric import Metric
from poc.stats.ratings import POINTS
from poc.stats.standings import Standings
from poc.store.manifest import Match
from poc.store.result import Score

LEAST_RECOVERED, LEAST_COVERED = 0.9, 0.93
SEAT_LUCK, ARM_LUCK = 1.0, 0.7
WON, LOST = (Score(scenario_id="", outcome=outcome) for outcome in ("won", "lost"))
luck = np.random.default_rng(0)


def standings(games: list[list[list[list[Score]]]], metric: str, *, round_robin: bool = True) -> Standings:
    """`games[arm][opponent][seat][scenario]`. Arms and opponents are named by their index."""
    cells = [(j, seat) for j, seats in enumerate(games[0]) for seat in range(len(seats))]
    matches = [Match(seat=str(s), opponent=str(j), is_arm=round_robin, folder="x") for j, s in cells]
    arms = {
        str(i): {(str(n), 0, m): score for m, (j, s) in enumerate(cells) for n, score in enumerate(own[j][s])}
        for i, own in enumerate(games)
    }
    return Standings(arms, matches, Metric.of(metric, [s for arm in arms.values() for s in arm.values()]))


def as_wins(won: NDArray[np.bool_]) -> list[list[list[list[Score]]]]:
    return np.array([LOST, WON], dtype=object)[won.astype(int)].tolist()  # type: ignore[no-any-return]


def with_luck(chances: Floats, spread: float, size: tuple[int, ...]) -> Floats:
    """Thresholds for a normal draw of this spread, so that the chances hold on average over scenarios."""
    return np.broadcast_to(ndtri(chances)[..., None] * spread, size)


def round_robin(chances: Floats, scenarios: int) -> Standings:
    """`chances[i, j]` is how often arm i beats arm j."""
    size = (*chances.shape, scenarios)
    form = luck.normal(0, ARM_LUCK, (len(chances), scenarios))
    form = form[:, None] - form[None, :]
    noise = SEAT_LUCK * luck.normal(size=scenarios) + form + luck.normal(size=size)
    first_wins = noise < with_luck(chances, np.sqrt(1 + SEAT_LUCK**2 + 2 * ARM_LUCK**2), size)
    return standings(as_wins(np.stack([first_wins, ~first_wins.swapaxes(0, 1)], axis=2)), "wins")


def customers(chances: Floats, scenarios: int) -> Standings:
    """`chances[i, j]` is how often arm i wins with customer j."""
    size = (*chances.shape, scenarios)
    form = luck.normal(0, ARM_LUCK, (len(chances), 1, scenarios))
    noise = SEAT_LUCK * luck.normal(size=scenarios) + form + luck.normal(size=size)
    won = noise < with_luck(chances, np.sqrt(1 + SEAT_LUCK**2 + ARM_LUCK**2), size)
    return standings(as_wins(won[:, :, None]), "wins", round_robin=False)


RETURNS = np.array(
    [Score(scenario_id="", outcome="finished", total=n, return_bounds=(0, 100)) for n in range(101)]
)


def nobody_wins(leads: NDArray[np.int64], scenarios: int, seats: int = 3) -> Standings:
    """Skewed returns from 0 to 100, where arm i is `leads[i]` better in every seat."""
    arms = len(leads)
    shared = luck.integers(-10, 11, (arms, seats, scenarios))
    setbacks = luck.binomial(25, luck.beta(0.5, 3, (arms, 1, 1, scenarios)), (arms, arms, seats, scenarios))
    return standings(RETURNS[60 + leads[:, None, None, None] + shared - setbacks].tolist(), "return")


def ladder(points: Floats) -> Floats:
    return expit((points[:, None] - points[None, :]) / POINTS)


def equal_arms(runs: int) -> bool:
    worlds: dict[str, Callable[[], Standings]] = {
        "2 arms, round robin, 100 scenarios": lambda: round_robin(np.full((2, 2), 0.5), 100),
        "5 arms, round robin, 30 scenarios": lambda: round_robin(np.full((5, 5), 0.5), 30),
        "3 arms, 4 customers, 60 scenarios": lambda: customers(np.tile([0.2, 0.4, 0.5, 0.8], (3, 1)), 60),
        "3 arms, 3 seats, nobody wins, 30 scenarios": lambda: nobody_wins(np.zeros(3, int), 30),
    }
    print(f"| Equal arms, {runs:,} tournaments each | A winner | A winner, a flip or a cycle |\n|-|-|-|")
    met = True
    for name, world in worlds.items():
        found = [
            (any(p.winner for p in s.overall), bool(s.flips or s.cycles))
            for s in (world() for _ in range(runs))
        ]
        winner, anything = np.mean([won for won, _ in found]), np.mean([any(claims) for claims in found])
        print(f"| {name} | {winner:.1%} | {anything:.1%} |", flush=True)
        met &= bool(anything <= ALPHA)
    return met


def strengths(runs: int) -> bool:
    points, leads = np.array([250.0, 125, 0, -125, -250]), np.array([6, 0, -6])
    by_customer = expit(points[::2, None] / POINTS + logit([0.3, 0.5, 0.7]))
    worlds: dict[str, tuple[Floats, Callable[[], Standings]]] = {
        "5 arms 125 points apart, 100 scenarios": (points, lambda: round_robin(ladder(points), 100)),
        "3 arms 250 points apart, 3 customers, 60 scenarios": (
            points[::2],
            lambda: customers(by_customer, 60),
        ),
        "3 arms 6 of 100 apart, nobody wins, 100 scenarios": (leads * 1.0, lambda: nobody_wins(leads, 100)),
    }
    print(f"\n| Planted strengths, {runs:,} each | Right order | `holds` | Intervals cover | Mean error |")
    print("|-|-|-|-|-|")
    met = True
    for name, (truth, world) in worlds.items():
        ordered, held, covered, errors = [], [], [], []
        for found in (world() for _ in range(runs)):
            ordered.append(list(found.ratings) == list(found.arms))
            held.append(found.holds)
            for arm, planted in zip(found.arms, truth, strict=True):
                rating = found.ratings[arm]
                assert rating.ci and rating.value is not None
                covered.append(rating.ci[0] <= planted <= rating.ci[1])
                errors.append(abs(rating.value - planted))
        shares = [float(np.mean(column)) for column in (ordered, held, covered)]
        print(f"| {name} | {' | '.join(f'{s:.1%}' for s in shares)} | {np.mean(errors):.2g} |", flush=True)
        met &= min(shares[:2]) >= LEAST_RECOVERED and shares[2] >= LEAST_COVERED
    return met


def reversals(runs: int) -> bool:
    circle = np.array(
        [[0.5, 0.7, 0.3, 0.8], [0.3, 0.5, 0.7, 0.8], [0.7, 0.3, 0.5, 0.8], [0.2, 0.2, 0.2, 0.5]]
    )
    flipped = np.array([[0.7, 0.7, 0.3], [0.4, 0.4, 0.6]])
    cycles = [round_robin(circle, 100).cycles == [("0", "1", "2")] for _ in range(runs)]
    flips = [[opponent for opponent, _ in customers(flipped, 100).flips] == ["2"] for _ in range(runs)]
    print(f"\n| Planted, {runs:,} each, 100 scenarios | Named, and nothing else |\n|-|-|")
    print(f"| A cycle of 3 among 4 arms, each winning 70% | {np.mean(cycles):.1%} |")
    print(f"| A 30-point lead that one of 3 customers reverses | {np.mean(flips):.1%} |")
    return bool(min(np.mean(cycles), np.mean(flips)) >= LEAST_RECOVERED)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    results = [equal_arms(count), strengths(max(1, count // 10)), reversals(max(1, count // 10))]
    sys.exit(not all(results))
