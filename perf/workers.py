"""`poc run trenches` in one process and in two, start-up and report included.

Two unrelated runs of half the worlds each, side by side, show the most that the machine's cores can give.

python perf/workers.py [WORLDS]    # exits 1 under 1.7 times as fast
"""

import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor


def timed(worlds: int, *flags: str) -> tuple[float, object]:
    with tempfile.TemporaryDirectory() as folder:
        run = ["run", "trenches", "random", "heuristic", "--limit", str(worlds), "--out", folder, "--json"]
        started = time.perf_counter()
        printed = subprocess.run(
            [sys.executable, "-m", "poc", *run, *flags], check=True, stdout=subprocess.PIPE
        ).stdout
        return time.perf_counter() - started, json.loads(printed)["comparisons"]


if __name__ == "__main__":
    worlds = int(sys.argv[1]) if sys.argv[1:] else 1000
    (alone, verdict), (shared, same) = timed(worlds), timed(worlds, "--workers", "2")
    with ThreadPoolExecutor() as pool:
        halves = max(seconds for seconds, _ in pool.map(timed, [worlds // 2] * 2))
    print(f"{worlds} worlds: {alone:.1f} s alone, {shared:.1f} s with two workers, x{alone / shared:.2f}")
    print(f"Two unrelated halves: {halves:.1f} s, x{alone / halves:.2f}")
    sys.exit("The results differ." if verdict != same else alone / shared < 1.7)
