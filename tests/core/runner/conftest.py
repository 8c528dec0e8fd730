import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.warm import REAL_PYTHON


@pytest.fixture(autouse=True)
def _in_an_empty_folder_with_the_examples(examples, warm_python):
    return


@pytest.fixture
def stored():
    """Reads a results folder as `{relative path: result}`, without what differs from run to run."""

    def read(folder="out"):
        found = {}
        for path in Path(folder).glob("*/*.json"):
            result = json.loads(path.read_bytes(), parse_constant=pytest.fail)
            found[str(path.relative_to(folder))] = {
                k: v for k, v in result.items() if k not in ("ts", "elapsed_s")
            }
        return found

    return read


@pytest.fixture
def spawn():
    """Starts `python -m ARGS`, and kills it after the test."""
    started = []

    def start(*args, **how):
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | how
        # A background job inherits a SIGINT that is ignored.
        how["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen([REAL_PYTHON, "-m", *map(str, args)], **how))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def wait_until():
    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    return wait
