"""Speed and memory of a reader, on sentences that it has not cached.

python perf/readers.py [--reader local]
"""

from __future__ import annotations

import argparse
import asyncio
import resource
import time
from statistics import fmean

from poc import ReadingSimulator
from poc.game.simulator import SIMULATORS
from poc.reading import sentences
from poc.reading.cases import Case, read_cases
from poc.reading.exam import examine

ASKED = (("trenches", "direction"), ("boardsim", "claims"), ("sales", "answer"), ("sales", "claim"))
ALONE = 30
"""How many sentences are also read one at a time."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reader", default="local")
    name = parser.parse_args().reader
    for simulator, question_id in ASKED:
        world = SIMULATORS.get(simulator)(reader=name)
        assert isinstance(world, ReadingSimulator)
        reader, started = world.chosen_reader, time.perf_counter()
        reader.load()
        loading = time.perf_counter() - started
        question = next(question for question in world.questions if question.id == question_id)
        assert question.cases
        ((_, cases),) = read_cases(question.cases, [question])
        texts = {sentence: case.columns for case in cases for sentence in sentences(case.text)}
        first, *rest = [Case(text, frozenset(), columns) for text, columns in texts.items()]
        times = []
        for groups in ([[first]], [rest[ALONE:]], [[case] for case in rest[:ALONE]]):
            started = time.perf_counter()
            for group in groups:
                asyncio.run(examine(reader, question, group))
            times.append(1000 * (time.perf_counter() - started) / sum(map(len, groups)))
        print(
            f"{simulator} {question_id}: {times[1]:.2f} ms a sentence in batches, {times[2]:.2f} ms alone "
            f"({len(texts)} sentences of {fmean(len(text.split()) for text in texts):.0f} words, "
            f"loaded in {loading:.1f} s)"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
