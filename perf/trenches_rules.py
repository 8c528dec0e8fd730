"""Steps a second with the heuristic in all six seats under fog, early and late in a 1,000-turn game.

python perf/trenches_rules.py    # exits 1 under 1,000 steps/s, or if the last 100 turns are 25% slower
"""

import sys
import time

import poc

SEEDS, TURNS, WINDOW = 10, 1000, 100
TARGET, FLAT = 1000, 0.75


def main() -> int:
    seats = poc.make("trenches").to_move
    seconds, steps = [0.0] * (TURNS // WINDOW), [0] * (TURNS // WINDOW)
    for seed in range(SEEDS):
        episode = poc.make("trenches", seed=seed, max_turns=TURNS, players=dict.fromkeys(seats, "heuristic"))
        while not episode.done:
            window, turn, started = episode.turn // WINDOW, episode.turn, time.process_time()
            episode.step(turns=WINDOW)
            seconds[window] += time.process_time() - started
            steps[window] += episode.turn - turn
    rates = [count / spent for count, spent in zip(steps, seconds, strict=True)]
    for window, rate in enumerate(rates):
        print(f"turns {window * WINDOW + 1:>4} to {(window + 1) * WINDOW:>4}: {rate:,.0f} steps/s")
    overall = sum(steps) / sum(seconds)
    print(f"all {sum(steps):,} steps: {overall:,.0f} steps/s of process time (target {TARGET:,})")
    return 0 if overall >= TARGET and rates[-1] >= FLAT * rates[0] else 1


if __name__ == "__main__":
    sys.exit(main())
