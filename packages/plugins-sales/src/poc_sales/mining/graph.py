"""Fits the procedure graph's weights to won and lost conversations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from poc_sales.engines.graph import GRAPH_FORMAT, Edge, ProcedureGraph, bundled_graph
from poc_sales.precedents.cases import Case
from poc_sales.precedents.lift import TUNING, Evidence, Tally, evidence_from, reweighed

Place = tuple[str, str | None]
"""A state, and the agent's previous move or None for any."""

_DIGITS = 4
_LEAST_WEIGHT = 10**-_DIGITS


def evidence_by_place(cases: Sequence[Case]) -> dict[Place, dict[str, Evidence]]:
    """The evidence for each move in each place. A conversation counts once, against its own kind of deal."""
    tallies: dict[Place, dict[str, dict[str, Tally]]] = defaultdict(lambda: defaultdict(dict))
    for case in cases:
        made = dict.fromkeys((s.state, after, s.move) for s in case.steps for after in (None, s.previous))
        for state, after, move in made:
            group = tallies[state, after][case.cohort[0]]
            group[move] = group.get(move, Tally()).plus(Tally(1, case.won))
    return {place: evidence_from((1.0, g) for g in groups.values()) for place, groups in tallies.items()}


def mined_graph(cases: Sequence[Case], origin: str) -> ProcedureGraph:
    """Fit a graph to the cases. A state that they never reach keeps the bundled graph's weights."""
    prior, evidence = bundled_graph(), evidence_by_place(cases)
    edges = []
    for state in prior.states:
        usual = prior.weights(state)
        plain = reweighed(state, usual, evidence.get((state, None), {}), prior.moves)
        edges += [_edge(state, move, weight) for move, weight in plain.items()]
        for after in () if state in TUNING.fixed_states else prior.moves:
            boosted, seen = prior.weights(state, after), evidence.get((state, after), {})
            for move, weight in plain.items():
                boost, found = boosted[move] / usual[move] if move in usual else 1, seen.get(move, Evidence())
                if boost != 1 or found.n >= TUNING.least_for_new_edge:
                    edges.append(_edge(state, move, found.smoothed(weight * boost), after))
    return ProcedureGraph(
        format_version=GRAPH_FORMAT, origin=origin, states=prior.states, moves=prior.moves, edges=tuple(edges)
    )


def _edge(state: str, move: str, weight: float, after: str | None = None) -> Edge:
    return Edge(state=state, move=move, weight=max(_LEAST_WEIGHT, round(weight, _DIGITS)), after=after)
