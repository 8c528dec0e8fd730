"""The sales benchmark: a customer to persuade, and engines that try.

Names load on first use, so that discovering this plugin costs next to nothing.
"""

from __future__ import annotations

import importlib
from typing import Any

_HOMES = {
    "BaselineEngine": "engines.baseline",
    "Benchmark": "benchmark",
    "CustomerSimulator": "customer",
    "JsonScenarioSource": "sources",
    "PlannerEngine": "engines.planner",
    "SalesDomainPack": "domain",
    "StrategistEngine": "engines.strategist",
    "detect_agent_graceful_close": "detectors",
    "detect_agent_refusal": "detectors",
    "detect_close_signal": "detectors",
    "detect_decline": "detectors",
    "load_scenarios": "sources",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
