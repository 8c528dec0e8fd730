"""The warnings that come before play, in `poc run`, `poc check` and the report."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from poc.files.spelling import misspelt_keys
from poc.scenarios.packs import manifest_warnings
from poc.scenarios.resolve import Target

_LOGGED: set[str] = set()

log = logging.getLogger(__name__)


def play_warnings(target: Target, scenarios: Sequence[Mapping[str, Any]]) -> list[str]:
    """Misspelt keys that core reads, and whatever the simulator warns of."""
    return [
        *manifest_warnings(target.pack),
        *misspelt_keys(scenarios, ["scenario_id"], "the scenarios"),
        *target.simulator.play_warnings(scenarios),
    ]


def warn_before_playing(
    target: Target, scenarios: Sequence[Mapping[str, Any]], *, once: bool = False
) -> Sequence[str]:
    """Log the warnings, and return them. With `once`, a process logs each only the first time."""
    warnings = play_warnings(target, scenarios)
    for warning in warnings:
        if not (once and warning in _LOGGED):
            log.warning("%s", warning)
        _LOGGED.add(warning)
    return warnings
