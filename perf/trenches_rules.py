"""Trenches steps a second of CPU time, with the heuristic in all six seats under fog.

    python perf/trenches_rules.py [--release PYTHON] [--games 60]

Plays default games through `suggest` and `step`, and with seated players. `--release` names a Python that has
release 0.1.0 installed, which then plays each game straight after this version, so that both meet the same
load. Last come ten 1,000-turn games, to show any trend. Exits 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import poc

LONG_GAMES, TURNS, WINDOW = 10, 1000, 100
TARGET, FLAT, LIKE_SEATED, TIMES_RELEASE = 1000, 0.75, 0.95, 3
SUGGEST, SEATED, READ = "suggest and step", "seated players", "suggest and step, reading every view and event"
WAYS = (SUGGEST, SEATED, READ)
SEATS = poc.make("trenches").to_move
Play = Callable[[str, int], tuple[int, float]]


def play(way: str, seed: int) -> tuple[int, float]:
    """One game's steps and seconds."""
    episode = poc.make(
        "trenches", seed=seed, players=dict.fromkeys(SEATS if way == SEATED else (), "heuristic")
    )
    started = time.process_time()
    while not episode.done:
        step = episode.step({seat: episode.suggest(seat, "heuristic") for seat in episode.to_move})
        if way == READ:
            _ = step.events, [episode.view(seat) for seat in SEATS]
    return episode.turn, time.process_time() - started


@contextmanager
def played_by(python: str) -> Iterator[Play]:
    pipe = subprocess.PIPE
    with subprocess.Popen([python, __file__, "--serve"], stdin=pipe, stdout=pipe, text=True) as child:

        def ask(way: str, seed: int) -> tuple[int, float]:
            assert child.stdin and child.stdout
            print(seed, way, file=child.stdin, flush=True)
            steps, seconds = child.stdout.readline().split()
            return int(steps), float(seconds)

        yield ask


def serve() -> int:
    for line in sys.stdin:
        seed, way = line.strip().split(maxsplit=1)
        print(*play(way, int(seed)), flush=True)
    return 0


def rates(versions: dict[str, Play], games: int) -> dict[tuple[str, str], float]:
    """Steps a second, by version and way. Game 0 only warms up."""
    steps, seconds = Counter[tuple[str, str]](), dict[tuple[str, str], float]()
    for seed in range(games + 1):
        # The ways take turns to go first, since a game runs faster when it has just been played.
        for way in WAYS[seed % len(WAYS) :] + WAYS[: seed % len(WAYS)]:
            for version, player in versions.items():
                count, spent = player(way, seed)
                if seed:
                    steps[version, way] += count
                    seconds[version, way] = seconds.get((version, way), 0.0) + spent
    return {key: steps[key] / seconds[key] for key in steps}


def long_game_rates() -> list[float]:
    seconds, steps = [0.0] * (TURNS // WINDOW), [0] * (TURNS // WINDOW)
    for seed in range(LONG_GAMES):
        episode = poc.make("trenches", seed=seed, max_turns=TURNS, players=dict.fromkeys(SEATS, "heuristic"))
        while not episode.done:
            window, turn, started = episode.turn // WINDOW, episode.turn, time.process_time()
            episode.step(turns=WINDOW)
            seconds[window] += time.process_time() - started
            steps[window] += episode.turn - turn
    return [count / spent for count, spent in zip(steps, seconds, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--release", metavar="PYTHON", help="a Python with release 0.1.0 installed")
    parser.add_argument("--games", type=int, default=60, help="games for each figure")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve()
    with ExitStack() as stack:
        release = {"release": stack.enter_context(played_by(options.release))} if options.release else {}
        found = rates({"now": play, **release}, options.games)
    for way in WAYS:
        now, then = found["now", way], found.get(("release", way))
        print(
            f"{way}: {now:,.0f} steps/s"
            + (f", {now / then:.2f} times the release's {then:,.0f}" if then else "")
        )
    suggest, windows = found["now", SUGGEST], long_game_rates()
    print(f"{SUGGEST} against {SEATED}: {suggest / found['now', SEATED]:.2f} times")
    print(f"{TURNS:,}-turn games, by {WINDOW} turns:", *(f"{rate:,.0f}" for rate in windows))
    met = {
        "as fast as seated players": suggest >= LIKE_SEATED * found["now", SEATED],
        f"{TIMES_RELEASE} times the release": suggest >= TIMES_RELEASE * found.get(("release", SUGGEST), 0),
        f"{TARGET:,} steps/s in long games": len(windows) / sum(1 / rate for rate in windows) >= TARGET,
        "no slowing down": windows[-1] >= FLAT * windows[0],
    }
    missed = [target for target, is_met in met.items() if not is_met]
    print(f"Missed: {'; '.join(missed)}" if missed else "Every target that was measured is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
