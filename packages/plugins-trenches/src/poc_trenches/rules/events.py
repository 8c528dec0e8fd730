"""The event graph: how latent events open, merge, push levels, spill over and resolve."""

from __future__ import annotations

from collections.abc import Sequence

from poc import Event
from poc_trenches.content.tuning import TUNING
from poc_trenches.rules.fast_objects import fast_constructor, fast_replace
from poc_trenches.rules.world import World
from poc_trenches.state import CALMING, ESCALATING, EventStatus, LatentEvent, Spillover, Visibility

_RULES = TUNING.events
DECEPTION = "deception"
"""The origin of the event that records who planted a story. It has no effects and no source sees it."""
_MOVE_ORIGINS = ("action", "oversight", DECEPTION)
_event, _spillover = fast_constructor(LatentEvent), fast_constructor(Spillover)
_weakened = fast_replace(LatentEvent, "severity", "status")
_continued = fast_replace(LatentEvent, "origin", "status", "severity", "assets", "causes", "started")


def open_event(
    world: World,
    origin: str,
    causes: tuple[str, ...],
    topic: str,
    direction: int,
    severity: float,
    *,
    visibility: Visibility = "public",
    author: str | None = None,
    targets: Sequence[str] = (),
    assets: tuple[str, ...] = (),
    summary: str = "",
) -> LatentEvent:
    """Open an event, or merge it into a matching live one. Default targets: all whom the topic can hurt."""
    theatre = world.theatre
    spec = theatre.topic.get(topic)
    if len(targets) == 1:
        targets = tuple(targets)
    else:
        named = targets or [seat for seat in theatre.exposed.get(topic, ()) if seat != author]
        targets = tuple([seat for seat in theatre.seats if seat in named])
    if spec and not summary:
        summary = spec.wording(direction)
    effects = () if origin in (DECEPTION, "replay") else _effects(world, topic, direction, targets)
    twin = _matching_event(world, topic, direction, visibility, author, targets) if effects else None
    if twin and set(causes) <= set(twin.causes):
        return twin  # The same news again is neither a new development nor new evidence.
    event = _event(
        twin.id if twin else world.new_id(origin, topic, *causes, *targets),
        topic,
        direction,
        severity,
        "emerging",
        visibility,
        origin,
        summary,
        author,
        targets,
        assets,
        causes,
        effects,
        answered_by=(),
        decay=spec.decay if spec and origin not in _MOVE_ORIGINS else _RULES.decay,
        started=world.turn,
        updated=world.turn,
    )
    if twin:
        event = _merged(twin, event)
    world.events[event.id] = event
    world.happenings.append((_opened, event, summary, "merged" if twin else "opened"))
    if origin != DECEPTION:
        world.unreported.append(event)
        if not twin or twin.severity < _RULES.spills_from:
            _spill(world, event)
    if direction == CALMING and origin not in _MOVE_ORIGINS:
        _calm_threats(world, event, severity)
    if len(world.events) > _RULES.most:
        others = [live for live in world.events.values() if live is not event]
        _resolve(world, min(others, key=lambda live: live.severity), "displaced")
    return event


def _opened(event: LatentEvent, summary: str, change: str) -> Event:
    return Event("event", summary, event.author, {"change": change, **vars(event)})


def contain(world: World, event: LatentEvent, cause: str, share: float) -> None:
    """Reduce a threat's severity by `share`, and mark it as contained."""
    world.events[event.id] = _weakened(event, event.severity * (1 - share), "contained")
    world.note("containment", "", {"event_id": event.id, "cause": cause, "share": share})


def fire_spillovers(world: World) -> None:
    """Open the follow-on events that are due. Each is weaker if its cause was contained or resolved."""
    if not world.spillovers:
        return
    due = [spillover for spillover in world.spillovers if spillover.due <= world.turn]
    world.spillovers = [spillover for spillover in world.spillovers if spillover.due > world.turn]
    for spillover in due:
        parent = world.events.get(spillover.cause)
        topic = world.theatre.links[spillover.link].effect
        targets = pick_targets(world, topic, spillover.author, spillover.cause)
        if targets:
            open_event(
                world,
                "spillover",
                (spillover.cause,),
                topic,
                spillover.direction,
                spillover.severity * (1 if parent and parent.status != "contained" else _RULES.muted),
                visibility=spillover.visibility,
                author=spillover.author,
                targets=targets,
            )


def pick_targets(world: World, topic: str, author: str | None, key: str) -> list[str]:
    """Pick one random actor that the topic can hurt, and each other one with `bystander_chance`."""
    exposed = [seat for seat in world.theatre.exposed[topic] if seat != author]
    if len(exposed) < 2:
        return exposed
    first, *draws = world.draws(len(exposed) + 1, "targets", topic, key)
    chosen = int(first * len(exposed))
    return [seat for n, seat in enumerate(exposed) if n == chosen or draws[n] < _RULES.bystander_chance]


def run_events(world: World) -> None:
    """Apply each live event's effects to the levels, then decay its severity."""
    for event in list(world.events.values()):
        severity = event.severity
        if event.effects:
            world.ledger[event.id] = pushes = {}
            for key, push in event.effects:
                pushes[key] = push * severity
        if event.started == world.turn:
            continue
        severity *= 1.0 - event.decay
        # News breaks between turns. Like any other event, it outlasts the first turn in which it acts.
        if severity < _RULES.resolved_below and (event.origin, event.started) != ("news", world.turn - 1):
            _resolve(world, event, "contained" if event.status == "contained" else "faded")
        else:
            status: EventStatus = "active" if event.status == "emerging" else event.status
            world.events[event.id] = _weakened(event, severity, status)


def _effects(
    world: World, topic: str, direction: int, targets: tuple[str, ...]
) -> tuple[tuple[str, float], ...]:
    """What such an event adds to each level. It is worked out once for each theatre."""
    known, theatre = world.theatre.known_effects, world.theatre
    if (found := known.get((topic, direction, targets))) is None:
        effects: list[tuple[str, float]] = [
            (g, push * direction) for g, push in theatre.topic[topic].gauges.items()
        ]
        scale = 1.0 if direction == ESCALATING else -_RULES.calming_worth
        for seat in targets:
            effects += [(key, push * scale) for key, push in theatre.actor[seat].exposures.get(topic, ())]
        found = known[topic, direction, targets] = tuple(effects)
    return found


def _matching_event(
    world: World,
    topic: str,
    direction: int,
    visibility: Visibility,
    author: str | None,
    targets: Sequence[str],
) -> LatentEvent | None:
    for event in world.events.values():
        if (
            event.topic == topic
            and event.author == author
            and event.targets == targets
            and event.direction == direction
            and event.visibility == visibility
            and event.effects
        ):
            return event
    return None


def _merged(old: LatentEvent, new: LatentEvent) -> LatentEvent:
    """Merge a new event into a matching live one. Earlier answers to it no longer count."""
    return _continued(
        new,
        origin=old.origin,
        status=old.status if old.started == new.started else "active",
        severity=1 - (1 - old.severity) * (1 - new.severity),
        assets=tuple(dict.fromkeys(old.assets + new.assets)),
        causes=tuple(dict.fromkeys(old.causes + new.causes))[-_RULES.causes_kept :],
        started=old.started,
    )


def _spill(world: World, event: LatentEvent) -> None:
    links = world.theatre.links_from.get(event.topic)
    if not links or event.severity < _RULES.spills_from:
        return
    for (place, link), draw in zip(links, world.draws(len(links), "spill", event.id), strict=True):
        if draw < link.chance:
            due, severity = world.turn + link.delay, event.severity * link.strength
            world.spillovers.append(
                _spillover(due, event.id, place, event.direction, severity, event.author, event.visibility)
            )


def _calm_threats(world: World, calm: LatentEvent, severity: float) -> None:
    for event in list(world.events.values()):
        threat = event.topic == calm.topic and event.direction == ESCALATING and event.effects
        if threat and not set(event.targets).isdisjoint(calm.targets):
            contain(world, event, calm.id, _RULES.calming_cut * severity)


def _resolve(world: World, event: LatentEvent, why: str) -> None:
    del world.events[event.id]
    world.note("event", event.summary, {"change": why, "id": event.id, "status": "resolved"})
