"""CPU time of the sales rules and the `words` reader: a reset, and a turn with the customer's reply.

python perf/sales_turn.py
"""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from poc.game.luck import Luck
from poc_sales.customer.rule_voice import speak
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.state import SalesState
from poc_sales.rules.view import SalesView

Writer = Callable[[SalesView, int], str]

ROUNDS = 7
SALES = SalesSimulator()
ANSWERS = [line for concern in SALES.population.domain.held.values() for line in concern.answers]


def same_message(view: SalesView, number: int) -> str:
    return "Thanks. Is there anything else I can help with?"


def new_message(view: SalesView, number: int) -> str:
    """About 25 words with a price. The number keeps it out of every cache."""
    return f"{ANSWERS[number % len(ANSWERS)]} I can do ${view.price:.2f} (order {number})."


def turn(state: SalesState, write: Writer, number: int) -> SalesState:
    view = SALES.view(state, "agent")
    SALES.render(view)
    move = SALES.parse(view, write(view, number))
    SALES.check(state, "agent", move)
    state = SALES.step(state, {"agent": move}, SALES.sense(state, {"agent": move})).state
    reply = speak(SALES.view(state, "customer"), Luck(state.seed, state.turn))
    SALES.check(state, "customer", reply)
    return SALES.step(state, {"customer": reply}, {}).state


def measure(scenarios: Sequence[Mapping[str, Any]], write: Writer, seed: int) -> tuple[float, float]:
    """Microseconds per reset and per turn."""
    start = time.process_time()
    states = [SALES.reset(scenario, seed) for scenario in scenarios]
    middle, turns = time.process_time(), 0
    for state in states:
        while state.speaker:
            turns += 1
            state = turn(state, write, seed * 10_000 + turns)
    return 1e6 * (middle - start) / len(states), 1e6 * (time.process_time() - middle) / turns


if __name__ == "__main__":
    scenarios = SALES.scenarios()
    for write in (same_message, new_message):
        resets, turns = zip(*(measure(scenarios, write, seed) for seed in range(ROUNDS)), strict=True)
        print(f"{write.__name__}: reset {min(resets):.0f} µs, turn {min(turns):.0f} µs (best of {ROUNDS})")
