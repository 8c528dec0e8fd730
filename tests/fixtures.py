"""Fixtures that the tests of several packages share."""

import io
import json
import os
import subprocess
import sys
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

import poc.plugins
from poc.cli import main
from tests import warm
from tests.live_server import app_client

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def pip_install(site, *packages):
    """Installs into the folder `site`, without an index. Looking for conflicts would take half the time."""
    flags = ["--quiet", "--no-index", "--no-build-isolation", "--no-warn-conflicts"]
    subprocess.run(
        [warm.REAL_PYTHON, "-m", "pip", "install", *flags, "--target", site, *packages], check=True
    )


@pytest.fixture(scope="session")
def example_site(tmp_path_factory):
    """A folder into which pip has installed the two example plugins."""
    site = tmp_path_factory.mktemp("site")
    pip_install(site, EXAMPLES / "kuhn-poker", EXAMPLES / "engine-plugin")
    return site


@pytest.fixture
def examples(example_site, monkeypatch, tmp_path):
    """The example plugins are installed, for child processes too, and the current folder is empty."""
    monkeypatch.syspath_prepend(example_site)
    monkeypatch.setenv("PYTHONPATH", str(example_site), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    with poc.plugins.using():
        yield


@pytest.fixture
def warm_python(monkeypatch):
    """The processes that the product starts, and `python -m poc`, are forked: see `tests/warm`."""
    monkeypatch.setattr(sys, "executable", str(warm.programs() / "python"))


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def poc_cli(capsys, monkeypatch):
    """Runs the real command line in this process."""

    def run(*args, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        # So that what --plugins sets is undone.
        monkeypatch.setenv("POC_PLUGINS", os.environ.get("POC_PLUGINS", ""))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(arg) for arg in args])
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def module_api(tmp_path_factory):
    """Starts one server for the module. It is called from a test, whose settings are clean by then."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(app_client(tmp_path_factory.mktemp("server"))))


@pytest.fixture
def shared_api(module_api):
    """A client of a server that may hold the games of the module's other tests."""
    module_api().cookies.clear()
    return module_api()


@pytest.fixture
def postgres():
    """An empty PostgreSQL database: its `url` and `name`, and `admin`, a connection to another."""
    url = os.environ.get("STRATEGIST_TEST_POSTGRES_URL")
    if not url:
        pytest.skip("no PostgreSQL: set STRATEGIST_TEST_POSTGRES_URL to what .ci/postgres DIR PORT prints")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield SimpleNamespace(url=f"{url.rpartition('/')[0]}/{name}", name=name, admin=admin)
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/strategist.db"
    return request.getfixturevalue("postgres").url


@pytest.fixture
def local_reader(monkeypatch):
    """Lets the test use `reader="local"`. No test may download the encoder itself."""
    if not (folder := os.environ.get("STRATEGIST_TEST_MPNET")):
        pytest.skip("STRATEGIST_TEST_MPNET does not name a copy of the sentence encoder; see .ci/encoders")
    monkeypatch.setenv("POC_ENCODER", folder)
