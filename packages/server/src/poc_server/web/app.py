"""Assembles the server from its own routes and whatever the plugins offer."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from poc.errors import Unknown, describe
from poc.game.simulator import SIMULATORS
from poc.plugins import manager
from poc_server import api
from poc_server.api.shell import WEB, RevalidatedFiles
from poc_server.openenv.app import PROFILE_VERSION, openenv_app
from poc_server.openenv.shapes import OpenEnvShapes
from poc_server.plugin_api.routes import PAGES, ROUTES, Routes, is_path_part
from poc_server.plugin_api.services import Services
from poc_server.redact import redacted
from poc_server.settings import Settings
from poc_server.web import reference
from poc_server.web.gate.gate import GuardedApp
from poc_server.web.health import add_health
from poc_server.web.replies import add_default_handlers
from poc_server.web.site import Destination, Site

log = logging.getLogger(__name__)


def create_app(settings: Settings | None = None) -> GuardedApp:
    """Build the ASGI application and migrate its database. Settings default to the environment's.

    A plugin whose routes cannot be served is left out, and `/api/plugins` says why.
    """
    services = Services(settings or Settings.read())
    served = [routes for routes in ROUTES.all() if _prepare(routes)]
    served.sort(key=lambda routes: routes.name != services.settings.root)
    services.mounted = tuple(routes.name for routes in served)
    main = _main_app(services, served)
    own = {
        routes.name: Destination(routes.app, f"/{routes.name}", routes.cors)
        for routes in served
        if routes.app
    }
    environments = _openenv_apps(served)
    mounts, roots = [*own.values(), *environments.values()], []
    if root := services.settings.root:
        named = {destination.mount[1:]: destination for destination in mounts}
        if root not in named:
            raise Unknown.among("root", root, named)
        roots.append(named[root])
    roots += [own[routes.name] for routes in served if routes.app and routes.at_root and routes.name != root]
    bare = [shapes.simulator for routes in served if routes.openenv_at_root for shapes in routes.openenv]
    mounts += [environments[id]._replace(mount="/openenv") for id in bare if id in environments][:1]
    site = Site(main, mounts, roots)
    reference.describe_site(site)
    services.database.migrate()
    for problem in manager.current().problems:
        log.warning("Plugin %s: %s", problem.plugin, redacted(problem.message))
    return GuardedApp(site, services)


def _main_app(services: Services, served: list[Routes]) -> FastAPI:
    main = FastAPI(title="Strategist", version=PROFILE_VERSION, lifespan=partial(_lifespan, services, served))
    add_default_handlers(main)
    add_health(main, served)
    reference.add_docs(main)
    main.mount(reference.ASSETS_PATH, reference.assets())
    main.mount("/static", RevalidatedFiles(directory=WEB))
    for router in api.ROUTERS:
        # `include_router` would build every route's validators a second time.
        main.router.routes += router.routes
    for page in PAGES.all():
        main.mount(f"/pages/{page.id}", RevalidatedFiles(directory=page.folder))
    return main


def _prepare(routes: Routes) -> bool:
    """Add the default error handlers, `/docs` and `/health` to a plugin's app. False if that fails."""
    with _reporting_failure(ROUTES.registrations()[routes.name].plugin, f"serving /{routes.name}"):
        if app := routes.app:
            add_default_handlers(app)
            reference.add_docs(app)
            if all(route.path != "/health" for route in iter_route_contexts(app.routes)):
                add_health(app, [routes])
        return True
    return False


def _openenv_apps(served: list[Routes]) -> dict[str, Destination]:
    supplied = {
        shapes.simulator: (shapes, routes.cors) for routes in served[::-1] for shapes in routes.openenv
    }
    found = {}
    for id, registration in SIMULATORS.registrations().items():
        shapes, cors = supplied.get(id) or (OpenEnvShapes(id), None)
        with _reporting_failure(registration.plugin, f"serving {id} through OpenEnv"):
            if not is_path_part(id):
                raise ValueError("its id cannot be part of a URL")
            found[id] = Destination(openenv_app(shapes), f"/{id}/openenv", cors)
            reference.add_docs(found[id].app)
    return found


@asynccontextmanager
async def _lifespan(services: Services, served: list[Routes], _: FastAPI) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        stack.callback(services.database.close)
        for routes in served:
            with _reporting_failure(ROUTES.registrations()[routes.name].plugin, f"starting /{routes.name}"):
                if routes.app:
                    await stack.enter_async_context(routes.app.router.lifespan_context(routes.app))
                for task in routes.tasks:
                    services.runs.repeat(
                        f"{routes.name}/{task.name}", task.every_s, partial(task.run, services)
                    )
        stack.push_async_callback(services.runs.stop)
        stack.push_async_callback(services.comparisons.stop)
        yield


@contextmanager
def _reporting_failure(plugin: str | None, doing: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - third-party code; the cause is reported
        manager.current().note(plugin or manager.CORE, f"{doing}: {describe(error)}")
