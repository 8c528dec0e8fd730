"""Learns BoardSim from its training events by policy gradient, then meets random play on the held-out ones.

    python examples/training/learn_boardsim.py [UPDATES]    # needs the `training` extra; exits 1 if it loses

The policy scores each option by its numbers, alone and times the company's, and never pitches.
"""

import asyncio
import sys
import time
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import poc
from poc.training import GymEnv

COMPANY, OPTIONS = 26, 3
"""An observation has 26 numbers for the company and the board, then a block for each of the 3 options."""
STANDING = 11
"""The first 11 say how the company stands."""
GROUP, WORLDS_AN_UPDATE, RATE = 4, 4, 0.3
Floats = NDArray[np.float64]


def option_rows(observation: ArrayLike) -> Floats:
    """A row for each option."""
    numbers = np.asarray(observation, dtype=float)
    context = np.append(1.0, 0.5 * numbers[:STANDING])
    return np.stack([np.outer(option, context).ravel() for option in np.split(numbers[COMPANY:], OPTIONS)])


def rollout(env: GymEnv, weights: Floats, world: int, luck: np.random.Generator) -> tuple[float, Floats]:
    """One game's return, and the gradient of the log chance of its moves."""
    observation, _ = env.reset(seed=world)
    total, gradient, over = 0.0, np.zeros_like(weights), False
    while not over:
        rows = option_rows(observation)
        chances = np.exp((scores := rows @ weights) - scores.max())
        chances /= chances.sum()
        action = luck.choice(OPTIONS, p=chances)
        gradient += rows[action] - chances @ rows
        observation, reward, over, _, _ = env.step(action)
        total += float(reward)
    return total, gradient


def train(updates: int) -> Floats:
    env, luck = GymEnv("boardsim", split="train"), np.random.default_rng(0)
    weights = np.zeros(option_rows(env.reset(seed=0)[0]).shape[1])
    squares = np.full_like(weights, 1e-6)
    for update in range(updates):
        step = np.zeros_like(weights)
        for world in range(update * WORLDS_AN_UPDATE, (update + 1) * WORLDS_AN_UPDATE):
            # Games of one world meet the same luck, so their returns differ by the moves alone.
            totals, gradients = zip(*(rollout(env, weights, world, luck) for _ in range(GROUP)), strict=True)
            step += (np.array(totals) - np.mean(totals)) @ np.array(gradients)
        squares += step**2
        weights += RATE * step / np.sqrt(squares)
    return weights


def main(updates: int) -> bool:
    started = time.perf_counter()
    weights = train(updates)
    print(
        f"{updates * WORLDS_AN_UPDATE * GROUP:,} games of training in {time.perf_counter() - started:.0f} s"
    )
    rules = poc.make("boardsim").simulator

    def learned(view: Any, luck: poc.Luck) -> Any:
        return rules.legal_moves(view)[int(np.argmax(option_rows(rules.features(view)) @ weights))]

    report = asyncio.run(
        poc.compare("boardsim", ["random", poc.Policy(learned)], limit=500, split="held_out")
    )
    print(report)
    return bool(report.to_dict()["comparisons"][0]["verdict"] == "learned")


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 1000))
