"""`poc run trenches` in one process and in two, start-up and report included.

python perf/workers.py [WORLDS]    # exits 1 under 1.7 times as fast
"""

import json
import subprocess
import sys
import tempfile
import time


def timed(worlds: str, *flags: str) -> tuple[float, object]:
    with tempfile.TemporaryDirectory() as folder:
        run = ["run", "trenches", "random", "heuristic", "--limit", worlds, "--out", folder, "--json", *flags]
        started = time.perf_counter()
        printed = subprocess.run(
            [sys.executable, "-m", "poc", *run], check=True, stdout=subprocess.PIPE
        ).stdout
        return time.perf_counter() - started, json.loads(printed)["comparisons"]


if __name__ == "__main__":
    worlds = sys.argv[1] if sys.argv[1:] else "1000"
    (alone, verdict), (shared, same) = timed(worlds), timed(worlds, "--workers", "2")
    print(f"{worlds} worlds: {alone:.1f} s alone, {shared:.1f} s with two workers, x{alone / shared:.2f}")
    sys.exit("The results differ." if verdict != same else alone / shared < 1.7)
