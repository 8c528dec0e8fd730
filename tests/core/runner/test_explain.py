import json
from pathlib import Path

import pytest

from perf import turning_points

CORRIDOR = """
import attrs, poc, pydantic

class Door(pydantic.BaseModel):
    safe: bool

@attrs.frozen
class State:
    seed: int
    turn: int = 0
    alive: bool = True

class Corridor(poc.Simulator):
    '''Five doors. An unsafe one loses, which shows only at the end, and a fifth of walkers are unlucky.'''
    id, rules_version, seats, return_bounds = "corridor", "1", ("walker",), (0.0, 1.0)
    state_model, view_model, move_model, worlds = State, Door, Door, 24
    policies = {"heuristic": poc.Policy(lambda view, luck: Door(safe=True))}
    def reset(self, scenario, seed): return State(seed)
    def to_move(self, state): return self.seats if state.turn < 5 else ()
    def view(self, state, seat): return Door(safe=state.turn != 2)
    def step(self, state, moves, inputs):
        unlucky = state.turn == 3 and poc.Luck(state.seed).chance(0.2)
        alive = state.alive and moves["walker"].safe and not unlucky
        return poc.Transition(State(state.seed, state.turn + 1, alive))
    def outcome(self, state, seat): return poc.Outcome("end", state.alive)
    def render(self, view): return poc.Prompt({"safe": view.safe}, [], "")
    def parse(self, view, text): return Door(safe=text == "safe")
    def say(self, move): return "safe" if move.safe else "unsafe"

class Slips:
    async def produce(self, meta, dialog, rules=""):
        return "safe" if meta["safe"] else "unsafe", {}

class Broken:
    async def produce(self, meta, dialog, rules=""):
        raise RuntimeError("no connection")
"""


@pytest.fixture
def explain(poc_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.py").write_text(CORRIDOR)
    poc_cli("run", "game.py:Corridor", "heuristic", "slips=game.py:Slips", "--out", "out")

    def run(arm, *flags):
        lost = (
            p for p in sorted(Path("out", arm).iterdir()) if json.loads(p.read_text())["outcome"] == "lost"
        )
        return poc_cli("explain", next(lost), "--simulator", "game.py:Corridor", *flags)

    return run


def test_the_turning_point_is_the_bad_move_and_not_the_end(explain):
    found = explain("slips", "--json").json
    assert found["turning_point"] == 3
    assert [move["turn"] for move in found["moves"] if move["change"]] == [3]
    move = found["moves"][2]
    assert (move["said"], move["instead"], move["after"]) == ("unsafe", "safe", 0)
    assert move["before"] == pytest.approx(0.8, abs=0.2)
    assert explain("slips", "--json").json == found
    assert "Turn 3 is the turning point" in explain("slips", "--turns", "2-3").out


def test_bad_luck_and_thin_evidence_are_not_turning_points(explain, monkeypatch):
    unlucky = explain("heuristic", "--json").json
    assert (unlucky["turning_point"], "luck" in unlucky["summary"]) == (None, True)
    monkeypatch.setattr("poc.runner.explain._MORE_SEEDS", 4)
    thin = explain("slips", "--seeds", 1, "--json").json
    assert (thin["turning_point"], "likeliest is turn 3" in thin["summary"]) == (None, True)


def test_an_unclear_fall_gets_a_second_look_on_more_seeds(explain):
    found = explain("slips", "--seeds", 4, "--json").json
    assert (found["turning_point"], [move["seeds"] for move in found["moves"]]) == (3, [4, 4, 48, 4, 4])


def test_a_fork_that_fails_is_an_error_and_not_a_loss(explain):
    ran = explain("slips", "--arm", "game.py:Broken", "--seeds", 2, "--json")
    assert (ran.code, ran.json["turning_point"], "no connection" in ran.err) == (3, None, True)
    assert {move["before"] for move in ran.json["moves"]} == {None}


def test_an_opponent_is_rebuilt_only_if_the_result_says_enough(poc_cli):
    Path("rival.py").write_text("import poc\nplay = poc.Policy(lambda view, luck: 'bet')")
    for others, code in (("random", 0), ("rival.py:play", 2)):
        poc_cli("run", "kuhn", "heuristic", "--others", others, "--limit", 1, "--out", f"out{code}")
        ran = poc_cli("explain", next(Path(f"out{code}/heuristic").iterdir()), "--seeds", 2)
        assert (ran.code, "--others ARM" in ran.err) == (code, bool(code))


def test_bad_flags_are_refused(explain):
    for flags, words in (
        (("--turns", "9"), "from turn 1 to 5"),
        (("--metric", "win"), "Did you mean 'wins'"),
    ):
        ran = explain("slips", *flags)
        assert (ran.code, words in ran.err) == (2, True)


def test_planted_moves_are_found_in_sales(monkeypatch):
    monkeypatch.setattr(turning_points, "FIRST_SEED", 0)
    found, _, last = turning_points.measure(
        "insurance-renewal", "heuristic", "heuristic", "line", count=5, seeds=12
    )
    assert found >= 4 > last
