"""Signs a browser in, so that pages, downloads and sockets need not carry the token."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from poc_server.api.shapes import Body
from poc_server.errors import Unauthorized
from poc_server.plugin_api.services import WithServices
from poc_server.web.gate import callers
from poc_server.web.gate.sessions import COOKIE, Sessions
from poc_server.web.replies import documented_errors
from poc_server.web.site import SESSION_PATH

router = APIRouter(prefix=SESSION_PATH, tags=["server"], responses=documented_errors())


class SignIn(Body):
    token: str


class Session(BaseModel):
    needs_token: bool
    signed_in: bool


@router.get("")
async def read_session(request: Request, services: WithServices) -> Session:
    known = callers.has_access(callers.presented_token(request), services.settings)
    known = known or await Sessions(services).is_open(request)
    return Session(needs_token=services.settings.api_token is not None, signed_in=known)


@router.post("", status_code=204)
async def sign_in(body: SignIn, request: Request, response: Response, services: WithServices) -> None:
    """Trade the API token for a cookie that scripts cannot read. It lasts for POC_SESSION_HOURS at most."""
    if not callers.has_access(body.token.strip(), services.settings):
        raise Unauthorized("That is not this server's token.")
    sessions = Sessions(services)
    await sessions.end(request)
    # A proxy on another machine is not trusted to say that it ended TLS, but the browser's origin shows it.
    is_tls = request.url.is_secure or request.headers.get("origin", "").startswith("https:")
    value = await sessions.begin()
    response.set_cookie(COOKIE, value, path=_path(request), httponly=True, samesite="strict", secure=is_tls)


@router.delete("", status_code=204)
async def sign_out(request: Request, response: Response, services: WithServices) -> None:
    """End the session on every worker. A copy of its cookie stops working too."""
    await Sessions(services).end(request)
    response.delete_cookie(COOKIE, path=_path(request))


def _path(request: Request) -> str:
    return request.scope["app_root_path"] or "/"
