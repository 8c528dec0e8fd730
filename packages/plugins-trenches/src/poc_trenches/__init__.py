"""Trenches: a crisis under fog of war. Start one with `poc.make("trenches")`."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from poc_trenches.studies.history import event_archive as event_archive
    from poc_trenches.studies.history import trace_change as trace_change
    from poc_trenches.studies.history import trace_event as trace_event
    from poc_trenches.studies.history import turn_delta as turn_delta
    from poc_trenches.studies.scorecards import run_benchmark as run_benchmark
    from poc_trenches.studies.whatif import what_if as what_if

_MODULE_OF = {
    "event_archive": "studies.history",
    "trace_change": "studies.history",
    "trace_event": "studies.history",
    "turn_delta": "studies.history",
    "run_benchmark": "studies.scorecards",
    "what_if": "studies.whatif",
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Names load on first use, so that plugin discovery does not read the theatre."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
