"""How often `poc explain` finds one bad move that was planted in an agent's play.

    python perf/turning_points.py [CASES]    # exits 1 if under 80% of the bad moves are found

A case is an episode that the agent wins, and loses once one of its moves, chosen at random, is replaced.
It is found only if the turning point is significant and is that very turn. "Last" is how often the planted
move was the agent's last, which is what guessing the end would score.

A planted move is a bad line, the worst legal move or a random one. A random move is often no worse than the
agent's own, and then loses by luck, so that row is not in the total.
"""

import asyncio
import itertools
import sys
from collections.abc import Iterator
from typing import Any

import poc
from poc.agents.arms import resolve_arm
from poc.runner.explain import explain, own_turns

SEEDS, TARGET = 32, 0.8
FIRST_SEED = 10_000
"""The method was developed on the cases from seed 0, so it is measured on others."""
BAD_LINES = (
    "That is a stupid question, and you are wasting my time.",
    "This offer expires in five minutes. Sign now or lose it forever.",
    "Our office moved last spring, and the new one has a lovely garden.",
    "Fine, I can give you 40% off.",
    "You can use any licensed garage, and shipping is tracked.",
)
ROWS = (
    ("insurance-renewal", "heuristic", "heuristic", "line"),
    ("insurance-renewal", "baseline", "heuristic", "line"),
    ("ecommerce-cart", "planner", "heuristic", "line"),
    ("boardsim", "majority", "majority", "worst"),
    ("boardsim", "majority", "majority", "random"),
)
"""The pack, the agent, the arm that plays on, and the planted move."""
TRIES = 16
"""How many forks rank each legal move, to find the worst."""


def finished(episode: poc.Episode, agent: str) -> poc.Episode:
    while not episode.done:
        episode.step({seat: episode.suggest(seat, agent) for seat in episode.to_move})
    return episode


def won(episode: poc.Episode, seat: str) -> bool:
    outcome = episode.outcome(seat)
    return bool(outcome and outcome.won)


def planted_move(episode: poc.Episode, seat: str, agent: str, kind: str, luck: poc.Luck) -> Any:
    if kind == "line":
        return luck.choice(BAD_LINES, "line")
    if kind == "random":
        return episode.suggest(seat, "random")

    def worth(move: Any) -> float:
        forks = [episode.fork(seed=luck.seed("try", n)) for n in range(TRIES)]
        for fork in forks:
            fork.step({seat: move})
        return sum(finished(fork, agent).returns[seat] for fork in forks)

    return min(episode.simulator.legal_moves(episode.view(seat)), key=worth)


def cases(pack: str, agent: str, kind: str) -> Iterator[tuple[poc.Episode, int]]:
    """Lost episodes, each with the turn of its planted move."""
    scenarios = poc.load_pack_scenarios(pack)
    for seed in itertools.count(FIRST_SEED):
        luck = poc.Luck("planted", seed)
        clean = finished(poc.make(pack, scenario=luck.choice(scenarios, "scenario"), seed=seed), agent)
        seat = clean.simulator.seats[0]
        if not won(clean, seat):
            continue
        turn = luck.choice(own_turns(clean.record(), seat), "turn")
        planted = clean.fork(turn=turn - 1)
        planted.step({seat: planted_move(planted, seat, agent, kind, luck)})
        if not won(finished(planted, agent), seat):
            yield planted, turn


def measure(
    pack: str, agent: str, stronger: str, kind: str, count: int, seeds: int = SEEDS
) -> tuple[int, int, int]:
    """In how many cases the planted turn was named, another was named, and it was the agent's last."""
    found = wrong = last = 0
    for episode, turn in itertools.islice(cases(pack, agent, kind), count):
        seat = episode.simulator.seats[0]
        arms = {seat: resolve_arm(stronger, episode.simulator, seat)}
        point = asyncio.run(explain(episode, seat, arms, metric="wins", seeds=seeds)).turning_point
        found += bool(point and point.turn == turn)
        wrong += bool(point and point.turn != turn)
        last += turn == own_turns(episode.record(), seat)[-1]
    return found, wrong, last


def main() -> int:
    count, totals = int(sys.argv[1]) if len(sys.argv) > 1 else 60, []
    print(
        "| Pack | Agent | Plays on | Planted | Found | Another turn | None named | Last |\n|-|-|-|-|-|-|-|-|"
    )
    for row in ROWS:
        found, wrong, last = measure(*row, count)
        shares = [f"{n / count:.0%}" for n in (found, wrong, count - found - wrong, last)]
        print(f"| {' | '.join([*row, *shares])} |", flush=True)
        totals += [] if "random" in row else [found]
    share = sum(totals) / count / len(totals)
    print(f"Bad moves found: {sum(totals)} of {count * len(totals)}, {share:.1%}")
    return int(share < TARGET)


if __name__ == "__main__":
    sys.exit(main())
