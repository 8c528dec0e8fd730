"""Schemathesis sends what each API's own schema allows, and what it forbids. None of it may cause a 5xx."""

import os
import subprocess

from tests.live_server import begin, live_server, ok
from tests.warm import REAL_PYTHON

# Two start long work whose size the request chooses, and Schemathesis cannot write JSON Lines for the third.
LEFT_OUT = "what-if|benchmarks/run|episodes/import"
EXAMPLES = os.environ.get("STRATEGIST_TEST_EXAMPLES", "10")
# Collecting garbage would take a quarter of its time.
SCHEMATHESIS = "import gc; gc.disable(); from schemathesis.cli import schemathesis; schemathesis()"


def operations(server, base=""):
    paths = ok(server.http.get(f"{base}/openapi.json"))["paths"]
    return {(method, base + path) for path, methods in paths.items() for method in methods}


def test_no_request_causes_a_server_error(tmp_path, pytestconfig, monkeypatch):
    # Hypothesis keeps its Unicode tables there, and takes seconds to build them.
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", str(pytestconfig.rootpath / ".hypothesis"))
    with live_server(tmp_path, env={"TRENCHES_DISABLE_RSS": "1"}) as server:
        # The server's document holds those of the plugins, so one run covers them all.
        for base in ("/sales", "/boardsim", "/trenches"):
            assert set() < operations(server, base) < operations(server)
        known = {
            "episode_id": begin(server.http, "boardsim").rpartition("/")[2],
            "session_id": ok(server.http.post("/sessions", json={}))["session_id"],
        }
        known["id"] = known["episode_id"]
        settings = "".join(f'"path.{name}" = "{value}"\n' for name, value in known.items())
        (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{settings}")
        command = [REAL_PYTHON, "-c", SCHEMATHESIS, "run", f"{server.url}/openapi.json"]
        command += ["--url", server.url, "--checks", "not_a_server_error", "--phases", "fuzzing"]
        command += ["--seed", "1", "--max-examples", EXAMPLES, "--suppress-health-check", "all"]
        command += ["--exclude-path-regex", LEFT_OUT, "--exclude-method", "DELETE", "--no-color"]
        command += ["--generation-database", "none"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout[-5000:] + ran.stderr[-2000:]
        assert "Traceback" not in server.log
