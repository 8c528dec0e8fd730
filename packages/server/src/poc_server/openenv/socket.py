"""OpenEnv's WebSocket: one environment for each connection, and one reply for each message."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketDisconnected

from poc.errors import BadInput, IllegalMove, PocError, describe_invalid
from poc_server.episodes.pace import Pace
from poc_server.errors import Conflict, Forbidden
from poc_server.openenv import games
from poc_server.openenv.shapes import EnvState, Game, OpenEnvShapes
from poc_server.plugin_api.services import Services, services_of
from poc_server.redact import redacted
from poc_server.web.gate.strict import MalformedJson

_FRAMES_BEFORE_YIELD = 16

log = logging.getLogger(__name__)


async def serve_openenv(websocket: WebSocket, shapes: OpenEnvShapes) -> None:
    """Accept the socket and speak OpenEnv on it until the client leaves."""
    services = await services_of(websocket)
    limit = services.settings.max_openenv_sessions
    await websocket.accept()
    if services.openenv_sessions >= limit:
        counts = {"active_sessions": services.openenv_sessions, "max_sessions": limit}
        await websocket.send_json(_error(f"All {limit} sessions are in use.", "CAPACITY_REACHED", **counts))
        await websocket.close(1013)
        return
    services.openenv_sessions += 1
    try:
        with suppress(WebSocketDisconnect, WebSocketDisconnected):
            await _answer_frames(websocket, _Connection(shapes, services))
    finally:
        services.openenv_sessions -= 1


def mcp_reply(request: Any) -> dict[str, Any]:
    """Answer an MCP (JSON-RPC) request. The list of tools is always empty."""
    if not isinstance(request, dict) or request.get("jsonrpc") != "2.0" or "method" not in request:
        return {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Invalid request."}}
    head = {"jsonrpc": "2.0", "id": request.get("id")}
    if request["method"] == "tools/list":
        return head | {"result": {"tools": []}}
    return head | {"error": {"code": -32601, "message": "This environment has no tools. Use reset and step."}}


async def _answer_frames(websocket: WebSocket, connection: _Connection) -> None:
    answered = 0
    while (frame := await websocket.receive())["type"] == "websocket.receive":
        reply = await connection.answer(frame.get("text") or frame.get("bytes") or "")
        if reply is None:
            await websocket.close()
            return
        encoded = reply if isinstance(reply, bytes) else to_json(reply, inf_nan_mode="null")
        await websocket.send_text(encoded.decode())
        answered += 1
        if answered % _FRAMES_BEFORE_YIELD == 0:
            # Yield to other clients: nothing above suspends while this one has messages queued.
            await asyncio.sleep(0)


class _Connection:
    def __init__(self, shapes: OpenEnvShapes, services: Services) -> None:
        self._shapes = shapes
        self._services = services
        self._game: Game | None = None
        self._pace = Pace(services.episodes.runner)

    async def answer(self, frame: str | bytes) -> dict[str, Any] | bytes | None:
        """The reply to one frame, or None for `close`. An error leaves the game unchanged."""
        try:
            return await self._handle(self._services.read_json(frame))
        except MalformedJson as error:
            return _error(str(error), "INVALID_JSON")
        except ValidationError as error:
            problems = error.errors(include_url=False, include_context=False, include_input=False)
            return _error(describe_invalid(error), "VALIDATION_ERROR", errors=problems[:20])
        except (BadInput, Forbidden) as error:
            kind = "illegal_move" if isinstance(error, IllegalMove) else "value_error"
            problem = {"loc": [], "msg": redacted(str(error)), "type": kind}
            return _error(str(error), "VALIDATION_ERROR", errors=[problem])
        except PocError as error:
            return _error(str(error), "EXECUTION_ERROR")
        except Exception:
            log.exception("An OpenEnv message for %s failed", self._shapes.simulator)
            return _error("The environment failed. The server's log has the cause.", "EXECUTION_ERROR")

    async def _handle(self, message: Any) -> dict[str, Any] | bytes | None:
        kind, data = (message.get("type"), message.get("data")) if isinstance(message, dict) else (None, None)
        shapes, stepped = self._shapes, None
        match kind:
            case "step":
                if self._game is None:
                    raise Conflict("Send a reset before the first step.")
                play = games.read_action(shapes, self._game, data)
                if self._game.request.store:
                    game, stepped = await games.step_stored(self._game, play)
                else:
                    game, stepped = await games.step_in_memory(self._game, play, self._pace)
            case "reset":
                request = shapes.reset_model.model_validate({} if data is None else data)
                game = await games.begin(shapes, request, self._services, stored=request.store)
            case "state":
                return {"type": "state", "data": shapes.state(self._game) if self._game else EnvState()}
            case "mcp":
                return {"type": "mcp", "data": mcp_reply(data)}
            case "close":
                return None
            case _:
                return _error(
                    f"Unknown type {str(kind)[:40]!r}. Send reset, step, state or close.", "UNKNOWN_TYPE"
                )
        self._game = game
        return b'{"type":"observation","data":%b}' % shapes._reply_json(game, stepped)


def _error(message: str, code: str, **more: Any) -> dict[str, Any]:
    return {"type": "error", "data": {"message": redacted(message), "code": code, **more}}
