"""The runner's speed and memory, each case in a process of its own, with results on disk.

    python perf/runner.py [--inspect PYTHON] [--release PYTHON]    # exits 1 on a miss

The first PYTHON has inspect-ai installed, and the second an earlier release of Strategist.
The idle engine says the same line every turn of a sales chat, so the rule customer's work is counted too.
The loop alone is that engine in `echo_game`, whose rules do as little as the solver given to Inspect.
"""

import argparse
import asyncio
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import echo_game

import poc
from poc import providers

ROOT = Path(__file__).resolve().parents[1]
CHATS, TURNS, CALLS = 112, 12, 2
LATENCY_S = 0.05

INSPECT_LOOP = """
import sys, time
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ModelOutput, ModelUsage, get_model
from inspect_ai.solver import solver

def answers():
    while True:  # With usage given, the mock model needs no tokenizer.
        output = ModelOutput.from_content("mockllm", "Okay.")
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        yield output

@solver
def chat():
    async def solve(state, generate):
        for _ in range(12):
            state = await generate(state)
            state.messages.append(ChatMessageUser(content="Go on."))
        return state
    return solve

task = Task(dataset=[Sample(input="Hello.") for _ in range(112)], solver=chat())
model = get_model("mockllm/model", custom_outputs=answers())
started = time.perf_counter()
log = eval(task, model=model, log_dir=sys.argv[1], display="none")[0]
assert log.status == "success", log.error
print(112 * 12 / (time.perf_counter() - started))
"""


class Idle:
    async def produce(self, opp_meta: Any, dialog_history: Any, business_rules: str = "") -> tuple[str, Any]:
        return "Okay.", {}


class Caller:
    """Makes all of a chat's calls, one after the other, even if the customer would have left sooner."""

    calls = 0

    async def produce(self, opp_meta: Any, dialog_history: Any, business_rules: str = "") -> tuple[str, Any]:
        if not hasattr(self, "done"):
            self.done = True
            for _ in range(TURNS * CALLS):
                await providers.chat("custom/test", f"{business_rules}\n{dialog_history}")
                Caller.calls += 1
        return "Okay.", {}


def case(name: str, repeats: int, folder: Path) -> dict[str, float]:
    game, engine = {"idle": ("sales", Idle), "caller": ("sales", Caller), "bare": ("echo", Idle)}[name]
    with poc.plugins.using(echo=echo_game):
        asyncio.run(
            poc.compare(game, [Idle], limit=1, out=folder / ".warm")
        )  # Loads the code and its tables.
        started = time.perf_counter()
        report = asyncio.run(poc.compare(game, [engine], out=folder, repeats=repeats, concurrency=CHATS))
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if report.errors:
        raise SystemExit(str(report))
    results = (json.loads(file.read_text("utf-8")) for file in folder.glob("[!.]*/*.json"))
    turns = [sum("agent" in turn["moves"] for turn in result["record"]["turns"]) for result in results]
    return {
        "seconds": seconds,
        "episodes": len(turns),
        "turns": sum(turns),
        "mb": peak,
        "calls": Caller.calls,
    }


def output(*command: object, **env: str) -> Any:
    ran = subprocess.run(list(map(str, command)), env=os.environ | env, check=True, stdout=subprocess.PIPE)
    return json.loads(ran.stdout.splitlines()[-1])


def measured(name: str, repeats: int, python: str = sys.executable, **env: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return output(python, __file__, "--case", name, repeats, folder, **env)


def with_a_model(python: str = sys.executable) -> Any:
    serve = [sys.executable, "-m", "tests.model_server", "--latency", str(LATENCY_S)]
    with subprocess.Popen(serve, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            return measured("caller", 1, python, CUSTOM_BASE_URL=server.stdout.readline().strip())
        finally:
            server.terminate()


def over_floor(run: Any) -> float:
    return float(run["seconds"] / (TURNS * CALLS * LATENCY_S))


def main(inspect: str | None, release: str | None) -> int:
    timer = "import time; t = time.perf_counter(); import poc; print(time.perf_counter() - t)"
    imported = statistics.median(output(sys.executable, "-c", timer) for _ in range(5))
    small, large, model = measured("idle", 18), measured("idle", 90), with_a_model()
    speed = large["turns"] / large["seconds"]
    bare = measured("bare", 20)
    loop = bare["turns"] / bare["seconds"]
    growth = (large["seconds"] / large["episodes"]) / (small["seconds"] / small["episodes"])
    lines = [
        (f"import poc: {imported:.3f} s", imported < 0.3),
        (f"the loop alone: {loop:,.0f} turns/s", loop >= 3000),
        (f"idle engine in sales: {speed:,.0f} turns/s over {large['turns']:,} turns", speed >= 3000),
        (
            f"{large['episodes']:,} episodes: {large['mb']:.0f} MB, {large['seconds']:.1f} s",
            large["mb"] < 300,
        ),
        (
            f"time an episode, {large['episodes']:,} against {small['episodes']:,}: x{growth:.2f}",
            growth < 1.2,
        ),
        (
            f"{model['calls']:,} calls of a 50 ms model: {over_floor(model):.1f} times the floor",
            over_floor(model) <= 2.5,
        ),
    ]
    once = measured("idle", 1)
    lines.append((f"sales, each scenario met once: {once['turns'] / once['seconds']:,.0f} turns/s", True))
    if release:
        old = measured("idle", 18, release)
        lines.append((f"the release in sales: {old['turns'] / old['seconds']:,.0f} turns/s", True))
        lines.append(
            (f"the release with the model: {over_floor(with_a_model(release)):.1f} times the floor", True)
        )
    if inspect:
        with tempfile.TemporaryDirectory() as folder:
            theirs = output(inspect, "-c", INSPECT_LOOP, folder)
        for name, ours in (("the loop alone", loop), ("sales", speed)):
            lines.append((f"Inspect: {theirs:.0f} turns/s, {name} x{ours / theirs:.1f}", ours >= 25 * theirs))
    for line, met in lines:
        print(line, "" if met else "  MISSED")
    return not all(met for _, met in lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the runner.")
    parser.add_argument("--inspect", metavar="PYTHON")
    parser.add_argument("--release", metavar="PYTHON")
    parser.add_argument("--case", nargs=3, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.case:
        print(json.dumps(case(given.case[0], int(given.case[1]), Path(given.case[2]))))
    else:
        sys.exit(main(given.inspect, given.release))
