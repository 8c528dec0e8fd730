import pytest

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import FOG, SEATS, drought, play, start


@pytest.mark.parametrize(
    ("seat", "move", "finds"),
    [
        ("south", "intel_query", True),
        ("isle", "intel_query north", True),
        ("isle", "intel_query coast", False),
        ("isle", "intel_query", False),
    ],
)
def test_a_query_finds_hidden_threats_to_oneself_or_by_its_target(seat, move, finds):
    game = start(drought(visibility="private"), stage=FOG)
    play(game, **{seat: move})
    told = [(other, r.source, r.suspect) for other in SEATS for r in game.view(other).reports]
    assert told == ([(seat, "intel", "north")] if finds else [])


def test_a_query_reports_only_the_gravest_threats():
    threats = [drought(visibility="private", author=author) for author in ("north", "coast", "isle")]
    game = start(drought(visibility="private", author=None, severity=0.3), *threats, stage=FOG)
    play(game, south="intel_query")
    reports = game.view("south").reports
    assert len(reports) == TUNING.fog.intel_reports
    assert all(report.suspect for report in reports)


def test_a_query_shows_the_true_gauges_and_metrics():
    game = start(drought(), stage=FOG)
    play(game, south="intel_query")
    assert (game.view("south").gauges["tension"], game.view("south").obscured) == (
        game.state.levels["tension"],
        (),
    )


def test_a_dossier_holds_the_truth_of_its_turn_until_a_new_query_replaces_it():
    game = start(drought(), stage=FOG)
    play(game, north="intel_query south")
    (dossier,) = game.view("north").dossiers
    assert dossier.intent == game.view("south").intent
    assert dict(dossier.metrics)["supply"] == game.state.levels["south.supply"]
    play(game)
    assert game.view("north").dossiers == (dossier,)
    play(game, north="intel_query south")
    assert [dossier.as_of for dossier in game.view("north").dossiers] == [3]
