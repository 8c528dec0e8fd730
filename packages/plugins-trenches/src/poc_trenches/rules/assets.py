"""Damage to assets, what it costs their owners, and repair."""

from __future__ import annotations

from collections.abc import Collection

from poc_trenches.content.tuning import TUNING
from poc_trenches.rules.events import open_event
from poc_trenches.rules.fast_objects import fast_constructor, fast_replace
from poc_trenches.rules.world import World, between
from poc_trenches.state import ESCALATING, Asset, LatentEvent, Posture

_RULES = TUNING.assets
_WORKING = ("operational", "degraded")
_asset, _with_assets, _naming_assets = (
    fast_constructor(Asset),
    fast_replace(Posture, "assets"),
    fast_replace(LatentEvent, "assets"),
)


def harm(world: World, owner: str, event: LatentEvent, force: float, topic: str | None = None) -> None:
    """Damage one of the owner's assets at random. With `topic`, only assets of that topic can be hit."""
    specs = world.theatre.actor[owner].assets
    places = [place for place, spec in enumerate(specs) if topic in (None, spec.topic)]
    if not places or force <= 0:
        return
    which, size = world.draws(2, "damage", owner, event.author or "", event.topic)
    place = places[int(which * len(places))]
    spec, old = specs[place], world.postures[owner].assets[place]
    new = Asset(old.id, max(0.0, old.health - force * between(_RULES.damage, size)), "damaged")
    _replace(world, owner, place, new)
    if (live := world.events.get(event.id)) and spec.id not in live.assets:
        world.events[event.id] = _naming_assets(live, assets=(*live.assets, spec.id))
    text = f"{world.name(owner)}: {spec.name} is {new.status}"
    world.note("damage", text, {"asset": spec.id, "cause": event.id, "health": new.health}, owner)
    if new.status != old.status:
        severity = _RULES.severity * (1 - new.health / 100)
        open_event(
            world,
            "damage",
            (event.id,),
            spec.topic,
            ESCALATING,
            severity,
            visibility="mixed" if new.status in _WORKING else "public",
            targets=(owner,),
            assets=(spec.id,),
            summary=text,
        )


def harm_by_event(world: World, event: LatentEvent, owners: Collection[str] | None = None) -> None:
    for owner in event.targets if owners is None else owners:
        harm(world, owner, event, event.severity, event.topic)


def repair(world: World, owner: str, effort: float) -> None:
    """Repair the owner's most damaged asset."""
    held = world.postures[owner].assets
    worst = min(held, key=lambda asset: asset.health, default=None)
    if worst and worst.health < 100:
        health = min(100.0, worst.health + _RULES.repair * effort)
        _replace(world, owner, held.index(worst), Asset(worst.id, health, "repaired"))


def wear(world: World) -> None:
    """Lower the metrics that damaged assets support, and let those assets recover a little."""
    for actor in world.theatre.actors:
        for place, asset in enumerate(world.postures[actor.id].assets):
            if asset.health < 100.0:
                key = actor.keys[actor.assets[place].supports]
                drag = _RULES.drag * (1 - asset.health / 100) * actor.signs[key]
                world.push(f"asset:{asset.id}", key, -drag)
                if asset.health > 0:
                    mended = _asset(asset.id, min(100.0, asset.health + _RULES.mend), asset.last_change)
                    _replace(world, actor.id, place, mended)


def _replace(world: World, owner: str, place: int, asset: Asset) -> None:
    posture = world.postures[owner]
    world.postures[owner] = _with_assets(
        posture, assets=(*posture.assets[:place], asset, *posture.assets[place + 1 :])
    )
