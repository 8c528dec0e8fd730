"""Which moves an entity may make."""

from __future__ import annotations

from poc import IllegalMove
from poc.errors import Unknown
from poc_trenches.content.theatre import Theatre
from poc_trenches.moves import HOSTILE, Move

_UNTARGETED = ("hold", "defend")


def check(theatre: Theatre, seat: str, move: Move) -> None:
    actions = theatre.actor[seat].actions
    if move.type not in actions:
        raise IllegalMove(f"{seat} cannot {move.type}. Its actions are: {', '.join(actions)}.")
    if move.target is None:
        if move.type in HOSTILE:
            raise IllegalMove(f"{move.type} needs a target, one of: {', '.join(theatre.pairs[seat])}.")
    elif move.target not in theatre.actor:
        raise IllegalMove(str(Unknown.among("target", move.target, theatre.pairs[seat])))
    elif move.target == seat and move.type not in _UNTARGETED:
        raise IllegalMove(f"{seat} cannot {move.type} itself. Pick one of: {', '.join(theatre.pairs[seat])}.")


def moves_of(theatre: Theatre, seat: str) -> tuple[Move, ...]:
    """Every distinct legal move of a seat. They are the same on every turn."""
    moves = []
    for action in theatre.actor[seat].actions:
        if action not in HOSTILE:
            moves.append(Move(type=action))
        if action != "hold":
            moves += [Move(type=action, target=other) for other in theatre.pairs[seat]]
    return tuple(moves)
