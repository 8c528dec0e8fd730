import json

import pytest

from poc.errors import BadInput
from poc_sales.engines.baseline import REACTIONS
from poc_sales.engines.gates import PREMATURE_CLOSE, STAIRCASE
from poc_sales.engines.graph import ProcedureGraph, bundled_graph
from poc_sales.engines.wording import TEMPLATES

SMALL = {
    "format_version": 1,
    "states": {"unclear": ""},
    "moves": {"ask": "", "tell": "", "close": ""},
    "edges": [
        {"state": "unclear", "move": "ask", "weight": 1},
        {"state": "unclear", "move": "tell", "weight": 0.6},
        {"state": "unclear", "move": "close", "weight": 2, "after": "tell"},
    ],
}


@pytest.fixture
def read(tmp_path):
    def saved_and_read(**changes):
        path = tmp_path / "graph.json"
        path.write_text(json.dumps(SMALL | changes), encoding="utf-8-sig")
        return ProcedureGraph.read(path)

    return saved_and_read


def test_moves_rank_by_weight_and_fade_with_use(read):
    graph = read()
    assert graph.allowed("unclear") == graph.allowed("not in the graph") == ["ask", "tell"]
    assert graph.allowed("unclear", ["ask"]) == ["tell", "ask"]


def test_an_edge_with_after_opens_for_one_turn(read):
    graph = read()
    assert graph.allowed("unclear", ["tell"])[0] == "close"
    assert "close" not in graph.allowed("unclear", ["tell", None])


def test_a_graph_survives_being_written(read):
    assert read(**json.loads(bundled_graph().model_dump_json())).edges == bundled_graph().edges


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"moves": {"ask": "", "close": ""}}, r"edges\.1\.move is 'tell'"),
        ({"states": {"unclear": "", "angry": ""}}, "'angry' needs an edge"),
        ({"states": {}, "edges": []}, "needs 'unclear'"),
        ({"edges": [{"state": "unclear", "move": "ask", "weight": 0}]}, r"edges\.0\.weight"),
    ],
)
def test_a_bad_graph_names_its_fault(read, changes, message):
    with pytest.raises(BadInput, match=message):
        read(**changes)


def test_graph_reactions_gates_and_templates_share_their_names():
    graph = bundled_graph()
    assert set(TEMPLATES) == set(graph.moves) == {edge.move for edge in graph.edges}
    assert set(REACTIONS) == set(graph.states)
    assert {move for moves in REACTIONS.values() for move in moves} <= set(graph.moves)
    assert {STAIRCASE.remedy.instead, PREMATURE_CLOSE.remedy.instead} <= set(graph.moves)
