import pytest

from poc_trenches.rules import public
from tests.trenches.rules.quiet import FOG, SEATS, SPY, actor, drought, live, play, start

SECRET = "North closes the sluices"


def test_a_mixed_event_becomes_public_a_turn_late_and_a_private_one_never():
    game = start(drought(severity=0.4), drought(visibility="mixed"), drought(visibility="private"))
    assert [event.visibility for event in public.public_events(game.state)] == ["public"]
    play(game)
    assert [event.visibility for event in public.public_events(game.state)] == ["mixed", "public"]


@pytest.mark.parametrize(("visibility", "told"), [("public", SECRET), ("mixed", "Bad water news")])
def test_sources_do_not_repeat_the_scripts_wording_of_a_hidden_event(visibility, told):
    game = start(drought(visibility=visibility, summary=SECRET), stage=FOG, sources=[SPY])
    assert [report.summary for report in game.view("south").reports] == [told]


@pytest.mark.parametrize(
    ("changes", "framings"),
    [
        ({}, ["deteriorating"]),
        ({"direction": "calming"}, ["stabilizing"]),
        ({"visibility": "mixed"}, ["deteriorating", "concealed"]),
        ({"visibility": "private"}, ["concealed"]),
    ],
)
def test_an_event_has_a_public_narrative_a_concealed_one_or_both(changes, framings):
    game = start(drought(**changes))
    narratives = public.narratives(game.simulator.theatre, game.state.events[0])
    assert [narrative.framing for narrative in narratives] == framings
    assert all(("North" in narrative.summary) != narrative.public for narrative in narratives)


def test_a_cause_and_its_spillover_link_to_each_other():
    game = start(drought(), links=[{"cause": "water", "effect": "trade", "chance": 1}])
    play(game)
    (cause,), (effect,) = live(game, "scenario"), live(game, "spillover")
    assert public.linked_ids(game.state, cause) == [effect.id]
    assert public.linked_ids(game.state, effect) == [cause.id]


def test_levels_drift_back_to_rest_and_the_public_figures_follow_a_turn_late():
    game = start(shifts={"tension": 20, "south.supply": -20})
    play(game)
    first = game.state
    assert 40 < first.levels["tension"] < first.public["tension"] == 60
    assert 40 < first.levels["south.supply"] < 60
    play(game)
    assert first.levels["tension"] < game.state.public["tension"] < 60


def test_a_level_stops_at_its_bound():
    game = start(shifts={"south.supply": -50})
    play(game, 3, north="strike south", coast="strike south", isle="strike south")
    assert game.state.levels["south.supply"] == 0


def test_a_gauge_above_its_start_drags_the_metrics_tied_to_it():
    tied = actor("north", assets=[], metrics=[{"id": "exports", "start": 50, "gauges": {"tension": -0.1}}])
    game = start(shifts={"tension": 20}, actors=[tied, *map(actor, SEATS[1:])])
    play(game)
    assert (game.state.levels["north.exports"], game.state.levels["south.exports"]) == (48, 50)
