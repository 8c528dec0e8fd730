"""Checks the statistics against synthetic worlds whose truth is known.

    python perf/statistics_calibration.py [--runs 1200] [--only level|cost|power]

Prints the tables of docs/statistics.md. Lists any coverage under 93%, and other figures that miss by more
than three Monte Carlo standard errors. Exits 1 for a miss that the docs do not own up to.
Every run is scored by the code behind `Report`.
"""

from __future__ import annotations

import argparse
import math
import statistics
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from poc.report.findings import Findings, group
from poc.store.result import Score

Grid = NDArray[np.float64]
"""Values by arm, scenario and repeat."""
Shape = tuple[int, int, int]


def partly_shared(rng: Generator, shape: Shape) -> Grid:
    """Uniform luck. Each arm has the common draw 70% of the time, and otherwise its own."""
    return np.where(rng.random(shape) < 0.7, rng.random(shape[1:]), rng.random(shape))


def wins(rng: Generator, means: Grid, shape: Shape) -> Grid:
    # An arm's knack for a scenario lasts over repeats, which fools a test that takes them as independent.
    knack = (2 * partly_shared(rng, (*shape[:2], 1)) - 1) * np.minimum(means, 1 - means)
    return (partly_shared(rng, shape) < means + knack).astype(float)


def margins(rng: Generator, means: Grid, shape: Shape) -> Grid:
    return wins(rng, means / 0.7, shape) * rng.uniform(0.4, 1, shape)


def near_twins(rng: Generator, means: Grid, shape: Shape) -> Grid:
    """Arms share all luck, so most scenarios tie. Some differ by a little, and a few by a whole deal."""
    closed = rng.random(shape[1:]) < means / 0.7
    nudge = (rng.random(shape) < 0.1) * rng.uniform(-0.05, 0.05, shape)
    return closed * (rng.uniform(0.45, 0.95, shape[1:]) + nudge)


def normal(rng: Generator, means: Grid, shape: Shape) -> Grid:
    scenario, knack = rng.normal(0, 2, (shape[1], 1)), rng.normal(0, 0.5, (*shape[:2], 1))
    return means + scenario + knack + rng.normal(0, 1, shape)


def exponential(rng: Generator, means: Grid, shape: Shape) -> Grid:
    return means * -np.log(partly_shared(rng, shape))


def lognormal(rng: Generator, means: Grid, shape: Shape) -> Grid:
    return means * rng.lognormal(-0.5, 1, shape)


def skewed_noise(rng: Generator, means: Grid, shape: Shape) -> Grid:
    return means + rng.lognormal(-0.5, 1, shape) - 1


def disasters(rng: Generator, means: Grid, shape: Shape) -> Grid:
    """An arm with a mean above 0.8 gains a little on most scenarios and loses everything on 3%."""
    usual = rng.uniform(-0.1, 0.1, shape[1:]) + rng.uniform(-0.01, 0.01, shape)
    return np.where(means > 0.8, (means / 0.97 + usual) * (rng.random(shape) > 0.03), means + usual)


def falls(rate: float, safe: float) -> Callable[[Generator, Grid, Shape], Grid]:
    """Steady scores. Every arm whose mean is not `safe` scores 0 on the share `rate` of its episodes."""

    def draw(rng: Generator, means: Grid, shape: Shape) -> Grid:
        usual = rng.uniform(-0.02, 0.02, shape[1:]) + rng.uniform(-0.002, 0.002, shape)
        risky = (means / (1 - rate) + usual) * (rng.random(shape) > rate)
        return np.where(means == safe, means + usual, risky)

    return draw


@dataclass(frozen=True)
class World:
    name: str
    draw: Callable[[Generator, Grid, Shape], Grid]
    means: tuple[float, ...]
    """Of each arm, when they differ. In an A/A run all have the first."""
    bounds: tuple[float, float] = (0, 1)
    repeats: int = 1
    kept: float = 1.0
    """The share of the last arm's later repeats that were played."""
    worth_playing: int = 0
    """A fresh run this large is played to check its power, however small the pilot was."""

    def run(self, rng: Generator, n: int, means: Sequence[float]) -> Findings:
        grid = self.draw(rng, np.array(means)[:, None, None], (len(means), n, self.repeats))
        played = np.ones(grid.shape, dtype=bool)
        played[-1, :, 1:] = rng.random((n, self.repeats - 1)) < self.kept
        arms = [f"arm{index}" for index in range(len(means))]
        scores = [
            Score(
                arm=arms[arm],
                scenario_id=str(scenario),
                repeat=repeat,
                outcome="won" if value > 0 else "lost",
                total=value,
                return_bounds=self.bounds,
            )
            for (arm, scenario, repeat), value in zip(
                np.argwhere(played).tolist(), grid[played].tolist(), strict=True
            )
        ]
        return Findings(*group(scores, arms, "wins" if self.draw is wins else "return"), "", None, None, ())

    def rng(self, n: int) -> Generator:
        return np.random.default_rng([zlib.crc32(self.name.encode()), n])


WORLDS = {
    world.name: world
    for world in (
        World("wins", wins, (0.35, 0.5)),
        World("rare wins", wins, (0.03, 0.08)),
        World("wins, 4 repeats", wins, (0.35, 0.5), repeats=4),
        World("rare wins, 4 repeats against about 2", wins, (0.03, 0.08), repeats=4, kept=0.3),
        World("wins, 3 arms", wins, (0.35, 0.35, 0.5)),
        World("margins of rare wins", margins, (0.04, 0.1)),
        World("margins of near twins", near_twins, (0.3, 0.33)),
        World("normal returns", normal, (0, 0.5), (-100, 100), worth_playing=1000),
        World("normal returns, 3 arms", normal, (0, 0, 0.5), (-100, 100), worth_playing=1000),
        World("exponential returns", exponential, (1, 1.5), (0, 100)),
        World("lognormal returns", lognormal, (1, 1.5), (0, 1000)),
        World("lognormal noise", skewed_noise, (0, 0.5), (-1, 1000)),
        World("rare disasters", disasters, (0.8, 0.82)),
        # With all but equal means, the risky arm is ahead on nearly every scenario and yet no better.
        World("1% disasters that cancel a lead", falls(0.01, safe=0.7), (0.7, 0.7 + 1e-9)),
        World("6% disasters that cancel a lead", falls(0.06, safe=0.7), (0.7, 0.7 + 1e-9)),
        World("25% disasters that cancel a lead", falls(0.25, safe=0.7), (0.7, 0.7 + 1e-9)),
        World("2% disasters of the first arm, 2 repeats", falls(0.02, safe=0.8), (0.75, 0.8), repeats=2),
        World("steady returns", falls(0, safe=0.6), (0.6, 0.65)),
    )
}
LEVEL_WORLDS = [name for name in WORLDS if name != "lognormal noise"]
# A power statement is about a shift that leaves the noise as it was.
POWER_WORLDS = ["wins", "wins, 4 repeats", "normal returns", "normal returns, 3 arms", "lognormal noise"]
COST_WORLDS = [
    "wins",
    "wins, 4 repeats",
    "margins of rare wins",
    "exponential returns",
    "lognormal returns",
    "steady returns",
    "normal returns",
]
LEAST_COVERAGE = 0.93
KNOWN_MISSES = {"lognormal noise (power)"}
"""Listed in the docs: a small pilot understates a heavy tail."""


def false_positives(world: World, n: int, runs: int) -> float:
    """The share of runs of identical arms in which any pair gets a verdict."""
    rng, same = world.rng(n), [world.means[0]] * len(world.means)
    return sum(any(pair.winner for pair in world.run(rng, n, same).comparisons) for _ in range(runs)) / runs


def coverage(world: World, n: int, runs: int) -> tuple[float, float]:
    """How often the last arm's interval holds its mean, and its difference from the first arm's the truth."""
    rng, means, differences = world.rng(n), 0, 0
    for _ in range(runs):
        findings = world.run(rng, n, world.means)
        arm, pair = list(findings.arms.values())[-1], findings.comparisons[len(world.means) - 2]
        assert arm.ci and pair.ci
        assert (pair.p < 0.05) == (not pair.ci[0] <= 0 <= pair.ci[1]), "p and the interval disagree"
        means += arm.ci[0] <= world.means[-1] <= arm.ci[1]
        differences += pair.ci[0] <= world.means[-1] - world.means[0] <= pair.ci[1]
    return means / runs, differences / runs


def verdicts(world: World, n: int, runs: int) -> tuple[float, float]:
    """How often the better of two arms is named, with the allowance for disasters and without."""
    rng = world.rng(n)
    pairs = [world.run(rng, n, world.means).comparisons[0] for _ in range(runs)]
    ahead = [pair for pair in pairs if (pair.diff or 0) > 0]
    named = sum(pair.winner == pair.b for pair in ahead)
    return named / runs, (named + sum(pair.too_small for pair in ahead)) / runs


def power(world: World, n: int, runs: int) -> tuple[float, float]:
    """How often a fresh run finds a true difference, after a pilot run of `n` scenarios.

    First at the same size with the stated detectable difference, then at the stated size with its target.
    """
    rng, index = world.rng(n), len(world.means) - 2

    def found(size: int, difference: float) -> bool:
        means = [world.means[0]] * (len(world.means) - 1) + [world.means[0] + difference]
        pair = world.run(rng, size, means).comparisons[index]
        return pair.winner == pair.b

    at_detectable, at_needed = [], []
    for _ in range(runs):
        stated = world.run(rng, n, world.means).comparisons[index].sensitivity
        if stated.detectable:
            at_detectable.append(found(n, stated.detectable))
        # A pilot that happens to see almost no difference asks for more scenarios than is quick to play.
        if stated.target and stated.needed and stated.needed <= max(10 * n, world.worth_playing):
            at_needed.append(found(stated.needed, stated.target))
    return statistics.fmean(at_detectable), statistics.fmean(at_needed)


def slack(rate: float, runs: int) -> float:
    return 3 * math.sqrt(rate * (1 - rate) / runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=1200, help="simulated runs per figure")
    parser.add_argument("--only", choices=["level", "cost", "power"])
    options = parser.parse_args()
    runs, missed = options.runs, []
    if options.only in (None, "level"):
        print("| World | A/A false positives | Mean covered | Difference covered |\n|-|-|-|-|")
        for name in LEVEL_WORLDS:
            world = WORLDS[name]
            cells = [(false_positives(world, n, runs), *coverage(world, n, runs)) for n in (10, 50, 200)]
            print(_row(name, cells), flush=True)
            if max(cell[0] for cell in cells) > 0.05 + slack(0.05, runs):
                missed.append(f"{name} (false positives)")
            if min(min(cell[1:]) for cell in cells) < LEAST_COVERAGE:
                missed.append(f"{name} (coverage)")
        print("\nPercent, at 10 / 50 / 200 scenarios.\n")
    if options.only in (None, "cost"):
        print("| World | The better arm is named | With no allowance for disasters |\n|-|-|-|")
        for name in COST_WORLDS:
            print(_row(name, [verdicts(WORLDS[name], n, runs // 2) for n in (20, 50, 200)]), flush=True)
        print("\nPercent, at 20 / 50 / 200 scenarios.\n")
    if options.only in (None, "power"):
        print("| World | Power at the detectable difference | Power at the needed size |\n|-|-|-|")
        for name in POWER_WORLDS:
            powers = [power(WORLDS[name], n, runs // 4) for n in (30, 100)]
            print(_row(name, powers), flush=True)
            if min(map(min, powers)) < 0.8 - slack(0.8, runs // 4):
                missed.append(f"{name} (power)")
        print("\nPercent, after pilots of 30 / 100 scenarios.\n")
    print(f"Missed: {'; '.join(missed)}" if missed else "All within Monte Carlo error.")
    return bool(set(missed) - KNOWN_MISSES)


def _row(name: str, cells: Sequence[Sequence[float]]) -> str:
    columns = (" / ".join(f"{100 * rate:.1f}" for rate in rates) for rates in zip(*cells, strict=True))
    return f"| {name} | {' | '.join(columns)} |"


if __name__ == "__main__":
    raise SystemExit(main())
