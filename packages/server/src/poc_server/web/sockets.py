"""Cancels a WebSocket's sender when the client disconnects, which only a read can detect."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketDisconnected


async def while_connected(
    websocket: WebSocket,
    work: Awaitable[object],
    on_frame: Callable[[str | bytes], Awaitable[object]] | None = None,
) -> None:
    """Await `work` on an accepted socket, then close it. If the client leaves first, `work` is cancelled.

    `on_frame` gets each frame that the client sends meanwhile.
    """

    async def listen() -> None:
        while (frame := await websocket.receive())["type"] == "websocket.receive":
            if on_frame:
                await on_frame(frame.get("text") or frame.get("bytes") or "")

    sender, listener = asyncio.ensure_future(work), asyncio.create_task(listen())
    try:
        ended, _ = await asyncio.wait([sender, listener], return_when=asyncio.FIRST_COMPLETED)
    finally:
        sender.cancel()
        listener.cancel()
        await asyncio.wait([sender, listener])
        failures = {task: task.exception() for task in (sender, listener) if not task.cancelled()}
    with suppress(WebSocketDisconnect, WebSocketDisconnected):
        for task in ended:
            if failure := failures.get(task):
                raise failure
        if listener not in ended:
            await websocket.close()
