"""Writes the graph and the store, and sums up what is in them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from poc.files import replacing
from poc_sales.mining.graph import evidence_by_place, mined_graph
from poc_sales.precedents.build import write_store
from poc_sales.precedents.cases import OTHER, Case
from poc_sales.precedents.lift import TUNING
from poc_sales.precedents.mined import GRAPH_FILE, STORE_FILE


def write_mined(folder: Path, cases: Sequence[Case], origin: str) -> None:
    graph = mined_graph(cases, origin)
    with replacing(folder / GRAPH_FILE) as partial:
        partial.write_text(graph.model_dump_json(indent=1, exclude_none=True) + "\n", encoding="utf-8")
        write_store(folder / STORE_FILE, cases, origin)


def summary_of(cases: Sequence[Case]) -> dict[str, Any]:
    """Counts for `poc mine` to print. `lift` lists the moves with enough uses to judge, best first."""
    moves, won = [step.move for case in cases for step in case.steps], sum(case.won for case in cases)
    lifts = [
        {"state": state, "move": move, "n": seen.n, "wins": seen.wins, "lift": round(seen.smoothed(), 3)}
        for (state, after), evidence in evidence_by_place(cases).items()
        for move, seen in evidence.items()
        if after is None and move != OTHER and seen.n >= TUNING.least_for_new_edge
    ]
    return {
        "conversations": len(cases),
        "won": won,
        "lost": len(cases) - won,
        "precedents": len(moves),
        "unrecognised_moves": moves.count(OTHER),
        "lift": sorted(lifts, key=lambda row: (row["lift"], row["state"], row["move"]), reverse=True),
    }
