"""Local workers and a real Dask cluster, whose workers have a folder of their own."""

import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import poc
from poc.runner.workers.pools import DaskPool
from tests.model_server import Fault, ModelServer

ENGINE = """
import contextlib, os, pathlib, threading
from words import WORD

LOCK = threading.Lock()

class Engine:
    def __init__(self, fuse="", deadly=""):
        self.fuse, self.deadly = pathlib.Path(fuse), deadly

    async def produce(self, meta, history, rules):
        with contextlib.suppress(FileNotFoundError):  # Another worker has blown it.
            if self.fuse.name:
                self.fuse.rmdir()
                os.kill(os.getpid(), 9)
        if meta["your_card"] == self.deadly:
            os._exit(1)
        print("noise")
        return WORD, {}
"""


@pytest.fixture(autouse=True)
def engine_file(examples):
    Path("mine.py").write_text(ENGINE)
    Path("words.py").write_text("WORD = 'bet'")


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def shared_model(model, monkeypatch):
    """One server for the module, since the cluster's workers learn its address when they start."""
    monkeypatch.setenv("CUSTOM_BASE_URL", model.base_url)
    model.requests.clear()
    model.respond_with(lambda request: "bet")
    return model


@pytest.fixture(scope="module")
def cluster(example_site, model, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, folder = f"tcp://127.0.0.1:{port}", tmp_path_factory.mktemp("cluster")
    path = os.pathsep.join([str(example_site), os.environ["PYTHONPATH"]])
    how = {"cwd": folder, "env": os.environ | {"PYTHONPATH": path, "CUSTOM_BASE_URL": model.base_url}}
    # Without a host, Dask would learn its own address by connecting to an outside one.
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", str(port)], ["worker", address, "--nworkers", "2", "--nthreads", "1"]]
    with (folder / "log").open("w+") as log:
        started = [
            subprocess.Popen(
                [sys.executable, "-m", "dask", *c, *local], stderr=log, start_new_session=True, **how
            )
            for c in commands
        ]
        try:
            import distributed

            with distributed.Client(address, timeout=90, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=90)
            yield address
        finally:
            for process in started:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
    assert "loopback only" not in (folder / "log").read_text()


@pytest.fixture(params=["workers", "scheduler"])
def elsewhere(request):
    return (
        ["--workers", 2]
        if request.param == "workers"
        else ["--scheduler", request.getfixturevalue("cluster")]
    )


def test_results_equal_a_serial_runs(poc_cli, stored, elsewhere):
    command = [
        "run",
        "insurance-renewal",
        "planner",
        "random",
        "--limit",
        6,
        "--repeats",
        2,
        "--json",
        "--out",
    ]
    spread, serial = poc_cli(*command, "out", *elsewhere), poc_cli(*command, "serial")
    assert len(stored()) == 24
    assert stored() == stored("serial")
    assert spread.json["comparisons"] == serial.json["comparisons"]


def test_a_killed_worker_loses_nothing(poc_cli, stored, elsewhere):
    fuse = Path("fuse").resolve()
    fuse.mkdir()
    command = ["run", "kuhn", f"mine.py:Engine[fuse={fuse}]", "--limit", 30, "--out"]
    assert poc_cli(*command, "out", *elsewhere).code == 0
    assert not fuse.exists()
    assert poc_cli(*command, "serial").code == 0
    assert stored() == stored("serial")


def test_a_cap_holds_across_workers_and_the_run_resumes(poc_cli, stored, elsewhere, shared_model):
    command = ["run", "kuhn", "llm", "--model", "custom/test", "--limit", 60, "--out", "out", *elsewhere]
    ran = poc_cli(*command, "--max-tokens", 300)
    assert (ran.code, "token cap of 300" in ran.err) == (3, True)
    # A call costs 15 tokens, and each worker may begin one that ends past the cap.
    assert 20 <= len(shared_model.requests) <= 22
    assert 15 <= len(stored()) <= 22
    assert poc_cli(*command, "--max-tokens", 5000).code == 0
    assert len(stored()) == 60


def test_a_bad_key_stops_every_worker(poc_cli, elsewhere, shared_model):
    shared_model.respond_with(lambda request: Fault(401, "Incorrect API key"))
    ran = poc_cli("run", "kuhn", "llm", "--model", "custom/test", "--concurrency", 1, *elsewhere)
    assert (ran.code, "Incorrect API key" in ran.err) == (3, True)
    assert len(shared_model.requests) <= 2


def test_a_cluster_is_sent_the_files_that_arms_name_afresh_for_each_run(
    poc_cli, stored, cluster, shared_model
):
    Path("prompt.txt").write_text("Be bold.")
    for word in ("bet", "pass"):
        Path("words.py").write_text(f"WORD = {word!r}")
        arms = ["mine.py:Engine", "llm[model=custom/test,prompt=prompt.txt]"]
        assert poc_cli("run", "kuhn", *arms, "--limit", 4, "--scheduler", cluster, "--out", word).code == 0
        mine = [result for result in stored(word).values() if result["arm"] == arms[0]]
        assert {result["record"]["turns"][0]["said"]["first"] for result in mine} == {word.upper()}
    assert all(request.prompt.startswith("Be bold.") for request in shared_model.requests)


async def test_a_notebooks_own_engine_runs_on_a_cluster(cluster):
    async def bold(meta, history, rules):
        return "bet", {}

    report = await poc.compare("kuhn", [bold], limit=5, scheduler=cluster)
    assert report.to_dict()["scores"]["bold"]["n"] == 5


def test_a_worker_that_lacks_a_plugin_says_so(poc_cli, cluster, monkeypatch):
    Path("only_here.py").write_text(
        "class Engine:\n    async def produce(self, *_):\n        return 'bet', {}"
    )
    monkeypatch.syspath_prepend(".")
    poc.register_engine(poc.EngineSpec("here", "", factory=__import__("only_here").Engine))
    ran = poc_cli("run", "kuhn", "here", "--limit", 1, "--scheduler", cluster)
    assert (ran.code, "No module named 'only_here'" in ran.err) == (2, True)
    assert "On a worker" in ran.err


async def test_a_cluster_that_loses_its_last_worker_says_so_once(caplog):
    import distributed

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    async with distributed.Scheduler(port=0, **local) as scheduler:
        pool = DaskPool(scheduler.address)
        async with distributed.Worker(scheduler.address, nthreads=1, **local):
            await pool.open(b"")
            assert await pool.slots() == 1
        assert [await pool.slots(), await pool.slots()] == [0, 0]
        await pool.close()
    assert caplog.text.count("has no workers left") == 1


def test_an_episode_that_kills_its_worker_is_an_error_and_spares_the_rest(poc_cli, stored, monkeypatch):
    monkeypatch.setattr("poc.runner.workers.dispatch._MAX_DEATHS", 2)
    poc_cli("run", "kuhn", "random", "--limit", 3, "--out", "cards")
    cards = [poc.replay(result).view("first").card for _, result in sorted(stored("cards").items())]
    rare = min(cards, key=cards.count)
    assert (
        poc_cli(
            "run", "kuhn", f"mine.py:Engine[deadly={rare}]", "--limit", 3, "--workers", 1, "--out", "out"
        ).code
        == 3
    )
    assert [result["outcome"] == "error" for _, result in sorted(stored().items())] == [
        c == rare for c in cards
    ]


def test_workers_end_when_the_run_is_killed(spawn, stored, wait_until):
    process = spawn(
        "poc",
        "run",
        "kuhn",
        "mine.py:Engine",
        "--limit",
        10**5,
        "--workers",
        2,
        "--out",
        "out",
        stderr=subprocess.DEVNULL,
    )
    wait_until(stored)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    if not children.exists():
        pytest.skip("this system does not list a process's children under /proc")
    pids = children.read_text().split()
    process.kill()
    assert len(pids) >= 2
    assert process.communicate(timeout=60)[0] == ""
    wait_until(lambda: not any(map(is_running, pids)))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


async def test_an_engine_that_cannot_be_sent_is_refused():
    class Holds:
        def __init__(self):
            self.lock = threading.Lock()

        async def produce(self, *_):
            return "bet", {}

    with pytest.raises(poc.BadInput, match="cannot be sent to another process"):
        await poc.compare("kuhn", [Holds()], workers=2)


def test_an_absent_scheduler_is_bad_input(poc_cli, monkeypatch):
    monkeypatch.setattr("poc.runner.workers.pools._CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ran = poc_cli("run", "kuhn", "random", "--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert (ran.code, "No Dask scheduler answers" in ran.err) == (2, True)
