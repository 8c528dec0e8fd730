"""The one bounded loop in which a player calls tools, reads their results and then moves."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from typing import Any

from poc.agents.tools.toolbox import Toolbox
from poc.providers import Reply

MOST_ROUNDS = 6
"""How many replies a player may give in one try at a turn."""
_LAST_ROUND = "\n\nCall no more tools on this turn. Write your reply now."

Ask = Callable[[list[dict[str, Any]]], Awaitable[Reply]]
"""Gets the player's next reply, given this turn's calls and results so far as chat messages."""


async def run_tools(ask: Ask, toolbox: Toolbox) -> str:
    """Answer the player's calls until it stops making them. Returns the last text that it wrote."""
    exchange: list[dict[str, Any]] = []
    text = ""
    for rounds_left in reversed(range(MOST_ROUNDS)):
        reply = await ask(exchange)
        text = reply.text if reply.text.strip() else text
        results = [
            result_message(call.id, toolbox.run(call.name, call.arguments)) for call in reply.tool_calls
        ]
        if not results or toolbox.has_moved:
            break
        if rounds_left == 1:
            results[-1]["content"] += _LAST_ROUND
        exchange = [*exchange, reply.message, *results]
    return text


def result_message(call_id: str, result: object) -> dict[str, Any]:
    content = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return {"role": "tool", "tool_call_id": call_id, "content": content}
