"""BoardSim's steps a second through `Episode.step`, with the reading of the pitch.

    python perf/boardsim_speed.py [--semantic]    # exits 1 on a miss

No two pitches are alike, so that no cache of whole pitches helps. The semantic reader gets pitches that the
word list cannot read, so that the model runs at every step. `poc.make` is timed apart.
"""

import random
import sys
import time
import timeit

import poc

OPENINGS = ("This option", "Our plan", "The proposal", "This choice", "My recommendation", "The move")
CLAIMS = (
    "grows our revenue over the next {} months",
    "keeps the burn rate low for {} more weeks",
    "lifts the morale of all {} engineers here",
    "reduces our regulatory risk in {} key markets",
    "improves product quality for {} of our customers",
    "builds investor confidence before the next {} meetings",
)
HINTS = (
    "lets us sleep at night for {} more weeks",
    "makes {} folks glad to come in on Mondays",
    "gets our name onto {} more shelves in town",
    "leaves no room for {} nasty letters from officials",
)


def pitch(luck: random.Random, phrases: tuple[str, ...]) -> str:
    first, second, third = (phrase.format(luck.randrange(2, 900)) for phrase in luck.sample(phrases, 3))
    return " ".join(f"{luck.choice(OPENINGS)} {first}, and {second}. It {third}.".split()[:25])


def speed(games: int, phrases: tuple[str, ...] = (), reader: str = "words") -> float:
    luck, steps, seconds = random.Random(0), 0, 0.0
    for seed in range(games):
        episode = poc.make("boardsim", seed=seed, reader=reader)
        pitches = [pitch(luck, phrases) if phrases else "" for _ in range(10)]
        started = time.perf_counter()
        while not episode.done:
            decision = luck.choice(episode.state.agenda.offers).id
            episode.step({"ceo": {"decision": decision, "coalition_pitch": pitches.pop()}})
        steps, seconds = steps + episode.turn, seconds + time.perf_counter() - started
    return steps / seconds


if __name__ == "__main__":
    cases = [("no pitch", speed(3000), 10_000), ("a 25-word pitch", speed(1500, CLAIMS), 4000)]
    if "--semantic" in sys.argv:
        cases.append(("the semantic reader", speed(100, HINTS, "semantic"), 120))
    for name, steps, target in cases:
        print(f"With {name}: {steps:,.0f} steps/s", "" if steps >= target else f"  MISSED {target:,}")
    game = poc.make("boardsim", seed=1)
    for _ in range(5):
        game.step({"ceo": game.suggest("ceo", "heuristic")})
    fork = timeit.timeit(game.fork, number=20_000) / 20_000 * 1e6
    make = timeit.timeit(lambda: poc.make("boardsim"), number=1000) * 1000
    print(f"A fork: {fork:.1f} µs. poc.make: {make:.0f} µs")
    sys.exit(fork >= 50 or any(steps < target for _, steps, target in cases))
