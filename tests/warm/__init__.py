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

HERE = Path(__file__).parent
REAL_PYTHON = sys.executable
_ENVIRONMENT = ("HOME", "LANG", "OMP_NUM_THREADS", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX")


def programs():
    """The folder that holds the two programs."""
    _server("")
    return _folder()


def serve_hash_seeds(seeds):
    """A process with PYTHONHASHSEED is forked only from a server that has the same. These start them."""
    for seed in seeds:
        _server(seed)


@cache
def _folder():
    folder = Path(tempfile.mkdtemp(prefix="warm-"))
    for name in ("poc", "python"):
        (folder / name).write_text(f"#!{REAL_PYTHON} -IS\n{(HERE / 'client.py').read_text()}")
        (folder / name).chmod(0o700)
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def _server(hash_seed):
    environment = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
    environment |= {"PYTHONPATH": str(HERE.with_name("guard")), "PYTHONHASHSEED": hash_seed}
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(_folder() / f"socket{hash_seed}"))
        listener.listen()
        server = subprocess.Popen(
            [REAL_PYTHON, "-P", HERE / "server.py", str(listener.fileno())],
            cwd=_folder(),
            env=environment,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        )
    atexit.register(server.communicate)
