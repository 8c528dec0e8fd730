"""Accuracy and speed of the sales detectors.

python perf/detectors.py [LABELLED.jsonl ...]

Each line of a file has a `text` and a `label`: won, lost or open. Times are CPU time.
"""

from __future__ import annotations

import argparse
import json
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from poc_sales.packs import SCENARIO_FILE
from poc_sales.reading import detectors
from poc_sales.sources import load_scenarios

HERE = Path(__file__).resolve().parent
LABELLED = HERE / "detector_holdout.jsonl"
LONG_INPUTS = ("a", "ok ", "not ", "i will buy it if ", "no, ", "Take care. ", "1,", " ", "match it ")


def outcome(text: str) -> str:
    if detectors.detect_close_signal(text):
        return "won"
    return "lost" if detectors.detect_decline(text) else "open"


def report_accuracy(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    wrong = [(row, read) for row in rows if (read := outcome(row["text"])) != row["label"]]
    print(f"{path.name}: {len(rows) - len(wrong)} of {len(rows)} ({1 - len(wrong) / len(rows):.1%})")
    for row, read in wrong:
        print(f"  {row['label']} read as {read}: {row['text']}")


def seconds_each(detect: Callable[[str], object], texts: Sequence[str]) -> float:
    detect("Have a good day, I can't help.")  # compiles the patterns
    start = time.process_time()
    for text in texts:
        detect(text)
    return (time.process_time() - start) / len(texts)


def report_speed() -> None:
    messages = [m for scenario in load_scenarios(SCENARIO_FILE) for m in scenario["seed_messages"]]
    for name in detectors.__all__:
        direction = "outbound" if "agent" in name else "inbound"
        texts = [message["text"] for message in messages if message["direction"] == direction]
        seconds_each(getattr(detectors, name), texts)  # Compiles the patterns.
        # Every sentence gets a word of its own, so that no cache can answer.
        fresh = [
            re.sub(r"(?=[.?!](?: |$))", f" ref{name}{n}", text) + f" {n}" for n, text in enumerate(texts * 5)
        ]
        print(f"{name}: {seconds_each(getattr(detectors, name), fresh) * 1e6:.0f} µs a message")


def report_growth() -> None:
    def detect_all(text: str) -> list[bool]:
        return [getattr(detectors, name)(text) for name in detectors.__all__]

    print("All four on one repeated phrase, 10,000 and 100,000 characters:")
    for phrase in LONG_INPUTS:
        short, long = (seconds_each(detect_all, [phrase * (size // len(phrase))]) for size in (10**4, 10**5))
        print(f"  {phrase!r:22}{short * 1e3:7.1f} ms{long * 1e3:8.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Score and time the sales detectors.")
    parser.add_argument("files", nargs="*", type=Path, default=[LABELLED])
    for file in parser.parse_args().files:
        report_accuracy(file)
    report_speed()
    report_growth()
