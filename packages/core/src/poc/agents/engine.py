"""The `Engine` protocol: the one method that an agent needs in order to take any seat."""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class Engine(Protocol):
    """An agent that reads a situation as text and answers in text.

    class Polite:
        async def produce(self, opp_meta, dialog_history, business_rules=""):
            return "Is there anything I can clear up?", {}
    """

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        """Return the move as text, and telemetry to store beside it.

        In `dialog_history` the engine's own earlier messages have the role `agent`.
        The arguments are passed by position and are the engine's own copies.
        """
        ...
