"""What a plugin returns from `poc_routes` and `poc_pages`."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from poc.errors import BadInput
from poc.plugins.catalog import Catalog

if TYPE_CHECKING:
    from fastapi import FastAPI

    from poc_server.openenv.shapes import OpenEnvShapes
    from poc_server.plugin_api.services import Services
    from poc_server.settings import Cors

RESERVED_NAMES = ("api", "docs", "health", "logs", "openenv", "pages", "static")


@attrs.frozen
class Periodic:
    """A periodic task: `run(services)` is awaited every `every_s` seconds, on one worker at a time.

    A task that raises is logged, and pauses: 1 s, doubling with each failure in a row, up to a minute.
    """

    name: str
    every_s: float
    run: Callable[[Services], Awaitable[object]]


@attrs.frozen
class Routes:
    """A plugin's API, served at `/<name>/` and, where nothing else claims a path, at the root too."""

    name: str
    app: FastAPI | None = None
    """The app keeps its own exception handlers. It gets `/docs`, and `/health` unless it has one."""
    at_root: bool = attrs.field(default=True, kw_only=True)
    health: Callable[[Services], Awaitable[Mapping[str, Any]]] | None = attrs.field(
        default=None, kw_only=True
    )
    """Keys to add to `/health`. `scenarios` is summed over plugins, and `db` is true only if all say so."""
    tasks: Sequence[Periodic] = attrs.field(default=(), kw_only=True)
    openenv: Sequence[OpenEnvShapes] = attrs.field(default=(), kw_only=True)
    """Shapes that replace the generic ones at `/<simulator>/openenv`."""
    openenv_at_root: bool = attrs.field(default=False, kw_only=True)
    """Also serve the first of `openenv` at `/openenv`, unless an earlier plugin is already there."""
    cors: Cors | None = attrs.field(default=None, kw_only=True)
    """A CORS policy that replaces the server's for this plugin's paths."""


@attrs.frozen
class Page:
    """A folder of static files, served at `/pages/<id>/`. The web app imports `module` from it."""

    id: str
    title: str
    folder: Path
    module: str = attrs.field(default="page.js", kw_only=True)
    description: str = attrs.field(default="", kw_only=True)
    simulator: str | None = attrs.field(default=None, kw_only=True)
    """The simulator whose generic page this one replaces."""
    names: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    """How every page writes a word of an id, or a whole id, such as `{"ceo": "CEO"}`."""


def is_path_part(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*", name, re.ASCII))


def _routes_name(routes: Routes) -> str:
    if not is_path_part(routes.name) or routes.name in RESERVED_NAMES:
        raise BadInput(
            f"Routes cannot be served at /{routes.name}/. Use letters, digits, dots and dashes, and "
            f"none of: {', '.join(RESERVED_NAMES)}."
        )
    return routes.name


def _page_id(page: Page) -> str:
    if not is_path_part(page.id):
        raise BadInput(f"The page id {page.id!r} must be letters, digits, dots and dashes.")
    if not (Path(page.folder) / page.module).is_file():
        raise BadInput(f"The page {page.id!r} has no {page.module} in its folder.")
    return page.id


ROUTES: Catalog[Routes] = Catalog(
    "poc_routes", "set of routes", key=_routes_name, accepts=lambda item: isinstance(item, Routes)
)
PAGES: Catalog[Page] = Catalog("poc_pages", "page", key=_page_id, accepts=lambda item: isinstance(item, Page))
