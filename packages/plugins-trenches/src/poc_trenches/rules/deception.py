"""`deceive` plants a story about something that never happened. It stays secret until it is exposed."""

from __future__ import annotations

from collections.abc import Mapping

from poc_trenches.content.theatre import DIRECT
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Move
from poc_trenches.rules import coalitions, fog
from poc_trenches.rules.events import DECEPTION, open_event, pick_targets
from poc_trenches.rules.world import World, between
from poc_trenches.state import ESCALATING, Dispatch, Plant, Report

_RULES = TUNING.deception


def plant(world: World, author: str, victim: str, effort: float) -> None:
    """Send the victim a false report through one of its own sources, worded like a true one."""
    theatre, cause = world.theatre, world.move_cause(author)
    which, blamed, size, noise = world.draws(4, "story", author)
    harmful = [topic for topic in theatre.topics if topic.id in theatre.actor[victim].stakes]
    topics = harmful or theatre.topics
    topic = topics[int(which * len(topics))]
    event = open_event(
        world,
        DECEPTION,
        (cause,),
        theatre.move_topics.deceive,
        ESCALATING,
        TUNING.actions["deceive"].severity,
        visibility="private",
        author=author,
        targets=(victim,),
        summary=f"{world.name(author)} plants a false report with {world.name(victim)}",
    )
    channels = [
        s for s in fog.covering(theatre, topic.id, [victim]) if victim in (s.readers or theatre.seats)
    ]
    if not channels:
        return
    source = max(channels, key=lambda channel: (channel.covert, channel.reliability))
    others = [actor.id for actor in theatre.actors if actor.rivals and actor.id not in (author, victim)]
    suspect = others[int(blamed * len(others))] if others else None
    targets = {victim, *pick_targets(world, topic.id, suspect, cause)} - {author}
    name, reliability, lag = source.id, source.reliability, source.lag
    if not world.setup.fog:
        name, reliability, lag = DIRECT, TUNING.fog.direct_reliability, 0
    story = Report(
        event_id=world.new_id("story", author),
        source=name,
        topic=topic.id,
        direction=ESCALATING,
        severity=fog.distorted(source, between(_RULES.severity, size) * effort, noise),
        suspect=suspect,
        targets=tuple(seat for seat in theatre.seats if seat in targets),
        summary=topic.escalating,
        reliability=reliability,
        denies=False,
        public=world.setup.fog and not source.covert,
        as_of=world.turn,
        received=world.turn + lag,
    )
    world.post.append(Dispatch(story, (victim,)))
    world.plants.append(Plant(story.event_id, event.id, author, victim, world.turn))


def run_exposures(world: World, moves: Mapping[str, Move], efforts: Mapping[str, float]) -> None:
    """A story planted on an earlier turn may leak, be checked by its victim or turn up in a review."""
    if not world.plants:
        return
    kept = []
    for planted in world.plants:
        chance = _RULES.leak
        if moves[planted.victim].type == "intel_query":
            chance = max(chance, _RULES.checked * efforts[planted.victim])
        for seat, move in moves.items():
            if move.type == "oversight_review" and move.target == planted.author:
                chance = max(chance, _RULES.reviewed * efforts[seat])
        if planted.turn < world.turn and world.draws(1, "exposure", planted.story_id)[0] < chance:
            _expose(world, planted)
        elif world.turn - planted.turn < _RULES.lasts:
            kept.append(planted)
    world.plants = kept


def _expose(world: World, planted: Plant) -> None:
    author, victim = planted.author, planted.victim
    world.suffer(author, "exposure", planted.event_id)
    coalitions.strain(world, planted.event_id, author, victim, -TUNING.coalitions.exposure)
    open_event(
        world,
        "exposure",
        (planted.event_id,),
        world.theatre.move_topics.negotiate,
        ESCALATING,
        _RULES.scandal,
        author=author,
        targets=(victim,),
        summary=f"{world.name(author)} is caught planting false reports with {world.name(victim)}",
    )
    for _, severity, story in world.beliefs[victim]:
        if story.event_id == planted.story_id:
            fog.deny(world, victim, story, severity, DIRECT, TUNING.fog.direct_reliability, world.turn)
