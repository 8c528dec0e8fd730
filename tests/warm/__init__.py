"""A `poc` and a `python` that skip the two to four seconds of imports, by forking a process that has them.

The fork gets its caller's arguments, environment, folder, open files, process group, SIGINT, SIGTERM and
SIGKILL, but has another process id. Only the modules in `client.FORKED` are run this way. A test of
what gets imported, or one that needs the process id, starts the real `sys.executable`.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from poc.conformance.cross_process import HASH_SEEDS

HERE = Path(__file__).parent
REAL_PYTHON = sys.executable
SHARED = "STRATEGIST_TEST_WARM"
"""The variable in which pytest's main process names the folder to its workers."""
_ENVIRONMENT = ("HOME", "LANG", "OMP_NUM_THREADS", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX")


@cache
def programs():
    """The folder that holds the two programs. The first call starts their servers."""
    if shared := os.environ.get(SHARED):
        return Path(shared)
    folder = Path(tempfile.mkdtemp(prefix="warm-"))
    atexit.register(shutil.rmtree, folder)
    for name in ("poc", "python"):
        (folder / name).write_text(f"#!{REAL_PYTHON} -IS\n{(HERE / 'client.py').read_text()}")
        (folder / name).chmod(0o700)
    # A fork keeps its server's hash seed, so each that `poc check` asks for has a server of its own.
    for hash_seed in ("", *HASH_SEEDS):
        _start_server(folder, hash_seed)
    return folder


def _start_server(folder, hash_seed):
    environment = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
    environment |= {"PYTHONPATH": str(HERE.with_name("guard")), "PYTHONHASHSEED": hash_seed}
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / f"socket{hash_seed}"))
        listener.listen()
        server = subprocess.Popen(
            [REAL_PYTHON, "-P", HERE / "server.py", str(listener.fileno())],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        )
    atexit.register(server.communicate)
