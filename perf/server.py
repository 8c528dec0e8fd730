"""The server's speed and memory, on SQLite, with the client on the same machine.

    python perf/server.py [--release PYTHON] [--openenv PYTHON] [--only PART] [--silence SECONDS]

Each PYTHON has a peer installed: release 0.1.0, or `openenv`. Peers run in turn with this server, in several
rounds. `--silence` only checks that a socket outlasts a model that thinks that long. Exits 1 on a miss.
"""

import argparse
import asyncio
import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from websockets.asyncio.client import connect

Measurement = tuple[str, bool]
"""A line to print, and whether it met its target."""
Server = tuple[int, psutil.Process]
ROUNDS = 5
HERE = Path(__file__).resolve().parent
SERVE = ("-m", "poc", "serve", "--port")


class Speed(NamedTuple):
    per_second: float
    cpu_s: float
    """The server's CPU time for a step, with a share of the resets. Other load changes it least."""

    def __str__(self) -> str:
        return f"{self.per_second:,.0f} steps/s, {self.cpu_s * 1e6:,.0f} µs of server CPU each"

    def against(self, peer: "Speed", target: float) -> Measurement:
        ratio = self.per_second / peer.per_second
        return f"{self}: x{ratio:.2f}, and x{peer.cpu_s / self.cpu_s:.2f} by CPU", ratio >= target


@contextmanager
def serving(*command: str) -> Iterator[Server]:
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


def in_turn(work: Mapping[str, tuple[Server, Callable[[int], int]]]) -> dict[str, Speed]:
    """Each server's median speed. Its function takes the port, plays, and returns the number of steps."""
    rounds: dict[str, list[Speed]] = {name: [] for name in work}
    for _ in range(1 + ROUNDS):
        for name, ((port, process), play) in work.items():
            started, used = time.perf_counter(), sum(process.cpu_times()[:2])
            steps = play(port)
            seconds, used = time.perf_counter() - started, sum(process.cpu_times()[:2]) - used
            rounds[name].append(Speed(steps / seconds, used / steps))
    # The first round warms the server up.
    return {name: Speed(*map(statistics.median, zip(*all[1:], strict=True))) for name, all in rounds.items()}


def socket_steps(path: str, act: Callable[[Any], object], port: int, silence: float = 0) -> int:
    return asyncio.run(_socket_steps(f"ws://127.0.0.1:{port}{path}", act, silence))


async def _socket_steps(url: str, act: Callable[[Any], object], silence: float, steps: int = 2000) -> int:
    """Play one step at a time, with a reset whenever a game ends."""
    async with connect(url, ping_interval=None, proxy=None) as peer:

        async def say(kind: str, data: object) -> Any:
            await peer.send(json.dumps({"type": kind, "data": data}))
            reply = json.loads(await peer.recv())
            if reply["type"] != "observation":
                raise SystemExit(reply)
            return reply["data"]

        seen = await say("reset", {"seed": 0})
        time.sleep(silence)  # noqa: ASYNC251 - a blocked client answers no ping either
        for step in range(steps):
            seen = await say("reset", {"seed": step}) if seen["done"] else seen
            seen = await say("step", act(seen["observation"]))
        return steps


def first_option(seen: Any) -> object:
    return {"decision": seen["options"][0]}


def stored_steps(port: int, clients: int = 16, games: int = 6) -> int:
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

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(play, range(clients)))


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


def against_openenv(ours: Server, peer: str | None) -> Iterator[Measurement]:
    work = {"boardsim": (ours, partial(socket_steps, "/boardsim/openenv/ws", first_option))}
    with ExitStack() as servers:
        if peer:
            theirs = servers.enter_context(serving(peer, str(HERE / "openenv_trivial.py")))
            echo = servers.enter_context(serving(sys.executable, str(HERE / "echo_game.py"), *SERVE[2:]))
            work["theirs"] = theirs, partial(socket_steps, "/ws", lambda seen: {})
            work["echo"] = echo, partial(socket_steps, "/echo/openenv/ws", lambda seen: {"text": "Hi"})
        speeds = in_turn(work)
    if not peer:
        yield f"An OpenEnv socket on BoardSim: {speeds['boardsim']}", True
        return
    yield f"openenv's server on a trivial environment: {speeds['theirs']}", True
    for name, title in (("echo", "a trivial one"), ("boardsim", "BoardSim")):
        line, met = speeds[name].against(speeds["theirs"], 1)
        yield f"Ours on {title}: {line}", met


def against_release(ours: Server, release: str | None) -> Iterator[Measurement]:
    work = {"ours": (ours, stored_steps)}
    with ExitStack() as servers:
        if release:
            work["release"] = servers.enter_context(serving(release, *SERVE)), stored_steps
        speeds = in_turn(work)
    line, met = speeds["ours"].against(speeds["release"], 3) if release else (str(speeds["ours"]), True)
    if release:
        yield f"Stored HTTP steps, 16 clients, in the release: {speeds['release']}", True
    yield f"Stored HTTP steps, 16 clients: {line}", met


def measure(given: argparse.Namespace) -> Iterator[Measurement]:
    with serving(sys.executable, *SERVE) as (port, process):
        if given.silence:
            socket_steps("/boardsim/openenv/ws", first_option, port, given.silence)
            yield f"An OpenEnv socket played on after {given.silence:.0f} s of silence", True
            return
        if given.only in (None, "socket"):
            yield from against_openenv((port, process), given.openenv)
        if given.only in (None, "stored"):
            yield from against_release((port, process), given.release)
        if given.only is None:
            yield from trenches(port)
            yield health_in_a_batch(port)
            yield memory_under_load(port, process)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the server.")
    # Servers start in folders of their own, where a relative path would mean something else.
    parser.add_argument("--release", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--openenv", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--only", choices=["socket", "stored"])
    parser.add_argument("--silence", type=float, default=0, metavar="SECONDS")
    missed = False
    for line, met in measure(parser.parse_args()):
        print(line, "" if met else "  MISSED", flush=True)
        missed |= not met
    sys.exit(missed)
