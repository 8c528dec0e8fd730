"""The supervisor engine, which is listed but cannot be built."""

from __future__ import annotations

from poc.registry import NotRunnable


class StrategistEngine:
    """Raises RuntimeError: it needs a precedent database and a knowledge graph."""

    def __init__(self) -> None:
        raise NotRunnable(
            "Engine 'strategist' is not runnable: it requires a precedent database (mysql) and a "
            "knowledge graph (lightrag). Use 'baseline' or 'planner'."
        )
