"""Turns errors into HTTP replies. A plugin's own exception handlers take precedence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI
from fastapi.exception_handlers import request_validation_exception_handler
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.websockets import WebSocket, WebSocketState

from poc.errors import PocError
from poc_server.errors import classify
from poc_server.redact import redacted

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
_MEANINGS = {
    400: "Malformed JSON, or a host that is not allowed",
    401: "The token is missing or wrong",
    403: "The caller may not do this, or named something that only the operator may",
    404: "No such id",
    409: "The episode is over, or something else changed it first",
    413: "The body is too large",
    422: "A field or a move is wrong",
    429: "A limit on concurrent work is reached",
    502: "A player, a reader or a model failed. Nothing was played",
    503: "The database is full or out of reach",
}


class FieldError(BaseModel):
    loc: list[str | int]
    msg: str
    type: str


class ErrorReply(BaseModel):
    detail: str | list[FieldError]
    code: str = Field("", description="Such as `illegal_move`, `episode_over` or `not_found`.")


def documented_errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Build a route's OpenAPI `responses`: these error statuses, and those that any request can get."""
    listed = sorted({400, 401, 403, 413, 422, *statuses})
    return {
        status: {"model": ErrorReply, "description": _MEANINGS.get(status) or HTTPStatus(status).phrase}
        for status in listed
    }


def error_fields(error: PocError) -> dict[str, str]:
    return {"detail": redacted(str(error)), "code": classify(error)[1]}


def error_reply(error: PocError, status: int | None = None) -> Response:
    """A JSON reply `{detail, code}` for the error. `status` defaults to the error's own."""
    status = status or classify(error)[0]
    return JSONResponse(error_fields(error), status, _HEADERS.get(status))


def invalid_reply(problems: Sequence[Mapping[str, Any]], status: int = 422) -> Response:
    """A reply that lists validation errors. It omits the input, which may be large or secret."""
    listed = [{key: problem[key] for key in ("loc", "msg", "type")} for problem in problems[:20]]
    return JSONResponse({"detail": listed, "code": "invalid_request"}, status)


def add_default_handlers(app: FastAPI) -> None:
    """Add the server's exception handlers to an app, keeping any that it already has."""
    if app.exception_handlers.get(RequestValidationError) is request_validation_exception_handler:
        app.add_exception_handler(RequestValidationError, _invalid)
    if PocError not in app.exception_handlers:
        app.exception_handler(PocError)(_refused)
    app.exception_handlers.setdefault(Exception, _crashed)


async def _refused(connection: HTTPConnection, error: PocError) -> Response | None:
    if isinstance(connection, WebSocket) and connection.application_state != WebSocketState.CONNECTING:
        if connection.application_state == WebSocketState.CONNECTED:
            await connection.send_json({"type": "error", **error_fields(error)})
            await connection.close(4000 + classify(error)[0])
        return None
    return error_reply(error)


async def _invalid(_: HTTPConnection, error: Any) -> Response:
    return invalid_reply(error.errors())


async def _crashed(_: HTTPConnection, error: Exception) -> Response:
    return JSONResponse({"detail": "The server failed. Its log has the cause.", "code": "internal"}, 500)
