"""64 conversations at once with an agent behind `chat` and `http`, against the endpoint's latency floor.

    python perf/outside_agents.py [--latency SECONDS] [--runs N]    # exits 1 on a miss

The endpoint is another process that answers after a fixed delay. The floor is that delay times the turns of
the longest conversation. The time is that of a whole `poc.compare` in sales: the scenarios, the rule
customer, the result files and the report are all in it. Imports are not.
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import poc

ROOT = Path(__file__).resolve().parents[1]
CONVERSATIONS, TARGET = 64, 1.5

ENDPOINT = """
import sys
from tests.model_server import Fault, ModelServer

def answer(request):
    text = "What matters most to you here?"
    return text if request.path.endswith("completions") else Fault(200, body={"text": text, "sid": "s"})

with ModelServer(float(sys.argv[1]), keep_requests=False) as server:
    server.respond_with(answer)
    print(server.url, flush=True)
    for _ in sys.stdin:
        print(server.most_in_flight, flush=True)
        server.most_in_flight = 0
"""
CONFIG = """
send = "new"
request = { input = "{{messages}}", session = "{{session_id}}", facts = "{{context}}" }
reply = { session_id = "sid" }
"""


def times_the_floor(arm: str, latency: float) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        report = asyncio.run(poc.compare("sales", [arm], limit=CONVERSATIONS, out=folder))
        seconds = time.perf_counter() - started
        if report.errors:
            raise SystemExit(str(report))
        turns = [len(json.loads(file.read_bytes())["turns"]) for file in Path(folder).glob("*/*.json")]
    assert len(turns) == CONVERSATIONS
    return seconds / (max(turns) * latency)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0.5)
    parser.add_argument("--runs", type=int, default=3)
    given, missed = parser.parse_args(), False
    serve = [sys.executable, "-c", ENDPOINT, str(given.latency)]
    with (
        subprocess.Popen(serve, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        assert server.stdin and server.stdout
        url, config = server.stdout.readline().strip(), Path(folder, "agent.toml")
        config.write_text(CONFIG)
        arms = {
            "chat": f"chat[url={url}/v1,model=bot]",
            "http": f"http[url={url}]",
            "http with a config": f"http[url={url},config={config}]",
        }
        for name, arm in arms.items():
            asyncio.run(poc.compare("sales", [arm], limit=1, max_turns=1))
            ratios = [times_the_floor(arm, given.latency) for _ in range(given.runs)]
            print(file=server.stdin, flush=True)
            at_once = int(server.stdout.readline())
            missed |= statistics.median(ratios) > TARGET or at_once < CONVERSATIONS
            print(
                f"{name}: {min(ratios):.2f} to {max(ratios):.2f} times the floor, {at_once} requests at once"
            )
    print(f"Target: at most {TARGET} times, with {CONVERSATIONS} at once. {'Missed' if missed else 'Met'}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
