"""The server for tests: `app_client` in this process, `live_server` as a real `poc serve` on loopback."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import httpx2
from starlette.testclient import TestClient

from tests import warm

START_S = 90
COLD = (warm.REAL_PYTHON, "-m", "poc", "serve")
"""The `command` for a server that is not forked, and so has the id of `process`."""


@contextmanager
def app_client(folder, *, client=("127.0.0.1", 50000), **settings):
    """A client of the active plugins. Another in the same folder is a restart, or a second worker."""
    from poc_server import Settings, create_app

    defaults = {"database_url": f"sqlite:///{folder}/strategist.db", "allowed_hosts": ("testserver",)}
    defaults["results_dir"] = f"{folder}/benchmark_results"
    with patch("poc_server.web.app.openenv_app", _shared_openenv_app):
        app = create_app(Settings(**defaults | settings))
    with TestClient(app, client=client) as test_client:
        yield test_client


_openenv_apps = {}


def _shared_openenv_app(shapes):
    """These apps keep no state, and building them is half the cost of a server, so each is built once."""
    from poc_server.openenv.app import openenv_app

    key = type(shapes), shapes.rules
    if key not in _openenv_apps:
        _openenv_apps[key] = openenv_app(shapes)
    return _openenv_apps[key]


@dataclass
class LiveServer:
    url: str
    process: subprocess.Popen
    log_file: Path
    http: httpx2.Client

    @property
    def ws_url(self):
        return self.url.replace("http", "ws", 1)

    @property
    def log(self):
        """All that it has printed, apart from the line that gives its address."""
        return re.sub(r"Serving .*\n", "", self.log_file.read_text(), count=1)

    def kill(self):
        """kill -9, workers included."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


@contextmanager
def live_server(folder, *arguments, env=None, command=None):
    """`poc serve ARGUMENTS` on a free port, run in `folder`, which gets its database."""
    command = command or (warm.programs() / "python", "-m", "poc", "serve")
    log_file = Path(folder, f"server-{time.time_ns()}.log")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("POC_")}
    with log_file.open("w") as log, httpx2.Client(timeout=START_S, trust_env=False) as http:
        process = subprocess.Popen(
            [*command, "--port", "0", *arguments],
            cwd=folder,
            env=environment | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,
        )
        server = LiveServer("", process, log_file, http)
        try:
            http.base_url = server.url = _address(server)
            http.get("/health").raise_for_status()
            yield server
        finally:
            server.kill()


def _address(server):
    deadline = time.monotonic() + START_S
    while not (found := re.search(r"Serving .* at (http\S+)/\n", server.log_file.read_text())):
        if server.process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"The server did not start:\n{server.log}")
        time.sleep(0.05)
    return found[1]


def ok(response):
    """The JSON of a reply that must have succeeded."""
    assert response.is_success, f"{response.status_code}: {response.text[:2000]}"
    return response.json() if response.content else None


def begin(client, simulator, **body):
    """The path of a new episode."""
    return "/api/episodes/" + ok(client.post("/api/episodes", json={"simulator": simulator, **body}))["id"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def eventually(function, seconds=60):
    """The first result that is true."""
    deadline = time.monotonic() + seconds
    while not (result := function()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return result
