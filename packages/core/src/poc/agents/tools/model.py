"""A model's turn: one call, or with the world's tools as many as the loop allows."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from poc import providers
from poc.agents.tools.loop import run_tools
from poc.agents.tools.toolbox import Toolbox, offered
from poc.providers.models import Model
from poc.providers.protocol import Schema


async def model_text(
    model: Model, messages: Sequence[Mapping[str, Any]], toolbox: Toolbox | None, schema: Schema | None = None
) -> str:
    """What the model writes. Its calls are left in the toolbox. Without one, `schema` asks for JSON."""
    if toolbox is None:
        reply = await providers.chat(model, messages, schema=schema, purpose="move")
        return reply.text if reply.data is None else json.dumps(reply.data)
    tools = offered(toolbox.tools, toolbox.view)
    return await run_tools(
        lambda exchange: providers.chat(model, [*messages, *exchange], tools=tools, purpose="move"), toolbox
    )
