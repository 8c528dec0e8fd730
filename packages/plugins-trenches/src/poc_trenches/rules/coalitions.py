"""Bonds between entities. A coalition forms at one strength and breaks at a much lower one."""

from __future__ import annotations

from dataclasses import replace

from poc_trenches.content.tuning import TUNING
from poc_trenches.rules.events import open_event
from poc_trenches.rules.world import World
from poc_trenches.state import CALMING, ESCALATING

_RULES = TUNING.coalitions


def strain(world: World, cause: str, one: str, other: str, amount: float) -> None:
    """Add `amount`, of either sign, to a bond. `settle` later clamps it between 0 and 1."""
    key = world.theatre.pairs[one][other]
    world.bonds[key] += amount
    world.bond_causes.setdefault(key, []).append(cause)


def settle(world: World) -> None:
    """Quarrels strain bonds, each bond drifts toward its resting value, and coalitions form or break."""
    theatre, bonds = world.theatre, world.bonds
    diplomacy = theatre.move_topics.negotiate
    for event in world.events.values():
        if event.topic == diplomacy and event.direction == ESCALATING and event.author:
            for target in event.targets:
                if target != event.author:
                    strain(world, event.id, event.author, target, -_RULES.quarrel * event.severity)
    for key, rest in world.setup.resting_bonds.items():
        bond = bonds[key]
        bond += _RULES.drift * (rest - bond)
        bonds[key] = bond = 0.0 if bond < 0.0 else 1.0 if bond > 1.0 else bond
        one, other = theatre.bonded[key]
        allied = other in world.postures[one].allies
        if (allied and bond < _RULES.breaks_at) or (not allied and bond >= _RULES.forms_at):
            _realign(world, one, other, not allied)


def _realign(world: World, one: str, other: str, allied: bool) -> None:
    theatre = world.theatre
    for seat, partner in ((one, other), (other, one)):
        allies = set(world.postures[seat].allies) ^ {partner}
        world.postures[seat] = replace(
            world.postures[seat], allies=tuple(s for s in theatre.seats if s in allies)
        )
    open_event(
        world,
        "coalition",
        tuple(world.bond_causes.get(theatre.pairs[one][other], ["drift"])),
        theatre.move_topics.negotiate,
        CALMING if allied else ESCALATING,
        _RULES.severity,
        targets=(one, other),
        summary=f"{world.name(one)} and {world.name(other)} {'form a' if allied else 'end their'} coalition",
    )
