"""The procedure graph: which moves are allowed in which customer state, and which are preferred."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from poc import BadInput
from poc.errors import describe_invalid
from poc.files import Content, read_json_values

GRAPH_FORMAT = 1
UNCLEAR = "unclear"
_REPEAT_DISCOUNT = 0.5  # a move's weight is multiplied by this for each time it has been made


class Edge(Content):
    """`move` is allowed in `state`. With `after`, only when that was the agent's previous move."""

    state: str
    move: str
    weight: float = Field(gt=0)
    after: str | None = None


class ProcedureGraph(Content):
    """The allowed moves in each state. `states` and `moves` map names to descriptions for a model."""

    format_version: int = Field(ge=1, le=GRAPH_FORMAT)
    origin: str = ""
    states: dict[str, str]
    moves: dict[str, str]
    edges: tuple[Edge, ...]

    @model_validator(mode="after")
    def _is_connected(self) -> Self:
        for number, edge in enumerate(self.edges):
            for field, known in (("state", self.states), ("move", self.moves), ("after", self.moves)):
                name = getattr(edge, field)
                if name is not None and name not in known:
                    raise ValueError(f"edges.{number}.{field} is {name!r}, not one of {', '.join(known)}")
        if UNCLEAR not in self.states:
            raise ValueError(f"states needs {UNCLEAR!r}, which stands in for any state that is left out")
        stuck = self.states.keys() - {edge.state for edge in self.edges if edge.after is None}
        if stuck:
            raise ValueError(
                f"the state {min(stuck)!r} needs an edge without `after`, or it may have no move"
            )
        return self

    @classmethod
    def read(cls, path: Path | str) -> Self:
        """Read a graph file. Raises `BadInput`, naming the field, if it is not a valid graph."""
        values = read_json_values(Path(path))
        if len(values) != 1 or not isinstance(values[0], dict):
            raise BadInput(f"{path} is not a procedure graph: it must hold one JSON object.")
        version = values[0].get("format_version")
        if isinstance(version, int) and version > GRAPH_FORMAT:
            raise BadInput(f"{path} has format {version}. Upgrade Strategist to read it.")
        try:
            return cls.model_validate(values[0])
        except ValidationError as error:
            raise BadInput(f"{path} is not a procedure graph: {describe_invalid(error)}") from None

    @cached_property
    def _leaving(self) -> dict[str, list[Edge]]:
        return {state: [edge for edge in self.edges if edge.state == state] for state in self.states}

    def weights(self, state: str, previous: str | None = None) -> dict[str, float]:
        """The moves allowed in `state` after the agent's `previous` one."""
        edges = self._leaving.get(state) or self._leaving[UNCLEAR]
        weights = {edge.move: edge.weight for edge in edges if edge.after is None}
        return weights | {edge.move: edge.weight for edge in edges if previous and edge.after == previous}

    def allowed(self, state: str, made: Sequence[str | None] = ()) -> list[str]:
        """The moves allowed in `state` once the agent has made the moves in `made`, best first."""
        return ranked(self.weights(state, made[-1] if made else None), made)


def ranked(weights: Mapping[str, float], made: Sequence[str | None]) -> list[str]:
    """The moves by weight, best first. A move loses weight each time it has been made."""
    return sorted(weights, key=lambda move: -weights[move] * _REPEAT_DISCOUNT ** made.count(move))


@cache
def bundled_graph() -> ProcedureGraph:
    return ProcedureGraph.read(Path(__file__).with_name("graph.json"))
