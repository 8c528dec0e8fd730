"""Identifies a request's caller: its address, host, origin and token."""

from __future__ import annotations

import base64
import binascii
import hmac
import ipaddress
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from poc_server.settings import Settings

SEAT_TOKEN = "poc.seat_token"
"""The key in a request's scope under which the gate leaves a seat token."""
_PROXY_HEADERS = frozenset(
    (b"forwarded", b"x-forwarded-for", b"x-forwarded-host", b"x-forwarded-proto", b"x-real-ip", b"via")
)


@lru_cache(maxsize=1024)
def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def is_direct_loopback(connection: HTTPConnection) -> bool:
    """Whether the client is on this machine. A request that came through a proxy never counts."""
    proxied = not _PROXY_HEADERS.isdisjoint(dict(connection.scope["headers"]))
    client = connection.scope.get("client")
    return not proxied and client is not None and is_loopback(client[0])


@lru_cache(maxsize=1024)
def host_allowed(host: str, allowed: tuple[str, ...]) -> bool:
    """Check the Host header against DNS rebinding, which needs a name: localhost and IP addresses pass."""
    try:
        name = (urlsplit(f"//{host}").hostname or "").removesuffix(".")
        if name == "localhost" or any(fnmatchcase(name, pattern) for pattern in allowed):
            return True
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def same_origin(origin: str, connection: HTTPConnection, allowed_hosts: tuple[str, ...]) -> bool:
    """Whether the origin is this server: its Host or, since a proxy may rewrite that, an allowed host."""
    place = origin.partition("://")[2].lower()
    return bool(place) and (place == connection.headers.get("host", "").lower() or place in allowed_hosts)


def presented_token(connection: HTTPConnection) -> str | None:
    """The token from Bearer or Basic auth, or from `?token=` on a WebSocket (browsers set no headers)."""
    scheme, _, value = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip()
    if scheme.lower() == "basic":
        try:
            user, _, password = base64.b64decode(value).decode().partition(":")
        except (binascii.Error, ValueError):
            return ""
        return password or user
    return connection.query_params.get("token") if connection.scope["type"] == "websocket" else None


def has_access(token: str | None, settings: Settings) -> bool:
    """Whether this is the API token, or the server needs none."""
    if settings.api_token is None:
        return True
    expected = settings.api_token.get_secret_value().encode()
    return token is not None and hmac.compare_digest(token.encode(errors="replace"), expected)
