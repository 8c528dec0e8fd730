"""A small theatre in which nothing happens by chance, so that each test sees only the rule it triggers."""

import poc

SEATS = ("north", "south", "coast", "isle")
NO_FOG, FOG, OVERSIGHT = "stage_1_dense", "stage_2_partial", "stage_3_sparse"
ACTIONS = ("hold", "negotiate", "defend", "intel_query", "sanction", "strike", "mobilize", "deceive")
GAZETTE = {"id": "gazette", "name": "Gazette", "lag": 1, "reliability": 0.999}
SPY = {"id": "spy", "name": "Spy", "covert": True, "readers": ["south"], "reliability": 0.999}


def actor(id, **more):
    wounds = {"strike": -3, "sanction": -2, "exposure": -5, "override": -1}
    return {
        "id": id,
        "name": id.title(),
        "actions": [*ACTIONS, "oversight_review"],
        "assets": [{"id": f"{id}_dam", "name": "Dam", "topic": "water", "supports": "supply"}],
        "metrics": [
            {"id": "supply", "start": 60, "topics": {"water": -4}, "suffers": wounds},
            {"id": "exports", "start": 50, "topics": {"trade": -4}, "moves": {"mobilize": 1}},
            {"id": "unrest", "start": 20, "lower_is_better": True, "moves": {"mobilize": 1}},
        ],
        **more,
    }


def topic(id, **more):
    return {"id": id, "escalating": f"Bad {id} news", "calming": f"Good {id} news", "rate": 0, **more}


def theatre(water=None, **changes):
    levels = {"tension": 40, "market_stress": 20, "oil_pressure": 30}
    return {
        "name": "Quiet",
        "gauges": {gauge: {"start": level, "rest": level} for gauge, level in levels.items()},
        "move_topics": dict.fromkeys(("sanction", "strike", "mobilize"), "force")
        | dict.fromkeys(("negotiate", "deceive"), "talks"),
        "actors": [
            actor("north", rivals=["south"], allies=["coast"], prefers={"defend": 1}),
            actor("south", rivals=["north"], priors={"water": 0.6}),
            actor("coast", allies=["north"]),
            actor("isle", rivals=["south"]),
        ],
        "topics": [
            topic("water", gauges={"tension": 2}, answers={"defend": 1}, physical=True, **water or {}),
            topic("trade", gauges={"market_stress": 2}, answers={"negotiate": 1}),
            topic("talks"),
            topic("force"),
        ],
        "sources": [GAZETTE],
        "scenarios": [{"scenario_id": "quiet"}],
        **changes,
    }


def start(*events, seed=0, stage=NO_FOG, shifts=None, options=None, **changes):
    """A game whose scenario scripts `events`. `changes` go to `theatre`."""
    scenario = {"scenario_id": "quiet", "events": list(events), "shifts": shifts or {}}
    options = {
        "max_turns": 100,
        "training_stage": stage,
        "theatre_data": theatre(**changes),
        **(options or {}),
    }
    return poc.make("trenches", seed=seed, scenario=scenario, **options)


def drought(**changes):
    """A scripted threat by North to South's supply, which `defend` answers."""
    return {"topic": "water", "severity": 0.7, "author": "north", "targets": ["south"], **changes}


def start_replay(*events, first=0, **more):
    """A game that replays `events`, one a day. Each gives only what differs from a medium water event."""
    dated = [
        {
            "event_id": f"d{n}",
            "timestamp": f"2026-01-{n:02}",
            "topic": "water",
            "summary": f"Day {n}",
            **event,
        }
        for n, event in enumerate(events, 1)
    ]
    options = {"replay_data": {"replay_id": "days", "events": dated}, "replay_start_index": first}
    return start(options=options, **more)


def play(game, turns=1, **moves):
    """Play moves such as `north="strike south"` for some turns. Other seats hold. Returns the last step."""
    for seat, move in moves.items():
        if isinstance(move, str):
            moves[seat] = dict(zip(("type", "target"), move.split(), strict=False))
    for _ in range(turns):
        step = game.step({seat: moves.get(seat, {"type": "hold"}) for seat in SEATS})
    return step


def pushed(step, cause, level):
    """How much one cause added to a level in the step."""
    changes = next(event for event in step.events if event.kind == "changes")
    return changes.data["causes"].get(cause, {}).get(level, 0.0)


def live(game, origin):
    return [event for event in game.state.events if event.origin == origin]


def dam(game, seat):
    return game.state.postures[seat].assets[0]
