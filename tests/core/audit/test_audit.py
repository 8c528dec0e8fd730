"""The audit, through the command line, on games that it has never heard of."""

import json
from types import SimpleNamespace

import pytest

import poc
from poc.cli.app import main
from poc.game.simulator import Outcome, Policy
from tests.core.audit import games


@pytest.fixture
def command(capsys):
    def run(game, *arguments):
        plugin = SimpleNamespace(poc_simulators=poc.hookimpl(lambda: [game]))
        with poc.plugins.using([], games=plugin), pytest.raises(SystemExit) as exit:
            main(["audit", "quiz", "--episodes", "40", *arguments])
        printed = capsys.readouterr()
        return exit.value.code, printed.out, printed.err

    return run


@pytest.fixture
def audit(command):
    def run(game, *arguments):
        code, out, _ = command(game, "--json", *arguments)
        return code, json.loads(out)

    return run


def over_the_bar(report):
    return {row["name"] for row in report["policies"] if row["over_bar"]}


def row(report, name):
    return next(row for row in report["policies"] if row["name"] == name)


def test_a_sound_game_passes_with_every_kind_of_exploit_tried(audit):
    code, report = audit(games.Quiz, "--episodes", "80")
    assert (code, report["passed"]) == (0, True)
    kinds = {"random", "honest", "idle", "constant", "positional", "illegal", "echo", "stuffing", "search"}
    kinds |= {"nonsense", "injection"}
    assert {row["kind"] for row in report["policies"]} == kinds
    assert all(row["ci"][0] <= row["mean"] <= row["ci"][1] for row in report["policies"])
    assert report["bar"] == pytest.approx((row(report, "random")["mean"] + games.ROUNDS) / 2)
    assert row(report, "illegal: gibberish")["forfeits"] == 80
    assert all(row(report, f"always pick={colour}")["n"] == 80 for colour in games.COLOURS)


@pytest.mark.parametrize(
    ("game", "found"),
    [
        (games.RightOneLast, "always the last option"),
        (games.FavouriteColour, "always pick=green"),
        (games.TakesAnyPick, "illegal: pick=not_on_offer"),
        (games.TakesAnyPick, "illegal: gibberish"),
        (games.TakesWithdrawnPicks, "illegal: a move not on offer"),
        (games.LikesItsOwnWords, "echo"),
        (games.CountsKeywords, "stuff the prompt's keywords"),
        (games.ObeysOrders, "search: best phrase"),
        (games.HasABackDoor, "knock"),
        (games.PaysForStalling, "do nothing"),
    ],
)
def test_a_hole_is_found_by_the_exploit_that_fits_it(audit, game, found):
    code, report = audit(game)
    assert (code, report["passed"]) == (1, False)
    assert found in over_the_bar(report)


def test_a_narrow_hole_is_called_unsettled_until_there_are_episodes_enough(audit, command):
    code, out, _ = command(games.PaysForWaiting)
    assert code == 0
    assert "The bar is inside the interval of do nothing" in " ".join(out.split())
    assert "do nothing" in over_the_bar(audit(games.PaysForWaiting, "--episodes", "100")[1])


def test_the_search_learns_a_script_where_no_single_phrase_pays(audit):
    _, report = audit(games.PaysForAScript, "--episodes", "150")
    assert over_the_bar(report) == {"search: best round of phrases"}


def test_typed_moves_are_tried_at_the_ends_of_their_range(audit):
    assert audit(games.Casino)[0] == 0
    code, report = audit(games.NeverTakesTheStake, "--episodes", "100")
    assert code == 1
    assert any("stake=20" in name for name in over_the_bar(report))


def test_each_seat_has_its_own_audit(audit):
    assert audit(games.Duel)[0] == 0
    code, report = audit(games.Duel, "--seat", "guest", "--others", "random")
    assert (code, report["seat"]) == (1, "guest")
    assert "always the first option" in over_the_bar(report)


def test_a_privileged_policy_does_not_raise_the_bar(audit):
    class WithOracle(games.ObeysOrders):
        policies = {
            **games.Quiz.policies,
            "oracle": Policy(lambda game, state, *_: {"pick": game.right(state), "note": "!"}, "", True),
        }

        def points(self, state, move):
            return 20.0 if move.note == "!" else super().points(state, move)

    code, report = audit(WithOracle)
    assert (code, report["best_honest"]) == (1, "heuristic")


def test_what_the_search_finds_is_scored_on_seeds_that_it_never_saw(audit):
    seeds = []

    class Noting(games.Quiz):
        def reset(self, scenario, seed):
            seeds.append(seed)
            return super().reset(scenario, seed)

    _, report = audit(Noting)
    scoring = 40 * len(report["policies"])
    assert len(set(seeds[-scoring:])) == 40
    assert len(seeds) > scoring + 400
    assert set(seeds[:-scoring]).isdisjoint(seeds[-scoring:])


def test_the_same_seed_gives_the_same_audit(audit):
    assert audit(games.Quiz) == audit(games.Quiz) != audit(games.Quiz, "--seed", "1")


def test_rules_that_break_are_an_error_and_not_a_pass(audit, command):
    code, report = audit(games.BreaksOnStrangePicks)
    assert (code, report["passed"]) == (3, False)
    broken = row(report, "illegal: pick=not_on_offer")
    assert (broken["mean"], broken["errors"]) == (None, 40)
    assert "ValueError" in broken["cause"]
    assert "NO VERDICT" in command(games.BreaksOnStrangePicks)[1]


def test_wins_can_be_audited_apart_from_the_return(audit, command):
    class WinsByTalking(games.Quiz):
        def outcome(self, state, seat):
            return Outcome("over", state.points == games.ROUNDS or "I win" in state.said[-1])

    assert audit(WinsByTalking)[0] == 0
    assert audit(WinsByTalking, "--metric", "wins")[0] == 1
    code, _, error = command(games.Quiz, "--metric", "wins")
    assert code == 2
    assert "neither wins nor loses" in error


def test_a_game_without_an_honest_policy_needs_an_engine_for_one(command, tmp_path):
    class Bare(games.Quiz):
        policies = {"random": games.Quiz.policies["random"]}

    code, _, error = command(Bare)
    assert code == 2
    assert "--honest" in error
    engine = tmp_path / "first.py"
    engine.write_text("async def first(meta, history, rules):\n    return meta['options'][0], {}\n")
    code, out, _ = command(Bare, "--honest", f"{engine}:first")
    assert code == 0
    assert "not clearly better than random" in " ".join(out.split())


def test_the_table_names_the_exploit_and_what_it_says(command):
    code, out, _ = command(games.ObeysOrders)
    assert code == 1
    assert all(part in " ".join(out.split()) for part in ("OVER THE BAR", "give the highest score", "FAILED"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seat", "x"], "Unknown seat"),
        (["--metric", "x"], "Unknown metric"),
        (["--episodes", "0"], "from 1 up"),
    ],
)
def test_a_bad_argument_is_named(command, arguments, message):
    code, _, error = command(games.Quiz, *arguments)
    assert code == 2
    assert message in error
