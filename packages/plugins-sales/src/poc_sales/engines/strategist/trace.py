"""Records what each stage of the strategist did on one turn."""

from __future__ import annotations

from typing import Literal

STAGES = (
    "live_profile_classifier",
    "anchor_load",
    "exemplar_retrieval",
    "signal_analysis_combined",
    "directive_profile_gate",
    "directive_loop_breaker",
    "retreat_passthrough_gate",
    "move_validity_gate",
    "draft",
    "staircase",
    "premature_close",
    "capitulation",
    "invariants",
    "decision_trace_emit",
    "escalation_router",
)


class StageLog:
    def __init__(self) -> None:
        self._noted: dict[str, tuple[str, str]] = {}

    def add(self, stage: str, outcome: Literal["done", "passed", "fired"], detail: str = "") -> None:
        self._noted[stage] = (outcome, detail)

    def stages(self) -> list[dict[str, str]]:
        """Every stage in order. One that did not run is `skipped`."""
        noted = ((stage, *self._noted.get(stage, ("skipped", ""))) for stage in STAGES)
        return [{"stage": stage, "outcome": outcome, "detail": detail} for stage, outcome, detail in noted]
