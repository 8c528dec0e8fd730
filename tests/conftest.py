import gc
import os
import sys
import uuid
from functools import lru_cache
from pathlib import Path

import importlib_metadata
import pytest

import poc.plugins
from tests import warm

pytest_plugins = ["tests.fixtures", "tests.model_server"]

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETTING_PREFIXES = ("POC_", "TRENCHES_", "LIGHTRAG_", "OPENAI_", "ANTHROPIC_")
SETTING_SUFFIXES = ("_API_KEY", "_BASE_URL", "HF_TOKEN")


def pytest_configure(config):
    guard = str(Path(__file__).with_name("guard"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [guard, os.environ.get("PYTHONPATH")]))
    gc.set_threshold(50_000)  # As `poc` does.
    if config.getoption("numprocesses"):
        os.environ[warm.SHARED] = str(warm.programs())


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a browser, a server or a timeout."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(items):
    """The browser tests go first, so that one worker plays them all, on one server."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/web/"))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def entry_points_are_read_once():
    """Every test discovers plugins. Packages are read again only if a folder on the path changes."""
    read = importlib_metadata.entry_points
    remembered = lru_cache(lambda _folders, **wanted: read(**wanted))

    def entry_points(**wanted):
        folders = [Path(entry).absolute() for entry in sys.path]
        return remembered(tuple((f, f.exists() and f.stat().st_mtime_ns) for f in folders), **wanted)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(importlib_metadata, "entry_points", entry_points)
        yield


@pytest.fixture(autouse=True)
def fresh_settings(monkeypatch, tmp_path_factory):
    """No test sees the user's keys or settings, or what another test registered."""
    for name in list(os.environ):
        if name.startswith(SETTING_PREFIXES) or name.endswith(SETTING_SUFFIXES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp() / f"data-{uuid.uuid4().hex}"))
    with poc.plugins.using():
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the outside test data is not at ../shared/data")
    return SHARED_DATA


def pytest_sessionfinish(session):
    """In CI every service is running, so a skip means a test was lost."""
    gc.freeze()  # Collecting on the way out would take seconds.
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("STRATEGIST_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nSkipped tests fail this run: STRATEGIST_TEST_NO_SKIPS is set.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
