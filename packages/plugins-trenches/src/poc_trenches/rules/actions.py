"""Resolves the entities' moves simultaneously: each is applied to the state at the start of the turn."""

from __future__ import annotations

from collections.abc import Mapping

from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import AIMED, Move
from poc_trenches.rules import assets, beliefs, coalitions, deception
from poc_trenches.rules.events import contain, open_event
from poc_trenches.rules.frozen import changed
from poc_trenches.rules.world import World
from poc_trenches.state import CALMING, ESCALATING, LatentEvent

_CAPACITY, _ANSWERS = TUNING.capacity, TUNING.answers
_SUMMARIES = {
    "negotiate": "{} opens talks with {}",
    "sanction": "{} imposes sanctions on {}",
    "strike": "{} strikes {}",
    "mobilize": "{} mobilizes against {}",
}


def effort_of(capacity: float, habits: Mapping[str, float], action: str) -> float:
    """The share of its full effect that an action has. Repetition and low capacity both reduce it."""
    cost = TUNING.actions[action].cost
    afforded = 1.0 if capacity >= cost else capacity / cost
    return afforded * (1 - _CAPACITY.habit_drag * habits[action])


def resolve(world: World, moves: Mapping[str, Move]) -> dict[str, float]:
    """Apply the moves, which are in seat order, and return each entity's effort."""
    postures = world.postures
    efforts = {s: effort_of(postures[s].capacity, postures[s].habits, move.type) for s, move in moves.items()}
    cover: dict[str, float] = {}
    found = dict(world.events)
    for seat, move in moves.items():
        _pay(world, seat, move, efforts[seat])
        _answer(world, seat, move, efforts[seat], found)
        if move.type == "defend":
            covered = move.target or seat
            cover[covered] = max(cover.get(covered, 0.0), efforts[seat])
            assets.repair(world, seat, efforts[seat])
    for seat, move in moves.items():
        if move.type == "deceive" and move.target:
            deception.plant(world, seat, move.target, efforts[seat])
        elif move.type in _SUMMARIES:
            force = efforts[seat]
            if move.type == "strike" and move.target:
                force *= 1 - TUNING.assets.cover * cover.get(move.target, 0.0)
            _act_openly(world, seat, move, force)
    return efforts


def _pay(world: World, seat: str, move: Move, effort: float) -> None:
    """Apply a move's effects on its own actor. Costs count in full, and gains are scaled by effort."""
    actor, posture, rule = world.theatre.actor[seat], world.postures[seat], TUNING.actions[move.type]
    pushes = {
        key: push * effort if push * actor.signs[key] > 0 else push for key, push in actor.costs[move.type]
    }
    if rule.tension:
        pushes["tension"] = rule.tension * effort if rule.tension < 0 else rule.tension
    if pushes:
        world.ledger[world.move_cause(seat)] = pushes
    pace = _CAPACITY.habit_pace
    habits = {action: habit * (1 - pace) for action, habit in posture.habits.items()}
    habits[move.type] += pace
    in_character = (1 + actor.prefers.get(move.type, 0.0)) / 2
    world.postures[seat] = changed(
        posture,
        capacity=min(_CAPACITY.most, max(0.0, posture.capacity - rule.cost) + _CAPACITY.refill),
        habits=habits,
        consistency=posture.consistency + pace * (in_character - posture.consistency),
        aggression=posture.aggression + pace * (rule.risk - posture.aggression),
    )


def _answer(world: World, seat: str, move: Move, effort: float, found: Mapping[str, LatentEvent]) -> None:
    """Counter the threat that the seat believes in. This has an effect only if the belief is true."""
    believed = beliefs.aim(world, seat, move)
    event = world.events.get(believed) if believed else None
    if not event or seat in event.answered_by or (move.type in AIMED and move.target != event.author):
        return
    actor = world.theatre.actor[seat]
    backing = 1 + _ANSWERS.ally_help * len(world.postures[seat].allies)
    power = min(1.0, world.theatre.topic[event.topic].answers[move.type] * effort * backing)
    # It wins back no more than the threat has cost, so that being attacked never pays.
    regained = found[event.id].severity * power * min(_ANSWERS.recovery, world.turn - max(1, event.updated))
    cause, effects = world.move_cause(seat), []
    for key, push in event.effects:
        if key in actor.signs:
            world.push(cause, key, -push * regained)
            push *= 1 - _ANSWERS.shield * power
        effects.append((key, push))
    answered = changed(event, effects=tuple(effects), answered_by=(*event.answered_by, seat))
    contain(world, answered, cause, _ANSWERS.containment * power)


def _act_openly(world: World, seat: str, move: Move, force: float) -> None:
    theatre, rule, cause = world.theatre, TUNING.actions[move.type], world.move_cause(seat)
    if move.target is None:
        return  # A general alert or an open appeal confronts nobody.
    if rule.bond:
        coalitions.strain(world, cause, seat, move.target, rule.bond * (force if rule.bond > 0 else 1))
    world.suffer(move.target, move.type, cause, force)
    event = open_event(
        world,
        "action",
        (cause,),
        getattr(theatre.move_topics, move.type),
        CALMING if move.type == "negotiate" else ESCALATING,
        rule.severity * force,
        author=seat,
        targets=(move.target,),
        summary=_SUMMARIES[move.type].format(world.name(seat), world.name(move.target)),
    )
    if move.type == "strike":
        assets.harm(world, move.target, event, force)
