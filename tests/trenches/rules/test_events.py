from itertools import product

from pytest import approx

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import SEATS, drought, live, play, pushed, start

LINKS = [{"cause": "water", "effect": "trade", "chance": 1, "delay": 2, "strength": 0.9}]


def test_an_event_pushes_its_gauge_and_its_targets_metric_by_its_severity():
    game = start(drought())
    (event,) = game.state.events
    step = play(game)
    assert pushed(step, event.id, "tension") == approx(2 * event.severity)
    assert pushed(step, event.id, "south.supply") == approx(-4 * event.severity)
    assert game.state.levels["coast.supply"] == 60


def test_an_event_without_targets_hits_everyone_but_its_author():
    assert start(drought(targets=[])).state.events[0].targets == ("south", "coast", "isle")


def test_an_event_fades_at_its_topics_rate_until_it_resolves():
    game = start(drought(), water={"decay": 0.5})
    (opened,) = game.state.events
    play(game)
    (faded,) = game.state.events
    assert (opened.status, faded.status, faded.severity) == (
        "emerging",
        "active",
        approx(opened.severity / 2),
    )
    play(game, 2)
    assert game.state.events == ()


def test_the_same_story_merges_into_one_graver_event():
    (single,), (merged,) = start(drought()).state.events, start(drought(), drought()).state.events
    assert (merged.id, len(merged.causes)) == (single.id, 2)
    assert single.severity < merged.severity < 1
    assert len(start(drought(), drought(author="isle")).state.events) == 2


def test_a_calming_event_contains_only_threats_of_its_topic_to_its_targets():
    threats = [drought(), drought(topic="trade"), drought(targets=["coast"])]
    game = start(*threats, drought(direction="calming"))
    assert [event.status for event in game.state.events[:3]] == ["contained", "emerging", "emerging"]


def test_a_calming_event_helps_less_than_a_threat_harms():
    calm, threat = start(drought(direction="calming")), start(drought())
    play(calm), play(threat)
    assert 0 < calm.state.levels["south.supply"] - 60 < 60 - threat.state.levels["south.supply"]
    assert calm.state.levels["tension"] < 40


def test_a_grave_event_spills_over_after_the_links_delay():
    game = start(drought(), links=LINKS)
    (cause,) = game.state.events
    play(game)
    assert not live(game, "spillover")
    play(game)
    (effect,) = live(game, "spillover")
    assert (effect.topic, effect.causes, effect.severity) == (
        "trade",
        (cause.id,),
        approx(0.9 * cause.severity),
    )
    assert "north" not in effect.targets


def test_a_slight_event_does_not_spill_over():
    assert start(drought(severity=0.25), links=LINKS).state.spillovers == ()


def test_containing_the_cause_in_time_weakens_its_spillover():
    ignored, answered = start(drought(), links=LINKS), start(drought(), links=LINKS)
    play(ignored, 2), play(answered, 2, south="defend")
    full, muted = (live(game, "spillover")[0].severity for game in (ignored, answered))
    assert muted == approx(full * TUNING.events.muted)


def test_past_the_limit_the_weakest_event_is_displaced():
    stories = product(("water", "trade"), SEATS, SEATS)
    crowd = [drought(topic=topic, author=author, targets=[target]) for topic, author, target in stories]
    events = start(*crowd[:5], drought(author=None, severity=0.2), *crowd[5:]).state.events
    assert len(events) == TUNING.events.most
    assert all(event.author for event in events)
