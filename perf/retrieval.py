"""Times one retrieval, the lift of every move and the most similar precedents, among 100,000.

The target is under 10 ms. The hard case puts every precedent in one state and one cohort.
"""

from __future__ import annotations

import random
import statistics
import tempfile
import time
from itertools import accumulate, product
from pathlib import Path

from poc_sales.engines.graph import bundled_graph
from poc_sales.precedents.build import write_store
from poc_sales.precedents.cases import Case, Cohort, Identity, Step, digest
from poc_sales.precedents.store import PrecedentStore, Query

PRECEDENTS, STEPS, QUERIES = 100_000, 5, 500
LUCK = random.Random(0)
WORDS = ["".join(LUCK.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(20_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def sentence(vocabulary: int) -> str:
    return " ".join(LUCK.choices(WORDS[:vocabulary], cum_weights=ZIPF[:vocabulary], k=LUCK.randint(3, 30)))


def measure(states: list[str], cohorts: list[Cohort], vocabulary: int, path: Path) -> list[float]:
    """CPU milliseconds for each query. Each is from a conversation in the store, which must be left out."""
    moves = list(bundled_graph().moves)
    cases = [
        Case(
            Identity(digest(str(number)), None),
            LUCK.choice(cohorts),
            LUCK.random() < 0.4,
            tuple(
                Step(
                    LUCK.choice(states), None, LUCK.choice(moves), sentence(vocabulary), sentence(vocabulary)
                )
                for _ in range(STEPS)
            ),
        )
        for number in range(PRECEDENTS // STEPS)
    ]
    write_store(path, cases, "Random words.")
    store, times = PrecedentStore.open(path), []
    for case in LUCK.sample(cases, QUERIES):
        query = Query(case.identity, case.cohort, case.steps[0].state, case.steps[0].heard)
        started = time.process_time()
        found = store.retrieve(query)
        times.append(1000 * (time.process_time() - started))
        if not (found.similar and found.evidence):
            raise SystemExit(f"Nothing was retrieved for {query}.")
    return sorted(times)


def main() -> None:
    states, cohorts = list(bundled_graph().states), list(product("ab", "cdefg", "hijk"))
    shapes: dict[str, tuple[list[str], list[Cohort], int]] = {
        f"{len(states)} states, {len(cohorts)} cohorts, 20,000 words": (states, list(cohorts), 20_000),
        "1 state, 1 cohort, 20,000 words": (states[:1], [("a",)], 20_000),
        "1 state, 1 cohort, 50 words": (states[:1], [("a",)], 50),
    }
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, shape) in enumerate(shapes.items()):
            times = measure(*shape, Path(folder, f"{number}.sqlite"))
            median, tail = statistics.median(times), times[len(times) * 99 // 100]
            print(
                f"{name:<38} median {median:.1f} ms, 99th percentile {tail:.1f} ms, most {times[-1]:.1f} ms"
            )


if __name__ == "__main__":
    main()
