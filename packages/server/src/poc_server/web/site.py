"""Decides which app answers a path: the server's own, or a plugin's under its name or at the root."""

from __future__ import annotations

import re
from typing import NamedTuple

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.routing import Mount, WebSocketRoute

from poc_server.settings import Cors

_OPEN_PAGES = ("health", "healthz", "docs", "openapi.json")
_OPEN_FOLDERS = ("/static/", "/pages/")
SESSION_PATH = "/api/session"


class Destination(NamedTuple):
    app: FastAPI
    mount: str = ""
    """The part of the path that leads to the app."""
    cors: Cors | None = None


class _RootRoute(NamedTuple):
    pattern: re.Pattern[str]
    kinds: list[str]
    methods: set[str] | None
    destination: Destination


class Site:
    """The routing table. `mounts` match by prefix; `roots` are tried in order for paths that `main` lacks."""

    def __init__(self, main: FastAPI, mounts: list[Destination], roots: list[Destination]) -> None:
        self.main = main
        self.mounts = sorted(mounts, key=lambda destination: -len(destination.mount))
        self.roots = [Destination(main), *(destination._replace(mount="") for destination in roots)]
        self._root_routes = [
            root_route for destination in self.roots for root_route in _root_routes(destination)
        ]
        places = {"", *(destination.mount for destination in mounts)}
        self._open = {"/", "/logs", "/web", *(f"{place}/{page}" for place in places for page in _OPEN_PAGES)}

    def destination(self, kind: str, method: str | None, path: str) -> Destination:
        for destination in self.mounts:
            if f"{path}/".startswith(f"{destination.mount}/"):
                return destination
        wrong_method = None
        for root_route in self._root_routes:
            if kind in root_route.kinds and root_route.pattern.match(path):
                if not root_route.methods or method in root_route.methods:
                    return root_route.destination
                wrong_method = wrong_method or root_route.destination
        return wrong_method or self.roots[0]

    def is_public(self, method: str | None, path: str) -> bool:
        """Health checks, docs and static files need no token, and neither does signing in."""
        if path == SESSION_PATH:
            return method in ("GET", "POST", "DELETE")
        if method not in ("GET", "HEAD"):
            return False
        if path.startswith(_OPEN_FOLDERS):
            return self.destination("http", method, path).app is self.main
        return path in self._open


def _root_routes(destination: Destination) -> list[_RootRoute]:
    found = []
    for route in iter_route_contexts(destination.app.routes):
        kinds = ["websocket" if isinstance(route.original_route, WebSocketRoute) else "http"]
        if isinstance(route.original_route, Mount):
            kinds.append("websocket")
        if pattern := getattr(route, "path_regex", None):
            found.append(_RootRoute(pattern, kinds, route.methods, destination))
    return found
