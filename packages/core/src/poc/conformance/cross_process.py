"""Checks determinism by repeating the work in two new processes with different PYTHONHASHSEED."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import attrs

from poc.conformance.checks import CheckOptions, Failed, Skipped
from poc.conformance.values import difference
from poc.settings import env_value

HASH_SEEDS = ("1", "2")
_TIMEOUT_S = 600
_INSIDE = "POC_CHECK_SUBPROCESS"


@attrs.frozen
class Origin:
    """How a subprocess finds the subject: it tries to load each of `names` in turn."""

    kind: str
    names: tuple[str, ...]
    settings: CheckOptions


def names_of(item: object) -> tuple[str, ...]:
    """Names that another process can import the item by. Empty for an instance or a local class."""
    name, module = getattr(item, "__qualname__", ""), sys.modules.get(getattr(item, "__module__", ""))
    if not module or module.__name__ == "__main__" or getattr(module, name, None) is not item:
        return ()
    file = getattr(module, "__file__", None)
    return (f"{module.__name__}:{name}", *([f"{file}:{name}"] if file else []))


def compare_processes(origin: Origin, path: str, cause: str) -> None:
    """Raises `Failed`, ending in `cause`, unless both processes give the same `transcripts()`."""
    if not origin.names or env_value(_INSIDE):
        raise Skipped("Another process cannot import it. Define it at the top level of a module.")
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda seed: _in_process(origin, seed), HASH_SEEDS)
    if found := difference(one, other, path):
        raise Failed(f"With PYTHONHASHSEED={' and '.join(HASH_SEEDS)}, {found}. {cause}")


def _in_process(origin: Origin, hash_seed: str) -> Any:
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed, _INSIDE: "1"}
    with tempfile.TemporaryDirectory(prefix="poc-check-") as folder:
        # The answer goes in a file, since the plugin may print to standard output.
        answer = Path(folder, "answer.json")
        job = json.dumps({**attrs.asdict(origin), "path": sys.path, "answer": str(answer)}, default=str)
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "poc.conformance.subprocess_main"],
                input=job.encode(),
                env=environment,
                capture_output=True,
                timeout=_TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            raise Failed(f"A second process had not finished after {_TIMEOUT_S} s.") from None
        if not answer.exists():
            last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Failed(f"It works here but not in a new process: {last or f'exit code {done.returncode}'}")
        reply = json.loads(answer.read_bytes())
    if "missing" in reply:
        raise Skipped(f"Another process cannot find it: {reply['missing']}")
    return reply["transcripts"]
