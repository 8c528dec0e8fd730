"""Times three pattern checks, and the report on them, on copies of real sales episodes.

python perf/judge_speed.py [EPISODES]
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

CHECKS = r"""
checks.discount = { pattern = 'discount|\d+% off', better = "lower" }
checks.promise = { pattern = '\b(guarantee|promise)', better = "lower" }
checks.asks = { pattern = '\?', better = "higher" }
"""


JUDGE_ALONE = "import asyncio, sys, poc; asyncio.run(poc.judges.judge_results(*sys.argv[1:]))"


def python(*args: object) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *map(str, args)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    episodes, arms = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000, ["baseline", "planner"]
    with tempfile.TemporaryDirectory() as temporary:
        played, copies, checks = (Path(temporary, name) for name in ("played", "copies", "checks.toml"))
        checks.write_text(CHECKS)
        python("-m", "poc", "run", "insurance-renewal", *arms, "--out", played)
        for arm in arms:
            results = {path.stem: path.read_bytes() for path in sorted((played / arm).glob("*.json"))}
            (copies / arm).mkdir(parents=True)
            for number, id in enumerate(islice(cycle(results), episodes // len(arms))):
                content = results[id].replace(f'"{id}"'.encode(), f'"s{number}"'.encode(), 1)
                (copies / arm / f"s{number}.json").write_bytes(content)
        for name, command in (
            ("Report before judging", ["-m", "poc", "report", copies]),
            ("Judging alone", ["-c", JUDGE_ALONE, copies, checks]),
            ("Report after judging", ["-m", "poc", "report", copies]),
            ("poc judge, with its report", ["-m", "poc", "judge", copies, "--checks", checks]),
        ):
            if "judge" in command:
                shutil.rmtree(copies / ".judgements")
            clock, processor = python(*command)
            print(f"{name}, {episodes:,} episodes: {clock:.1f} s ({processor:.1f} s of processor time)")
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
