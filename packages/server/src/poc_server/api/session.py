"""Signs a browser in, so that pages, downloads and sockets need not carry the token."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from poc_server.api.shapes import Body
from poc_server.errors import Unauthorized
from poc_server.plugin_api.services import WithServices
from poc_server.web.gate import callers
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
    known = callers.is_operator(request, callers.presented_token(request), services.settings)
    return Session(needs_token=services.settings.api_token is not None, signed_in=known)


@router.post("", status_code=204)
async def sign_in(body: SignIn, request: Request, response: Response, services: WithServices) -> None:
    """Trade the API token for a cookie that scripts cannot read."""
    if not callers.is_operator(request, body.token.strip(), services.settings):
        raise Unauthorized("That is not this server's token.")
    response.set_cookie(
        callers.SESSION_COOKIE,
        callers.session_value(services.settings),
        path=request.scope["app_root_path"] or "/",
        httponly=True,
        samesite="strict",
        secure=request.url.is_secure,
    )


@router.delete("", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    response.delete_cookie(callers.SESSION_COOKIE, path=request.scope["app_root_path"] or "/")
