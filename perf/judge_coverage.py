"""How often a biased judge's intervals cover the truth, alone and corrected by labels.

    python perf/judge_coverage.py [RUNS]

In each simulated run, two arms play the same scenarios, a judge answers for every episode, and a person
labels one repeat of a random sample of scenarios. The judge errs at random, and also says yes too often for
the second arm, by 15 points. The figures come from the report's own functions.
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from poc.stats.corrected import corrected_difference, corrected_rate
from poc.stats.inference import ALPHA, Floats
from poc.stats.metric import Metric, Values

SHARED = 0.5
"""The share of an episode's luck that comes from its scenario."""
RATE = Metric("wins", bounds=(0.0, 1.0), seen=(0.0, 1.0))


class World(NamedTuple):
    name: str
    rates: tuple[float, float]
    scenarios: int
    labelled: int
    repeats: int = 1
    bias: float = 0.15
    noise: float = 0.05
    """The share of answers that the judge draws at random, at the arm's true rate."""


WORLDS = [
    World("Equal arms", (0.5, 0.5), 500, 20),
    World("Equal arms", (0.5, 0.5), 500, 50),
    World("Equal arms", (0.5, 0.5), 500, 200),
    World("Equal arms", (0.5, 0.5), 60, 50),
    World("Equal arms, 4 repeats", (0.5, 0.5), 200, 50, repeats=4),
    World("Favoured arm 10 points worse", (0.6, 0.5), 500, 50),
    World("Rare yes (5%)", (0.05, 0.05), 500, 20),
    World("Rare yes (5%)", (0.05, 0.05), 500, 50),
    World("Common yes (80%)", (0.8, 0.8), 500, 20),
    World("Judge otherwise perfect", (0.5, 0.5), 500, 20, noise=0),
    World("Judge otherwise perfect", (0.5, 0.5), 500, 50, noise=0),
    World("Judge otherwise random", (0.5, 0.5), 500, 50, noise=1),
]


def simulate(world: World, rng: np.random.Generator) -> tuple[tuple[Values, Values], tuple[Values, Values]]:
    """The judge's answers and the labels, each as a pair of `{slot: value}`."""
    shape = (world.scenarios, world.repeats)
    ease = rng.normal(size=(world.scenarios, 1)) * SHARED**0.5
    sample = [(s, rng.integers(world.repeats)) for s in rng.permutation(world.scenarios)[: world.labelled]]
    judged, labels = [], []
    for rate, bias in zip(world.rates, (0, world.bias), strict=True):
        truth = ease + rng.normal(size=shape) * (1 - SHARED) ** 0.5 < ndtri(rate)
        said = np.where(rng.random(shape) < world.noise, rng.random(shape) < rate, truth)
        said |= rng.random(shape) < bias / (1 - rate)
        judged.append({(str(s), r, 0): float(said[s, r]) for s, r in np.ndindex(shape)})
        labels.append({(str(s), int(r), 0): float(truth[s, r]) for s, r in sample})
    return (judged[0], judged[1]), (labels[0], labels[1])


def measure(world: World, runs: int, rng: np.random.Generator) -> Floats:
    gap, rows = world.rates[1] - world.rates[0], []
    for _ in range(runs):
        judged, labels = simulate(world, rng)
        alone = RATE.difference(list(RATE.gaps(*judged).values()), binary=world.repeats == 1)
        difference, rate = corrected_difference(judged, labels), corrected_rate(judged[1], labels[1])
        samples = (alone, difference, rate, corrected_difference(labels, labels))
        intervals = [interval for sample in samples if sample and (interval := sample.interval(ALPHA))]
        truths = (gap, gap, world.rates[1])
        covered = [low <= truth <= high for (low, high), truth in zip(intervals, truths, strict=False)]
        rows.append([alone.mean - gap, *covered, *(high - low for low, high in intervals[1::2])])
    return np.asarray(np.mean(rows, axis=0) * 100)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    print("| World | Labelled | Bias | Judge alone | Difference | Rate | Width | Labels alone |")
    print("|-|-|-|-|-|-|-|-|")
    for number, world in enumerate(WORLDS):
        bias, *covered, width, plain = measure(world, runs, np.random.default_rng(number))
        cells = [f"{world.labelled} of {world.scenarios}", f"{bias:.1f}", *(f"{c:.1f}%" for c in covered)]
        print(f"| {' | '.join([world.name, *cells, f'{width:.0f}', f'{plain:.0f}'])} |", flush=True)
