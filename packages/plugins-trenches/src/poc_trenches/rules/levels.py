"""Applies a turn's ledger of changes to the gauges and metrics, and updates the public figures."""

from __future__ import annotations

from poc_trenches.content.tuning import TUNING
from poc_trenches.rules.world import World
from poc_trenches.state import GAUGES

_RULES = TUNING.levels


def settle(world: World) -> None:
    """Apply the ledger. Drift and clamping are added to it, so its entries sum to each level's change."""
    old, theatre = world.levels, world.theatre
    drift = {key: _RULES.pull * (start - old[key]) for key, start in theatre.starts.items()}
    for gauge, spec in theatre.gauges.items():
        drift[gauge] = _RULES.gauge_pull * (spec.rest - old[gauge])
    world.ledger["drift"] = drift
    for driver, followers in theatre.couplings.items():
        moved = old[driver] - theatre.starts[driver]
        world.ledger[f"gauge:{driver}"] = {key: 0.0 + slope * moved for key, slope in followers}

    new = old.copy()
    for entry in world.ledger.values():
        for key, amount in entry.items():
            new[key] += amount
    for key, value in new.items():
        if not 0.0 <= value <= 100.0:
            new[key] = min(100.0, max(0.0, value))
            world.push("limit", key, new[key] - value)
    world.levels = new
    world.public = {
        key: shown + _RULES.public_pace * (old[key] - shown) for key, shown in world.public.items()
    }
    world.note("changes", "", {"before": gauges(old), "after": gauges(new), "causes": world.ledger})


def gauges(levels: dict[str, float]) -> dict[str, float]:
    return {gauge: levels[gauge] for gauge in GAUGES}
