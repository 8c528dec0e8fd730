"""Imports the product once, and forks a process for each request from `client.py`."""

import atexit
import fcntl
import gc
import importlib
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import threading
from contextlib import suppress

MODULES = (
    "poc.cli",
    "poc.conformance",
    "poc.report",
    "poc.runner.workers",
    "poc_server.comparisons.worker",
    "poc_server.web.serving",
    "poc_boardsim.http.app",
    "poc_sales.http.app",
    "poc_trenches.http.app",
    "alembic.command",
    "fastapi_offline",
    "jinja2",
    "rich.progress",
)
MAX_FILES = 200


def warm_up():
    """Loads modules, content and patterns. Each fork finds its plugins afresh, from its own environment."""
    gc.disable()
    import poc.plugins
    from poc.cli.app import COMMANDS
    from poc_sales.reading.detectors import agreement, detect_close_signal

    # With a hash seed it serves only the checks of `poc check`, which need less.
    for module in ["poc.conformance"] if os.environ["PYTHONHASHSEED"] else MODULES:
        importlib.import_module(module)
    with poc.plugins.using():
        COMMANDS.all()
        for engine in ("baseline", "planner"):
            poc.create_engine(engine)
        for simulator in ("boardsim", "trenches"):
            poc.make(simulator, seed=0)
        for text in ("Yes, I will renew.", "No, I will not renew, it is too expensive."):
            detect_close_signal(text)
        poc.make("sales", seed=0).step("Agreed, I can do $500. Shall we renew?")
    agreement._patterns()
    gc.freeze()
    gc.enable()


def is_asked(listener):
    """Waits for a client. False once standard input is closed, which ends the server."""
    return 0 not in select.select([listener, 0], [], [])[0]


def serve(listener):
    """Returns only in a forked process, with its request."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while is_asked(listener):
        client, _ = listener.accept()
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            size, files, _, _ = socket.recv_fds(client, 8, MAX_FILES)
            request = marshal.loads(client.recv(int(size), socket.MSG_WAITALL))
            if pid := os.fork():
                supervise(client, pid, files)
            client.close()
            return request, files
        client.close()
    os._exit(0)


def supervise(client, pid, files):
    """Tells the client the process's id and then how it ended. Kills it if the client is killed."""

    def kill_with_the_client():
        with suppress(OSError):
            client.recv(1)
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    try:
        for file in files:
            os.close(file)
        threading.Thread(target=kill_with_the_client, daemon=True).start()
        client.sendall(b"%d\n" % pid)
        client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


def become(request, files):
    """Takes over the client's files, process group, folder and environment. Returns the module to run."""
    moved = [fcntl.fcntl(file, fcntl.F_DUPFD, max(request["files"]) + 1) for file in files]
    for file in files:
        os.close(file)
    for file, number in zip(moved, request["files"], strict=True):
        os.dup2(file, number)
        os.close(file)
    sys.stdin, sys.stdout, sys.stderr = (
        os.fdopen(0, closefd=False),
        os.fdopen(1, "w", closefd=False),
        os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False),
    )
    with suppress(PermissionError):  # The client is in another session.
        os.setpgid(0, request["group"])
    os.chdir(request["folder"])
    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    os.environ.clear()
    os.environ.update(request["environment"])
    sys.path[:] = request["path"] + [entry for entry in sys.path if entry not in inherited]
    importlib.invalidate_caches()
    sys.executable, sys.argv = request["executable"], request["arguments"]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A comparison lowers its priority, and would then get almost no time while other tests run.
    os.nice = lambda _: 0
    return request["arguments"][0]


def main():
    code = 1

    @atexit.register
    def leave():
        """Registered first, so it runs last. Taking apart all that is loaded would be slow."""
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(code)

    listener = socket.socket(fileno=int(sys.argv[1]))
    if is_asked(listener):
        warm_up()
    module = become(*serve(listener))
    sys.modules.pop(module, None)
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
        code = 0
    except SystemExit as ended:
        code = ended.code if isinstance(ended.code, int) else int(ended.code is not None)
        raise


if __name__ == "__main__":
    main()
