"""BoardSim's steps a second through `Episode.step`, resets and reading of the pitch included.

    python perf/boardsim_speed.py [--semantic]    # exits 1 on a miss

No two pitches are alike, so that no cache of whole pitches helps.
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


def pitch(luck: random.Random) -> str:
    first, second, third = (claim.format(luck.randrange(2, 900)) for claim in luck.sample(CLAIMS, 3))
    return " ".join(f"{luck.choice(OPENINGS)} {first}, and {second}. It {third}.".split()[:25])


def speed(games: int, pitched: bool, reader: str = "lexical") -> float:
    luck, steps = random.Random(0), 0
    pitches = [pitch(luck) if pitched else "" for _ in range(10 * games + 10)]
    started = 0.0
    for seed in range(-1, games):
        if seed == 0:  # The game before it loaded the events and the reader.
            steps, started = 0, time.perf_counter()
        episode = poc.make("boardsim", seed=seed + 1, reader=reader)
        while not episode.done:
            decision = luck.choice(episode.state.agenda.offers).id
            episode.step({"ceo": {"decision": decision, "coalition_pitch": pitches.pop()}})
            steps += 1
    return steps / (time.perf_counter() - started)


if __name__ == "__main__":
    cases = [("no pitch", speed(3000, False), 10_000), ("a 25-word pitch", speed(1500, True), 4000)]
    if "--semantic" in sys.argv:
        cases.append(("the semantic reader", speed(100, True, "semantic"), 120))
    for name, steps, target in cases:
        print(f"With {name}: {steps:,.0f} steps/s", "" if steps >= target else f"  MISSED {target:,}")
    game = poc.make("boardsim", seed=1)
    for _ in range(5):
        game.step({"ceo": game.suggest("ceo", "heuristic")})
    fork = timeit.timeit(game.fork, number=20_000) / 20_000 * 1e6
    print(f"A fork: {fork:.1f} µs")
    sys.exit(fork >= 50 or any(steps < target for _, steps, target in cases))
