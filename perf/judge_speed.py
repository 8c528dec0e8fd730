"""Times `poc judge` with three pattern checks, its report included, on copies of real sales episodes.

python perf/judge_speed.py [EPISODES]
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKS = r"""
checks.discount = { pattern = 'discount|\d+% off', better = "lower" }
checks.promise = { pattern = '\b(guarantee|promise)', better = "lower" }
checks.asks = { pattern = '\?', better = "higher" }
"""


def poc(*args: object) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-m", "poc", *map(str, args)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    episodes, arms = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000, ["baseline", "planner"]
    with tempfile.TemporaryDirectory() as temporary:
        played, copies, checks = (Path(temporary, name) for name in ("played", "copies", "checks.toml"))
        checks.write_text(CHECKS)
        poc("run", "insurance-renewal", *arms, "--out", played)
        for arm in arms:
            results = [json.loads(path.read_bytes()) for path in sorted((played / arm).glob("*.json"))]
            (copies / arm).mkdir(parents=True)
            for number in range(episodes // len(arms)):
                result = results[number % len(results)] | {"scenario_id": f"s{number}"}
                (copies / arm / f"s{number}.json").write_text(json.dumps(result))
        for name, command in (
            ("Report before judging", ["report", copies]),
            ("Judge and report", ["judge", copies, "--checks", checks]),
            ("The same again", ["judge", copies, "--checks", checks]),
            ("Report after judging", ["report", copies]),
        ):
            clock, processor = poc(*command)
            print(f"{name}, {episodes:,} episodes: {clock:.1f} s ({processor:.1f} s of processor time)")
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
