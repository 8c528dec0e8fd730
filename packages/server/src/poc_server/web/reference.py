"""The API reference: Swagger UI from local files at `/docs`, and one OpenAPI document for all the apps."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request
from fastapi.openapi.docs import get_swagger_ui_html
from starlette.responses import HTMLResponse
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from poc.errors import describe
from poc.plugins import manager
from poc_server.web.site import Destination, Site

ASSETS_PATH = "/static/swagger"
_REF = '"#/components/schemas/'


def assets() -> StaticFiles:
    return StaticFiles(directory=str(files("fastapi_offline") / "static"))


def add_docs(app: FastAPI) -> None:
    """Replaces FastAPI's pages, which load scripts from a CDN."""

    async def docs(request: Request) -> HTMLResponse:
        folder = quote(request.scope["app_root_path"]) + ASSETS_PATH
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title=app.title,
            swagger_js_url=f"{folder}/swagger-ui-bundle.js",
            swagger_css_url=f"{folder}/swagger-ui.css",
            swagger_favicon_url=f"{folder}/favicon.png",
            swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        )

    replaced = ("/docs", app.docs_url, app.redoc_url, app.swagger_ui_oauth2_redirect_url)
    app.router.routes[:] = [r for r in app.routes if not (isinstance(r, Route) and r.path in replaced)]
    app.router.routes.insert(0, Route("/docs", docs, include_in_schema=False))


def describe_site(site: Site) -> None:
    """Makes the main app's OpenAPI document cover every path that the site answers."""
    own = site.main.openapi

    @cache
    def merged() -> dict[str, Any]:
        document = _renamed(own(), "")
        for destination in sorted(site.mounts, key=lambda destination: destination.mount):
            try:
                _add(document, destination, site)
            except Exception as error:  # noqa: BLE001 - third-party models; the cause is reported
                manager.current().note(
                    destination.mount.split("/")[1], f"describing its API: {describe(error)}"
                )
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{}, {"token": []}]}

    site.main.openapi = merged  # type: ignore[method-assign]


def _add(document: dict[str, Any], destination: Destination, site: Site) -> None:
    name = destination.mount[1:].replace("/", ".")
    part = _renamed(destination.app.openapi(), f"{name}.")
    document["components"]["schemas"] |= part["components"]["schemas"]
    for path, operations in part.get("paths", {}).items():
        for method, operation in operations.items():
            places = {destination.mount + path: destination.mount[1:]}
            if site.destination("http", method.upper(), path) == destination._replace(mount=""):
                places[path] = f"{destination.mount[1:]}, at the root"
            for place, tag in places.items():
                stem = f"{name}.root" if place == path else name
                id = f"{stem}.{operation.get('operationId', method + path)}"
                document["paths"].setdefault(place, {})[method] = operation | {
                    "tags": [tag],
                    "operationId": id,
                }


def _renamed(document: dict[str, Any], prefix: str) -> dict[str, Any]:
    """A copy whose schema names start with `prefix`, since two apps may each have a `StepRequest`."""
    copy: dict[str, Any] = json.loads(json.dumps(document).replace(_REF, _REF + prefix))
    schemas = copy.setdefault("components", {}).get("schemas", {})
    copy["components"]["schemas"] = {prefix + name: schema for name, schema in schemas.items()}
    return copy
