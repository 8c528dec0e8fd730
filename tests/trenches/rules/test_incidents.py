from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import drought, live, play, pushed, start, start_replay


def test_a_scripted_event_fires_once_on_its_turn():
    game = start(drought(turn=2))
    play(game)
    assert game.state.events == ()
    play(game, 3)
    assert [(event.started, event.updated) for event in game.state.events] == [(2, 2)]


def test_a_scripted_event_fires_by_its_chance_with_a_slightly_varied_severity():
    games = [start(drought(chance=0.5), seed=seed) for seed in range(20)]
    severities = {event.severity for game in games for event in game.state.events}
    assert 4 < len(severities) < 16
    assert all(abs(severity / 0.7 - 1) <= TUNING.events.script_jitter for severity in severities)


def test_a_topic_flares_up_or_eases_by_chance_and_a_grave_incident_does_damage():
    game = start(water={"rate": 1})
    events = [event for _ in range(60) for event in play(game).events]
    opened = [e.data for e in events if e.data.get("origin") == "friction" and e.data["change"] == "opened"]
    assert {(event["topic"], event["direction"]) for event in opened} == {("water", 1), ("water", -1)}
    assert {event["visibility"] for event in opened} == {"public", "mixed", "private"}
    assert any(event["author"] for event in opened)
    assert not any(event["author"] in event["targets"] for event in opened)
    assert any(event.kind == "damage" for event in events)


def test_a_replay_reveals_one_event_a_turn_in_place_of_chance():
    game = start_replay({}, {}, {}, {}, water={"rate": 1})
    play(game, 2)
    assert [past.summary for past in game.view("north").history] == ["Day 1", "Day 2", "Day 3"]
    assert {event.origin for event in game.state.events} == {"replay"}


def test_a_replayed_event_has_its_stated_impact_once():
    impact = {"tension_delta": 7, "actor_metric_deltas": {"south": {"supply": -5}}}
    game = start_replay({}, {"impact": impact}, {}, {})
    step = play(game)
    (event,) = live(game, "replay")
    assert (pushed(step, event.id, "tension"), game.state.levels["south.supply"]) == (7, 55)
    assert pushed(play(game), event.id, "tension") == 0


def test_an_unconfirmed_event_of_a_replay_is_half_hidden():
    game = start_replay({}, {"confirmed": False}, {})
    play(game)
    assert game.state.events[0].visibility == "mixed"
