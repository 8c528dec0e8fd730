"""How often a grid's main effects are right, on synthetic wins of two models by three prompts.

    python perf/main_effects.py [RUNS]    # exits 1 if a false claim is made in over 5% of runs

A scenario has a difficulty, and half of the time all arms share its luck, as paired episodes do. "False" is
a winner named for any pair of levels that are equal on average. "Varies" is the report saying that an
effect depends on the other factors, which is true only in the last row.
"""

import itertools
import sys

import numpy as np

from poc.stats.effects import main_effects
from poc.stats.metric import Episodes, Metric
from poc.store.result import Score

ALPHA = 0.05
GRID = {m + p: {"model": m, "prompt": p} for m, p in itertools.product("ab", "xyz")}
WORLDS: tuple[tuple[str, int, dict[str, float]], ...] = (
    ("Equal arms", 20, {}),
    ("Equal arms", 100, {}),
    ("One model 10 points better", 100, {"bx": 0.1, "by": 0.1, "bz": 0.1}),
    ("Effects of 30 points that cancel", 100, {"ax": 0.15, "ay": -0.15, "bx": -0.15, "by": 0.15}),
)
"""A name, the scenarios, and what each arm adds to the chance of winning."""


def played(lifts: dict[str, float], size: int, luck: np.random.Generator) -> dict[str, Episodes]:
    ease, shared, is_shared = luck.uniform(0.2, 0.8, size), luck.random(size), luck.random(size) < 0.5
    arms: dict[str, Episodes] = {}
    for arm in GRID:
        wins = np.where(is_shared, shared, luck.random(size)) < ease + lifts.get(arm, 0)
        arms[arm] = {
            (str(n), 0, 0): Score(arm=arm, scenario_id=str(n), outcome="won" if won else "lost")
            for n, won in enumerate(wins)
        }
    return arms


def true_effect(lifts: dict[str, float], factor: str, a: str, b: str) -> float:
    first, second = (
        np.mean([lifts.get(arm, 0) for arm, cell in GRID.items() if cell[factor] == level])
        for level in (a, b)
    )
    return round(float(second - first), 9)


def main(runs: int) -> bool:
    luck, too_many = np.random.default_rng(0), False
    metric = Metric("wins", bounds=(0.0, 1.0), seen=(0.0, 1.0))
    print("| World | Scenarios | False | Found | Covered | Varies |\n|-|-|-|-|-|-|")
    for name, size, lifts in WORLDS:
        false, found, covered, varies = [], [], [], []
        for _ in range(runs):
            effects = main_effects(GRID, played(lifts, size, luck), metric)
            pairs = [(e.pair, true_effect(lifts, e.factor, e.pair.a, e.pair.b)) for e in effects]
            false.append(any(pair.winner and not truth for pair, truth in pairs))
            found += [pair.winner == pair.b for pair, truth in pairs if truth]
            covered.append(all(pair.ci and pair.ci[0] <= truth <= pair.ci[1] for pair, truth in pairs))
            varies.append(any(effect.varies for effect in effects))
        shares = [f"{np.mean(seen):.1%}" if seen else "" for seen in (false, found, covered, varies)]
        print(f"| {name} | {size} | {' | '.join(shares)} |", flush=True)
        is_additive = len(set(lifts.values())) < 2
        too_many |= max(sum(false), is_additive * sum(varies)) > ALPHA * runs
    return too_many


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 400))
