"""The server's speed and memory, on SQLite, with the client on the same machine.

    python perf/server.py [--openenv PYTHON] [--silence SECONDS]    # exits 1 on a miss

PYTHON has `openenv` installed. `--silence` only checks that a socket outlasts a model that thinks that long.
"""

import argparse
import asyncio
import http.client
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from websockets.asyncio.client import connect

Measurement = tuple[str, bool]
"""A line to print, and whether it met its target."""


@contextmanager
def serving(*command: str) -> Iterator[tuple[int, psutil.Process]]:
    """Start a server, passing a free port as its last argument. Yields the port and the process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen([*command, str(port)], cwd=folder, stdout=subprocess.DEVNULL)
        try:
            while process.poll() is None:
                with suppress(OSError):
                    Client(port)("/health")
                    break
                time.sleep(0.2)
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()
            process.wait()


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.size, self.seconds = 0, 0.0

    def __call__(self, path: str, body: object = None) -> Any:
        started, content = time.perf_counter(), None if body is None else json.dumps(body).encode()
        self.connection.request(
            "POST" if content else "GET", path, content, {"content-type": "application/json"}
        )
        reply = self.connection.getresponse()
        text = reply.read()
        self.size, self.seconds = len(text), time.perf_counter() - started
        if reply.status >= 300:
            raise SystemExit(f"{path}: {reply.status} {text[:300]!r}")
        return json.loads(text)


async def socket_speed(
    url: str, act: Callable[[Any], object], silence: float = 0, steps: int = 5000
) -> float:
    """Steps a second, one at a time. The time of resets counts too."""
    async with connect(url, ping_interval=None, proxy=None) as peer:

        async def say(kind: str, data: object) -> Any:
            await peer.send(json.dumps({"type": kind, "data": data}))
            reply = json.loads(await peer.recv())
            if reply["type"] != "observation":
                raise SystemExit(reply)
            return reply["data"]

        seen = await say("reset", {"seed": 0})
        time.sleep(silence)  # noqa: ASYNC251 - a blocked client answers no ping either
        started = time.perf_counter()
        for step in range(steps):
            seen = await say("reset", {"seed": step}) if seen["done"] else seen
            seen = await say("step", act(seen["observation"]))
        return steps / (time.perf_counter() - started)


def first_option(seen: Any) -> object:
    return {"decision": seen["options"][0]}


def stored_steps(port: int, clients: int = 16, games: int = 30) -> Measurement:
    def play(number: int) -> int:
        ask, steps = Client(port), 0
        for game in range(games):
            reply = ask("/boardsim/reset", {"seed": number * games + game})
            while not reply["done"]:
                move = {
                    "action": first_option(reply["observation"]),
                    "episode_id": reply["info"]["episode_id"],
                }
                reply, steps = ask("/boardsim/step", move), steps + 1
        return steps

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        speed = sum(pool.map(play, range(clients))) / (time.perf_counter() - started)
    return f"Stored HTTP steps, {clients} clients: {speed:,.0f}/s", speed >= 400


def trenches(port: int) -> list[Measurement]:
    ask, times = Client(port), []
    path = "/trenches/sessions/" + ask("/trenches/sessions", {"seed": 1})["session_id"]
    for _ in range(1000):
        ask(f"{path}/step", {"autofill": True})
        times.append(1000 * ask.seconds)
    ask(path)
    median = statistics.median(times)
    return [
        (f"A Trenches HTTP step: median {median:.1f} ms", median < 20),
        (f"Its session at turn 1,000: {ask.size / 1000:.0f} KB", ask.size < 400_000),
    ]


def health_in_a_batch(port: int) -> Measurement:
    ask, times = Client(port), []
    job = ask("/api/comparisons", {"simulator": "trenches", "arms": ["random", "heuristic"], "limit": 100})
    while ask(f"/api/comparisons/{job['id']}")["status"] == "running":
        ask("/health")
        times.append(1000 * ask.seconds)
        time.sleep(0.02)
    return f"/health in a batch: at most {max(times):.0f} ms in {len(times)} calls", max(times) < 100


def memory_under_load(port: int, process: psutil.Process) -> Measurement:
    ask = Client(port)
    for seed in range(10_000):
        ask("/api/episodes", {"simulator": "boardsim", "seed": seed})

    async def with_sockets() -> float:
        async with AsyncExitStack() as held:
            for _ in range(1000):
                peer = await held.enter_async_context(connect(f"ws://127.0.0.1:{port}/ws", proxy=None))
                await peer.send('{"type": "reset", "data": {}}')
                if json.loads(await peer.recv())["type"] != "observation":
                    raise SystemExit("A socket was refused.")
            return float(process.memory_info().rss / 2**20)

    memory = asyncio.run(with_sockets())
    return f"1,000 sockets in play and over 10,000 stored episodes: {memory:.0f} MB", memory < 400


def against_openenv(peer: str, boardsim: float) -> Iterator[Measurement]:
    here = Path(__file__).resolve().parent
    with serving(peer, str(here / "openenv_trivial.py")) as (port, _):
        theirs = asyncio.run(socket_speed(f"ws://127.0.0.1:{port}/ws", lambda seen: {}))
    with serving(sys.executable, str(here / "echo_game.py"), "serve", "--port") as (port, _):
        ours = asyncio.run(
            socket_speed(f"ws://127.0.0.1:{port}/echo/openenv/ws", lambda seen: {"text": "Hi"})
        )
    yield f"openenv's server on a trivial environment: {theirs:,.0f} steps/s", True
    yield f"Ours on a trivial one: {ours:,.0f} steps/s, x{ours / theirs:.2f}", ours >= theirs
    yield f"Ours on BoardSim: x{boardsim / theirs:.2f}", boardsim >= theirs


def measure(peer: str | None, silence: float) -> Iterator[Measurement]:
    with serving(sys.executable, "-m", "poc", "serve", "--port") as (port, process):
        ours = asyncio.run(socket_speed(f"ws://127.0.0.1:{port}/boardsim/openenv/ws", first_option, silence))
        yield f"An OpenEnv socket on BoardSim, after {silence:.0f} s of silence: {ours:,.0f} steps/s", True
        if silence:
            return
        if peer:
            yield from against_openenv(peer, ours)
        yield stored_steps(port)
        yield from trenches(port)
        yield health_in_a_batch(port)
        yield memory_under_load(port, process)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the server.")
    parser.add_argument("--openenv", metavar="PYTHON")
    parser.add_argument("--silence", type=float, default=0, metavar="SECONDS")
    given, missed = parser.parse_args(), False
    for line, met in measure(given.openenv, given.silence):
        print(line, "" if met else "  MISSED", flush=True)
        missed |= not met
    sys.exit(missed)
