"""Events that no move causes: a scenario's script, random incidents (friction) and a replay's timeline."""

from __future__ import annotations

from poc_trenches.content.replay import Replay
from poc_trenches.content.theatre import Topic
from poc_trenches.content.tuning import TUNING
from poc_trenches.rules import assets
from poc_trenches.rules.events import open_event, pick_targets
from poc_trenches.rules.world import World, between
from poc_trenches.state import CALMING, ESCALATING, Visibility

_RULES = TUNING.events


def run_script(world: World) -> None:
    if not world.script:
        return
    due = [cue for cue in world.script if cue.turn <= world.turn]
    world.script = tuple(cue for cue in world.script if cue.turn > world.turn)
    for cue in due:
        fires, jitter = world.draws(2, cue.cause)
        if fires < cue.chance:
            event = open_event(
                world,
                "scenario",
                (cue.cause,),
                cue.topic,
                cue.direction,
                min(1.0, cue.severity * (1 + _RULES.script_jitter * (2 * jitter - 1))),
                visibility=cue.visibility,
                author=cue.author,
                targets=cue.targets,
                summary=cue.summary,
            )
            if cue.damages:
                assets.harm_by_event(world, event)


def draw_friction(world: World) -> None:
    """Open a random escalating or calming event for each topic, at the topic's rate."""
    topics = world.theatre.topics
    for topic, draw in zip(topics, world.draws(len(topics), "friction"), strict=True):
        if draw < topic.rate * world.before.temper and world.theatre.exposed[topic.id]:
            _random_incident(world, topic)


def _random_incident(world: World, topic: Topic) -> None:
    theatre, cause = world.theatre, f"friction:{world.turn}:{topic.id}"
    calms, size, hidden, authored, whose = world.draws(5, cause)
    severity = between(_RULES.friction_severity, size)
    targets = pick_targets(world, topic.id, None, cause)
    if calms < _RULES.calming_share / world.before.temper:
        open_event(world, "friction", (cause,), topic.id, CALMING, severity, targets=targets)
        return
    # Any rival of a target may be behind it, so the theatre takes no side.
    suspects = [rival for target in targets for rival in theatre.actor[target].rivals]
    suspects = suspects or [actor.id for actor in theatre.actors if actor.rivals and actor.id not in targets]
    author = suspects[int(whose * len(suspects))] if suspects and authored < topic.authored else None
    visibility: Visibility = "public"
    if hidden < topic.covert:
        visibility = "private" if hidden < topic.covert / 2 else "mixed"
    event = open_event(
        world,
        "friction",
        (cause,),
        topic.id,
        ESCALATING,
        severity,
        visibility=visibility,
        author=author,
        targets=[target for target in targets if target != author],
    )
    if topic.physical and severity >= _RULES.damages_from:
        assets.harm_by_event(world, event)


def reveal_next(world: World, replay: Replay, index: int) -> None:
    """Open the replay's next event. Its stated impact is applied once, and it may spill over."""
    dated, seats = replay.events[index], world.theatre.actor
    world.replay_index = index
    event = open_event(
        world,
        "replay",
        (f"replay:{dated.event_id}",),
        dated.topic,
        CALMING if dated.impact.tension_delta < 0 else ESCALATING,
        _RULES.grades[dated.severity],
        visibility="public" if dated.confirmed else "mixed",
        author=next((actor for actor in dated.actors if actor in seats), None),
        targets=[target for target in dated.targets if target in seats],
        summary=dated.headline,
    )
    for key, delta in dated.impact.by_level().items():
        world.push(event.id, key, delta)
