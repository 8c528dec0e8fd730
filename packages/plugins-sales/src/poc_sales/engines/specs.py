"""The registry entries of the built-in engines. Listing them imports none of the engines."""

from __future__ import annotations

from typing import Any

from poc import Engine, EngineSpec, ParamSpec

ENVELOPE = ParamSpec(
    "planner_envelope",
    "Econ envelope",
    default="off",
    choices=("off", "auto", "always"),
    help="When the planner is told its price floor and concession limits: never, once the customer has "
    "pushed on price, or on every turn. Needs the quoted price and the discount cap among the anchors.",
)
MYSQL = ParamSpec("mysql", "MySQL", "bool")
LIGHTRAG = ParamSpec("lightrag", "LightRAG", "bool")


def _baseline(model: str | None = None, **_ignored: Any) -> Engine:
    from poc_sales.engines.baseline import BaselineEngine

    return BaselineEngine(model=model)


# `graph` and `store` name files, so no spec declares them: a declared parameter can be set by a web request.
def _planner(
    planner_envelope: str = "off", model: str | None = None, graph: str | None = None, **_ignored: Any
) -> Engine:
    from poc_sales.engines.graph import ProcedureGraph
    from poc_sales.engines.planner import PlannerEngine
    from poc_sales.precedents.mined import GRAPH_FILE, mined_file, read_once

    path = mined_file(graph, GRAPH_FILE)
    return PlannerEngine(
        planner_envelope, model=model, graph=read_once(path, ProcedureGraph.read) if path else None
    )


def _strategist(
    store: str | None = None,
    mysql: bool | None = None,
    lightrag: bool | None = None,
    model: str | None = None,
    **_ignored: Any,
) -> Engine:
    from poc_sales.engines.strategist.engine import StrategistEngine
    from poc_sales.precedents.mined import STORE_FILE, mined_file, read_once
    from poc_sales.precedents.store import PrecedentStore

    path = mined_file(store, STORE_FILE)
    held = read_once(path, PrecedentStore.open) if path else None
    return StrategistEngine(store=held, mysql=mysql, lightrag=lightrag, model=model)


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
    "Picks a move from the precedents of similar customers, checks the directive and the draft, and hands "
    "over to a person when it should.",
    factory=_strategist,
    simulators=("sales",),
)
SPECS = (BASELINE, PLANNER, STRATEGIST)
