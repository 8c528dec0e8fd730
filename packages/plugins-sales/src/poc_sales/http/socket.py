"""`/ws/{session_id}`: a match's events from any point, and its controls."""

from __future__ import annotations

import asyncio
from contextlib import aclosing

from starlette.websockets import WebSocket

from poc import BadInput, PocError
from poc_sales.http.shapes import PAUSES_S
from poc_sales.http.traces import SESSIONS, log_name
from poc_server import NotFound, Services, while_connected

LINGER_S = 3.0
"""How long the socket stays open after the last event, so that a late control still gets its answer."""


async def serve_match(websocket: WebSocket, session_id: str, after: int, services: Services) -> None:
    sessions = services.documents(SESSIONS)
    await websocket.accept()
    try:
        scenario = (await sessions.get(session_id)).data["scenario"]
    except NotFound as error:
        await websocket.send_json({"event": "error", "message": str(error)})
        await websocket.close(4404)
        return
    # The first event of a match that release 0.1.0 stored does not name its scenario.
    played = {name: scenario[name] for name in ("scenario_id", "pack")}

    async def send() -> None:
        async with aclosing(services.logs.follow(log_name(session_id), after=after)) as entries:
            async for entry in entries:
                known = played if entry.data["event"] == "session_ready" else {}
                await websocket.send_json(known | entry.data | {"seq": entry.seq})
        await asyncio.sleep(LINGER_S)

    async def obey(frame: str | bytes) -> None:
        try:
            match services.read_json(frame):
                case {"action": "ping"}:
                    await websocket.send_json({"event": "pong"})
                case {"action": "stop"}:
                    await sessions.update(session_id, lambda data: data | {"stop": True})
                case {"action": "speed", "speed": str(speed)} if speed in PAUSES_S:
                    await sessions.update(session_id, lambda data: data | {"speed": speed})
                case _:
                    raise BadInput(f"Send an action: ping, stop, or speed with one of {', '.join(PAUSES_S)}.")
        except PocError as error:
            await websocket.send_json({"event": "error", "message": str(error)})

    await while_connected(websocket, send(), obey)
