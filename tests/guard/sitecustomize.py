"""Keeps every Python process that a test starts to loopback, as pytest-socket keeps the tests themselves."""

import gc
import ipaddress
import socket

gc.set_threshold(50_000)  # As `poc` does, but in time for the imports.


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _guarded(name):
    original = getattr(socket.socket, name)

    def method(self, *args):
        if self.family in (socket.AF_INET, socket.AF_INET6) and not _is_loopback(args[-1][0]):
            raise RuntimeError(f"Tests reach loopback only, not {args[-1][0]}.")
        return original(self, *args)

    return method


for _name in ("connect", "connect_ex", "sendto"):
    setattr(socket.socket, _name, _guarded(_name))
