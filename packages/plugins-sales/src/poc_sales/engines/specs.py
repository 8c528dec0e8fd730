"""The registry entries of the built-in engines. Listing them imports none of the engines."""

from __future__ import annotations

from typing import Any

from poc.engine import Engine
from poc.registry import EngineSpec, ParamSpec

ENVELOPE = ParamSpec(
    "planner_envelope",
    "Econ envelope",
    default="off",
    choices=("off", "auto", "always"),
    help="When the planner is told its price floor and concession limits: never, once the customer has "
    "pushed on price, or on every turn. Needs the quoted price and the discount cap among the anchors.",
)


def _baseline(model: str | None = None, **_ignored: Any) -> Engine:
    from poc_sales.engines.baseline import BaselineEngine

    return BaselineEngine(model=model)


def _planner(planner_envelope: str = "off", model: str | None = None, **_ignored: Any) -> Engine:
    from poc_sales.engines.planner import PlannerEngine

    return PlannerEngine(planner_envelope, model=model)


BASELINE = EngineSpec(
    "baseline",
    "Baseline (Original agent)",
    "Answers the customer in one call, with no plan and no checks.",
    factory=_baseline,
    simulators=("sales",),
)
PLANNER = EngineSpec(
    "planner",
    "Planner + Gates",
    "Estimates the customer's state, picks a move from a procedure graph, words it, and rewrites a "
    "staircase discount or a premature goodbye.",
    params=(ENVELOPE,),
    factory=_planner,
    simulators=("sales",),
)
STRATEGIST = EngineSpec(
    "strategist",
    "Strategist (Supervisor)",
    "A supervisor that directs the agent from a database of precedents and a knowledge graph.",
    runnable=False,
    requires=("mysql", "lightrag"),
    simulators=("sales",),
)
SPECS = (BASELINE, PLANNER, STRATEGIST)
