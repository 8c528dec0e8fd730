"""Serves the web app's HTML page. Its scripts and styles are under `/static` and `/pages`."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles

WEB = Path(__file__).parents[1] / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


class RevalidatedFiles(StaticFiles):
    """Static files that a browser must revalidate, so that an upgrade never mixes old and new modules."""

    def file_response(self, *arguments: Any, **keywords: Any) -> Response:
        response = super().file_response(*arguments, **keywords)
        response.headers["Cache-Control"] = "no-cache"
        return response


@router.get("/")
@router.get("/logs")
@router.get("/web")  # Where `openenv push` points a Space.
async def page() -> FileResponse:
    return FileResponse(WEB / "index.html", headers=_HEADERS)
