"""The web app's page. Everything else that it needs is under `/static` and `/pages`."""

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


class Revalidated(StaticFiles):
    """A browser must ask whether its copy is current, or an upgrade would mix old modules with new."""

    def file_response(self, *arguments: Any, **keywords: Any) -> Response:
        response = super().file_response(*arguments, **keywords)
        response.headers["Cache-Control"] = "no-cache"
        return response


@router.get("/")
@router.get("/logs")
async def page() -> FileResponse:
    return FileResponse(WEB / "index.html", headers=_HEADERS)
