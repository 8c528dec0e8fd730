"""Resolves the entities' moves simultaneously: each is applied to the state at the start of the turn."""

from __future__ import annotations

from collections.abc import Mapping

from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import AIMED, Action, Move
from poc_trenches.rules import assets, beliefs, coalitions, deception
from poc_trenches.rules.events import contain, open_event
from poc_trenches.rules.fast_objects import fast_replace
from poc_trenches.rules.world import World
from poc_trenches.state import CALMING, ESCALATING, LatentEvent, Posture

_CAPACITY, _ANSWERS = TUNING.capacity, TUNING.answers
_after_move = fast_replace(Posture, "capacity", "habits", "consistency", "aggression")
_answered = fast_replace(LatentEvent, "effects", "answered_by")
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
    return afforded * (1.0 - _CAPACITY.habit_drag * habits[action])


def resolve(world: World, moves: Mapping[str, Move]) -> dict[str, float]:
    """Apply the moves, which are in seat order, and return each entity's effort."""
    efforts, at_start = {}, dict(world.events)
    cover: dict[str, float] = {}
    for seat, move in moves.items():
        action, posture = move.type, world.postures[seat]
        efforts[seat] = effort = effort_of(posture.capacity, posture.habits, action)
        _pay(world, seat, action, effort)
        _answer(world, seat, move, effort, at_start)
        if action == "defend":
            covered = move.target or seat
            cover[covered] = max(cover.get(covered, 0.0), effort)
            assets.repair(world, seat, effort)
    for seat, move in moves.items():
        action, target, force = move.type, move.target, efforts[seat]
        if target is None:
            continue  # A general alert or an open appeal confronts nobody.
        if action == "deceive":
            deception.plant(world, seat, target, force)
        elif action in _SUMMARIES:
            if action == "strike":
                force *= 1 - TUNING.assets.cover * cover.get(target, 0.0)
            _act_openly(world, seat, action, target, force)
    return efforts


def _pay(world: World, seat: str, action: Action, effort: float) -> None:
    """Apply a move's effects on its own actor. Costs count in full, and gains are scaled by effort."""
    actor, posture, rule = world.theatre.actor[seat], world.postures[seat], TUNING.actions[action]
    pushes = {}
    for key, push in actor.costs[action]:
        pushes[key] = push * effort if push * actor.signs[key] > 0.0 else push
    if rule.tension:
        pushes["tension"] = rule.tension * effort if rule.tension < 0.0 else rule.tension
    if pushes:
        world.ledger[world.move_cause(seat)] = pushes
    pace, habits = _CAPACITY.habit_pace, posture.habits.copy()
    for other, habit in posture.habits.items():
        if habit:
            habits[other] = habit * (1.0 - pace)
    habits[action] += pace
    in_character = (1.0 + actor.prefers.get(action, 0.0)) / 2.0
    capacity = (posture.capacity - rule.cost if posture.capacity > rule.cost else 0.0) + _CAPACITY.refill
    world.postures[seat] = _after_move(
        posture,
        capacity=capacity if capacity < _CAPACITY.most else _CAPACITY.most,
        habits=habits,
        consistency=posture.consistency + pace * (in_character - posture.consistency),
        aggression=posture.aggression + pace * (rule.risk - posture.aggression),
    )


def _answer(world: World, seat: str, move: Move, effort: float, at_start: Mapping[str, LatentEvent]) -> None:
    """Counter the threat that the seat believes in. This has an effect only if the belief is true."""
    believed = beliefs.mark_answered(world, seat, move)
    event = world.events.get(believed) if believed else None
    if not event or seat in event.answered_by or (move.type in AIMED and move.target != event.author):
        return
    actor = world.theatre.actor[seat]
    backing = 1 + _ANSWERS.ally_help * len(world.postures[seat].allies)
    power = min(1.0, world.theatre.topic[event.topic].answers[move.type] * effort * backing)
    # It wins back no more than the threat has cost, so that being attacked never pays.
    turns_of_harm = min(_ANSWERS.recovery, world.turn - max(1, event.updated))
    regained = at_start[event.id].severity * power * turns_of_harm
    cause, effects = world.move_cause(seat), []
    for key, push in event.effects:
        if key in actor.signs:
            world.push(cause, key, -push * regained)
            push *= 1 - _ANSWERS.shield * power
        effects.append((key, push))
    answered = _answered(event, effects=tuple(effects), answered_by=(*event.answered_by, seat))
    contain(world, answered, cause, _ANSWERS.containment * power)


def _act_openly(world: World, seat: str, action: Action, target: str, force: float) -> None:
    theatre, rule, cause = world.theatre, TUNING.actions[action], world.move_cause(seat)
    if rule.bond:
        coalitions.strain(world, cause, seat, target, rule.bond * (force if rule.bond > 0 else 1))
    world.suffer(target, action, cause, force)
    event = open_event(
        world,
        "action",
        (cause,),
        getattr(theatre.move_topics, action),
        CALMING if action == "negotiate" else ESCALATING,
        rule.severity * force,
        author=seat,
        targets=(target,),
        summary=_SUMMARIES[action].format(world.name(seat), world.name(target)),
    )
    if action == "strike":
        assets.harm(world, target, event, force)
