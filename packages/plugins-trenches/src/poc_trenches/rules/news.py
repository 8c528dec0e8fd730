"""Applies news: a relevant item becomes an event, and a report to its audience."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from poc_trenches.content.theatre import NEWS
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Reading, Readings, Signal
from poc_trenches.rules import assets, fog
from poc_trenches.rules.events import open_event
from poc_trenches.rules.world import World
from poc_trenches.state import ESCALATING, Dispatch, LatentEvent

_SUMMARY_CHARS = 240


def take_in(world: World, signals: Sequence[Signal], readings: Readings) -> tuple[str, ...]:
    """Apply the signals and deliver their reports. Returns the ids of the events opened or merged into."""
    ids = []
    for signal, reading in zip(signals, readings, strict=True):
        cause = reading and NEWS + reading.story
        event = _break_story(world, signal, reading) if reading else None
        data = {"cause": cause, "source": signal.source, "reading": reading and dict(vars(reading))}
        world.note("news", signal.headline, data | {"event_id": event and event.id})
        if event:
            ids.append(event.id)
    if ids:
        fog.deliver(world)
    return tuple(dict.fromkeys(ids))


def _break_story(world: World, signal: Signal, reading: Reading) -> LatentEvent:
    cause = NEWS + reading.story
    topic, source = world.theatre.topic[reading.topic], NEWS + signal.source
    audience = tuple(seat for seat in world.theatre.seats if seat in signal.audience) or world.theatre.seats
    event = next((live for live in world.events.values() if cause in live.causes), None)
    if event is None:
        event = open_event(
            world,
            "news",
            (cause,),
            topic.id,
            reading.direction,
            reading.severity,
            visibility="public" if audience == world.theatre.seats else "mixed",
            author=reading.author,
            targets=reading.targets,
            summary=signal.headline[:_SUMMARY_CHARS],
        )
        # The theatre's sources would only repeat it, and it would count twice.
        world.unreported = [other for other in world.unreported if other.id != event.id]
        # News moves tension its own way, even on a topic that otherwise leaves tension alone.
        tension = max(topic.gauges.get("tension", 0.0), TUNING.news.least_tension)
        for gauge, push in {**topic.gauges, "tension": tension}.items():
            world.push(cause, gauge, push * reading.direction * reading.severity * TUNING.news.shock)
        if reading.violent and topic.physical and reading.severity >= TUNING.events.damages_from:
            assets.harm_by_event(world, event, reading.targets)
    report = fog.report_on(world, event, source, TUNING.fog.news_reliability)
    # If the story merged into a live event, its readers still learn only what the headline says.
    told = replace(report, severity=reading.severity, summary=signal.headline[:_SUMMARY_CHARS], public=True)
    world.post.append(Dispatch(told, audience))
    if reading.direction != ESCALATING:
        _cast_doubt(world, event, audience, source)
    return event


def _cast_doubt(world: World, calm: LatentEvent, audience: Sequence[str], source: str) -> None:
    """Calming news contradicts the reader's most pressing belief in a threat of that kind."""
    for seat in audience:
        for _, severity, story in world.beliefs[seat]:
            alike = story.topic == calm.topic and not set(story.targets).isdisjoint(calm.targets)
            if alike and story.direction == ESCALATING:
                fog.deny(world, seat, story, severity, source, TUNING.fog.news_reliability, calm.updated)
                break
