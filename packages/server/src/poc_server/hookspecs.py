"""The server's plugin hooks. Import `poc_server` inside them, so the plugin also works without it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from poc.plugins.hookspecs import hookspec

if TYPE_CHECKING:
    from poc_server.plugin_api.routes import Page, Routes


@hookspec
def poc_routes() -> Iterable[Routes]:
    """HTTP and WebSocket routes, with their health check, periodic tasks and OpenEnv shapes."""


@hookspec
def poc_pages() -> Iterable[Page]:
    """Pages for the web app."""
