"""The `Engine` protocol: the one method that an agent needs in order to take any seat."""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable

CORRECTION = "\n\nYour last reply was not accepted. "
"""Follows `business_rules` when an engine is asked again, and is itself followed by the reason."""


@runtime_checkable
class Engine(Protocol):
    """An agent that reads a situation as text and answers in text.

    class Polite:
        async def produce(self, opp_meta, dialog_history, business_rules=""):
            return "Is there anything I can clear up?", {}

    An engine that remembers more than the conversation may add `get_state()`, which returns JSON values,
    and `set_state(state)`. Forks, replays and restarted servers then continue it. In a fork or a replay,
    `on_fork()` is called next if there is one, and may raise to refuse. Each may be async.
    """

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        """Return the move as text, and telemetry to store beside it.

        The telemetry may hold the `tool_calls` that the agent made, and the `usage` of its own model calls.
        The calls count if the engine's `world_tools` maps them to the world's tools.
        In `dialog_history` the engine's own earlier messages have the role `agent`.
        The arguments are passed by position and are the engine's own copies.
        """
        ...
