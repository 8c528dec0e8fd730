"""Stands in for `python` or `poc`: the server runs the module, and this process ends as that one does."""

import marshal
import os
import signal
import socket
import sys

FORKED = (
    "poc",
    "pytest",
    "poc.conformance.subprocess_main",
    "poc_server.comparisons.worker",
    "loky.backend.popen_loky_posix",
)


def is_open(file):
    try:
        return os.get_inheritable(file)
    except OSError:
        return False


def main():
    folder, name = os.path.split(sys.argv[0])
    arguments = ["-P", "-m", "poc", *sys.argv[1:]] if name == "poc" else sys.argv[1:]
    safe_path = arguments[:1] == ["-P"]
    flag, module, *_ = [*arguments[safe_path:], "", ""]
    address = f"{folder}/socket{os.environ.get('PYTHONHASHSEED', '')}"
    if flag != "-m" or module not in FORKED or not os.access(address, os.F_OK):
        os.execv(sys.executable, [sys.executable, *arguments])
    files = [file for file in map(int, os.listdir("/dev/fd")) if is_open(file)]  # noqa: PTH208
    path = [""] * (not safe_path) + [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    request = {
        "arguments": arguments[safe_path + 1 :],
        "environment": dict(os.environ),
        "executable": f"{folder}/python",
        "files": files,
        "folder": os.getcwd(),  # noqa: PTH109 - pathlib is slow to import
        "group": os.getpgrp(),
        "path": [os.path.abspath(entry) for entry in path],  # noqa: PTH100
    }
    server, message = socket.socket(socket.AF_UNIX), marshal.dumps(request)
    server.connect(address)
    socket.send_fds(server, [b"%8d" % len(message)], files)
    server.sendall(message)
    replies = server.makefile()
    pid = int(replies.readline())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: os.kill(pid, number))
    code = int(replies.readline())
    if code < 0:
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


main()
