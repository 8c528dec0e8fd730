"""Times `poc import` on generated exports of growing size, start-up included.

No two messages are alike, so that no cache helps. The target is 100,000 messages in under 10 s.
"""

from __future__ import annotations

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from poc_sales.packs import SCENARIO_FILE

MESSAGES_A_CHAT = 20


def rows(count: int) -> Iterator[list[object]]:
    luck = random.Random(0)
    said = [
        message for row in json.loads(SCENARIO_FILE.read_text("utf-8")) for message in row["seed_messages"]
    ]
    lines = {side: [m["text"] for m in said if m["direction"] == side] for side in ("outbound", "inbound")}
    for number in range(count):
        chat, side = number // MESSAGES_A_CHAT, ("outbound", "inbound")[number % 2]
        name = "".join(luck.choices("bcdfgaeiou", k=8)).title()
        contact = luck.choices(
            ["", f" Call 555-201-{number % 10_000:04}.", f" {name}@example.com"], [96, 2, 2]
        )[0]
        sent = datetime(2025, 1, 1) + timedelta(minutes=number)
        yield [
            f"c{chat}",
            sent,
            side,
            f"{luck.choice(lines[side])} {name}.{contact}",
            ("won", "lost")[chat % 2],
        ]


def timed(count: int, folder: Path) -> tuple[float, float]:
    """Seconds on the clock and on the CPU."""
    export = folder / f"{count}.csv"
    with export.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["conversation_id", "timestamp", "direction", "text", "outcome"], *rows(count)]
        )
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [
        sys.executable,
        "-m",
        "poc",
        "import",
        str(export),
        "--out",
        str(folder / str(count)),
        "--overwrite",
        "--json",
    ]
    summary = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    elapsed, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if summary["messages"] != count:
        raise SystemExit(f"Only {summary['messages']:,} of {count:,} messages were imported.")
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description="Time poc import.")
    parser.add_argument("sizes", type=int, nargs="*", default=[25_000, 50_000, 100_000, 200_000])
    with tempfile.TemporaryDirectory() as folder:
        for count in parser.parse_args().sizes:
            elapsed, cpu = timed(count, Path(folder))
            print(
                f"{count:>8,} messages  {elapsed:5.1f} s  {cpu:5.1f} s CPU  {1e6 * cpu / count:4.0f} µs each"
            )


if __name__ == "__main__":
    main()
