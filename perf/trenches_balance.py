"""Is Trenches worth playing well? Seed n plays the bundled scenarios in turn, for 20 turns at stage 3.

    python perf/trenches_balance.py [SEEDS]    # 100 by default, some 500,000 steps; exits 1 on a miss

It holds the heuristic against random play and against every constant move (each action with each target)
in each seat, and looks at the worlds that the heuristic makes when it plays them all.
"""

import sys
from collections.abc import Callable, Iterator
from statistics import fmean

from scipy import stats

from poc import Luck
from poc_trenches.moves import Move
from poc_trenches.simulator import TrenchesSimulator
from poc_trenches.state import GAUGES, TrenchesState

RULES = TrenchesSimulator()
SCENARIOS = RULES.theatre.scenarios
MOST_AT_A_BOUND = 0.1
NEAR = 0.5
"""A reading this close to 0 or 100 counts as at the bound."""
SWING = 3
"""The points by which tension must end above or below its start to have escalated or calmed."""

Choice = Callable[[TrenchesState, str], Move]


def play(
    scenario_id: str, seed: int, seat: str = "", choice: Choice | None = None
) -> Iterator[TrenchesState]:
    state = RULES.reset({"scenario_id": scenario_id}, seed)
    yield state
    while not state.end_reason:
        moves = RULES.heuristic_moves(state) | ({seat: choice(state, seat)} if choice else {})
        state = RULES.step(state, moves, {}).state
        yield state


def world(seed: int, seat: str = "", choice: Choice | None = None) -> list[TrenchesState]:
    """The state after each turn."""
    return list(play(SCENARIOS[seed % len(SCENARIOS)].scenario_id, seed, seat, choice))[1:]


def earned(states: list[TrenchesState], seat: str) -> float:
    return sum(sum(state.log[-1].rewards[seat].values()) for state in states)


def at_random(state: TrenchesState, seat: str) -> Move:
    luck = Luck(state.seed, state.turn, "policy", seat)
    move: Move = RULES.policies["random"].play(RULES.view(state, seat), luck)
    return move


def always(move: Move) -> Choice:
    return lambda state, seat: move


def heuristic_wins(worlds: list[list[TrenchesState]], seat: str) -> bool:
    """Whether the 95% interval of its paired lead is above zero against every rival."""
    own = [earned(states, seat) for states in worlds]

    def lead(choice: Choice) -> tuple[float, float, float]:
        theirs = [earned(world(seed, seat, choice), seat) for seed in range(len(own))]
        low, high = stats.ttest_rel(own, theirs).confidence_interval()
        return fmean(own) - fmean(theirs), low, high

    chance = lead(at_random)
    constants = {f"{m.type} {m.target or ''}".strip(): lead(always(m)) for m in RULES.all_moves(seat)}
    best = min(constants, key=lambda name: constants[name])
    shown = "{:+.3f} [{:+.3f}, {:+.3f}]".format
    print(
        f"{seat}: return {fmean(own):.2f}; lead over random {shown(*chance)}; "
        f"over the best of {len(constants)} constants, {best}, {shown(*constants[best])}",
        flush=True,
    )
    return all(low > 0 for _, low, _ in (chance, *constants.values()))


def levels_stay_inside(worlds: list[list[TrenchesState]]) -> bool:
    readings = [v for states in worlds for s in states for key, v in s.levels.items() if key not in GAUGES]
    share = fmean(not NEAR < value < 100 - NEAR for value in readings)
    print(
        f"{share:.2%} of {len(readings):,} metric readings are at a bound; "
        f"they run from {min(readings):.0f} to {max(readings):.0f}"
    )
    return share < MOST_AT_A_BOUND


def goes_both_ways(scenario_id: str, turns: int, seeds: int) -> bool:
    """Over the scenario's benchmark turns. Every seed must also give a world of its own."""
    swings, endings = [], set()
    for seed in range(seeds):
        states = [state for _, state in zip(range(turns + 1), play(scenario_id, seed), strict=False)]
        swings.append(states[-1].levels["tension"] - states[0].levels["tension"])
        endings.add(tuple(round(level) for level in states[-1].levels.values()))
    up, down = sum(swing >= SWING for swing in swings), sum(swing <= -SWING for swing in swings)
    print(f"{scenario_id}: escalates on {up} seeds and calms on {down}; {len(endings)} different worlds")
    return bool(up and down) and len(endings) == seeds


def main(seeds: int = 100) -> int:
    worlds = [world(seed) for seed in range(seeds)]
    met = [
        levels_stay_inside(worlds),
        *(goes_both_ways(s.scenario_id, s.benchmark_turns, seeds) for s in SCENARIOS if s.benchmark_enabled),
        *(heuristic_wins(worlds, seat) for seat in RULES.seats),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
