"""The checks on every request, in order: host, origin, who may call, then the limits."""

from __future__ import annotations

import asyncio
import codecs
import re
from functools import partial

from starlette.datastructures import MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketDisconnect

from poc.errors import PocError
from poc_server.episodes.service import SEAT_TOKEN_PREFIX
from poc_server.errors import Busy, Forbidden, Refusal, TooLarge, Unauthorized
from poc_server.plugin_api.services import SERVICES, Services
from poc_server.settings import Cors
from poc_server.web.gate import callers
from poc_server.web.gate.sessions import Sessions
from poc_server.web.gate.strict import read_json
from poc_server.web.replies import error_reply
from poc_server.web.site import Destination, Site

IMPORT_PATH = "/api/episodes/import"

_SEAT_READS = re.compile(r"/api/episodes/[^/]+(/(view|turns|stream))?")
_SEAT_MOVES = re.compile(r"/api/episodes/[^/]+/step")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_UNLABELLED = ("", "text/plain", "application/x-www-form-urlencoded")
_EXPOSED = ("X-Episode-Id", "Retry-After", "Content-Disposition")


class GuardedApp:
    """The outermost ASGI application. It checks each request, then passes it to the app for its path."""

    def __init__(self, site: Site, services: Services) -> None:
        self.site = site
        self.services = services
        self._settings = services.settings
        self._cors = services.settings.cors
        self._sessions = Sessions(services)
        self._sockets = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[SERVICES] = self.services
        if scope["type"] == "lifespan":
            await self.site.main(scope, receive, send)
            return
        # A proxy may pass the prefix on or strip it.
        prefix = self._settings.prefix or scope.get("root_path", "")
        path = scope["path"]
        if f"{path}/".startswith(f"{prefix}/"):
            path = path.removeprefix(prefix) or "/"
        destination = self.site.destination(scope["type"], scope.get("method"), path)
        scope.update(path=prefix + path, root_path=prefix + destination.mount, app_root_path=prefix)
        serve: ASGIApp = partial(self._serve, destination, path)
        if any(name == b"origin" for name, _ in scope["headers"]):
            serve = _with_cors(serve, destination.cors or self._cors)
        await serve(scope, receive, send)

    async def _serve(
        self, destination: Destination, path: str, scope: Scope, receive: Receive, send: Send
    ) -> None:
        connection, is_socket = HTTPConnection(scope), scope["type"] == "websocket"
        try:
            self._check_source(connection, destination.cors or self._cors)
            needs_session = self._needs_session(connection, path)
            if needs_session and not await self._sessions.is_open(connection):
                raise Unauthorized("Send the API token, as in: Authorization: Bearer TOKEN.")
            if "\0" in path or b"%00" in scope["query_string"]:
                raise Refusal("The URL holds a NUL character.")
            if is_socket and self._sockets >= self._settings.max_sockets:
                raise Busy(f"The limit of {self._settings.max_sockets:,} open sockets is reached.")
            if not is_socket:
                receive = await self._checked_body(Request(scope, receive), path)
        except PocError as error:
            await error_reply(error)(scope, receive, send)
            return
        except ClientDisconnect:
            return
        self._sockets += is_socket
        try:
            if is_socket and needs_session:
                await self._while_signed_in(destination.app, connection, receive, send)
            else:
                await destination.app(
                    scope, receive, send if is_socket else partial(_with_safe_headers, send)
                )
        except WebSocketDisconnect:
            pass
        finally:
            self._sockets -= is_socket

    async def _while_signed_in(
        self, app: ASGIApp, connection: HTTPConnection, receive: Receive, send: Send
    ) -> None:
        """Serve a socket, and close it when its session ends."""
        serving = asyncio.ensure_future(app(connection.scope, receive, send))
        ending = asyncio.create_task(self._sessions.until_ended(connection))
        try:
            await asyncio.wait([serving, ending], return_when=asyncio.FIRST_COMPLETED)
        finally:
            serving.cancel()
            ending.cancel()
            await asyncio.wait([serving, ending])
        if serving.cancelled():
            await send({"type": "websocket.close", "code": 4000 + Unauthorized.status})
        else:
            serving.result()

    def _check_source(self, connection: HTTPConnection, cors: Cors) -> None:
        settings, headers = self._settings, connection.headers
        if not callers.host_allowed(host := headers.get("host", ""), settings.allowed_hosts):
            raise Refusal(f"This server does not answer to the host {host[:80]!r}. See POC_ALLOWED_HOSTS.")
        if not (settings.api_token or settings.no_auth or callers.is_direct_loopback(connection)):
            raise Forbidden("Without POC_API_TOKEN or --no-auth, only direct loopback clients are served.")
        # CORS only hides replies. Any page can still open a socket or post a form, so those are refused.
        origin = headers.get("origin")
        if origin is None or connection.scope.get("method") in _SAFE_METHODS:
            return
        if not cors.allows(origin) and not callers.same_origin(origin, connection, settings.allowed_hosts):
            raise Forbidden(f"Pages from {origin[:80]!r} may not call this server. See POC_CORS_ORIGINS.")

    def _needs_session(self, connection: HTTPConnection, path: str) -> bool:
        """Whether only a cookie can let this request in. Raises if it is beyond its seat token."""
        token, method = callers.presented_token(connection), connection.scope.get("method")
        if self.site.is_public(method, path):
            return False
        has_access = callers.has_access(token, self._settings)
        is_api_token = self._settings.api_token is not None and has_access
        if token and token.startswith(SEAT_TOKEN_PREFIX) and not is_api_token:
            allowed = _SEAT_MOVES if method == "POST" else _SEAT_READS
            if method not in ("GET", "POST", None) or not allowed.fullmatch(path):
                raise Forbidden("A seat token can only step, and read its episode, view, turns and stream.")
            # The route checks that the token is valid.
            connection.scope[callers.SEAT_TOKEN] = token
            return False
        return not has_access

    async def _checked_body(self, request: Request, path: str) -> Receive:
        """Read the body within its limit, check it if it is JSON, and return a way to read it again."""
        limit = self._settings.max_import_bytes if path == IMPORT_PATH else self._settings.max_body_bytes
        declared, body = request.headers.get("content-length", ""), bytearray()
        if not declared and "transfer-encoding" not in request.headers and request.method in _SAFE_METHODS:
            return request.receive
        if declared.isdecimal() and int(declared) > limit:
            raise _too_large(limit)
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise _too_large(limit)
        content = bytes(body)
        if content and path != IMPORT_PATH:
            content = self._checked_json(request, content)
        unread: list[Message] = [{"type": "http.request", "body": content, "more_body": False}]

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        return receive

    def _checked_json(self, request: Request, content: bytes) -> bytes:
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        text = content.removeprefix(codecs.BOM_UTF8)
        if kind in _UNLABELLED and text.lstrip().startswith(b"{"):
            # `curl -d` and `fetch` label JSON as something else unless they are told.
            kind = MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        if not kind.endswith(("/json", "+json")):
            return content
        read_json(text, self._settings.max_text_chars)
        return text


def _with_cors(app: ASGIApp, cors: Cors) -> ASGIApp:
    return CORSMiddleware(
        app,
        allow_origins=cors.origins,
        allow_origin_regex=cors.origin_regex,
        allow_credentials=cors.credentials and "*" not in cors.origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=_EXPOSED,
    )


async def _with_safe_headers(send: Send, message: Message) -> None:
    if message["type"] == "http.response.start":
        message["headers"] = [*message.get("headers", ()), (b"x-content-type-options", b"nosniff")]
    await send(message)


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"The body is over this server's limit of {limit:,} bytes.")
