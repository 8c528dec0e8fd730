"""Draws each member's hidden priorities, and works out which option each prefers."""

from __future__ import annotations

from collections.abc import Sequence

from poc import Luck
from poc_boardsim.rules.board.statements import write_statement
from poc_boardsim.rules.dice import FRACTIONS, roll
from poc_boardsim.state import Board, DrawnOption
from poc_boardsim.topics import TOPICS
from poc_boardsim.tuning import ROLES, TUNING
from poc_boardsim.view import Statement

ROLE_PRIORITIES = tuple(tuple(role.priorities[topic] for topic in TOPICS) for role in TUNING.roles.values())
_RULES = TUNING.board
_SPREADS = tuple(_RULES.priority_spread ** (2 * part - 1) for part in FRACTIONS)
_WHIMS = tuple(_RULES.whim * (2 * part - 1) for part in FRACTIONS)
_DICE_EACH = 7
_RANKINGS = {
    (True, True, True): (0, 1),
    (True, True, False): (0, 2),
    (True, False, False): (2, 0),
    (False, True, True): (1, 0),
    (False, False, True): (1, 2),
    (False, False, False): (2, 1),
}
"""The best and second best of a, b and c, by whether a >= b, a >= c and b >= c."""


def draw_board(luck: Luck) -> Board:
    """Draw each member's priorities: the role's, scaled at random, with extra weight on one random topic."""
    dice, priorities = roll(luck, "board"), []
    for member, usual in enumerate(ROLE_PRIORITIES):
        concern, finer, *scatter = dice[16 * member : 16 * member + 2 + len(TOPICS)]
        weights = [weight * _SPREADS[die] for weight, die in zip(usual, scatter, strict=True)]
        weights[(concern * len(FRACTIONS) + finer) % len(TOPICS)] += _RULES.private_concern
        total = sum(weights)
        priorities.append(tuple([weight / total for weight in weights]))
    return Board(tuple(priorities), (TUNING.trust.opening,) * len(ROLES), 0)


def preferences(
    board: Board, offers: Sequence[DrawnOption], dice: bytes
) -> tuple[tuple[tuple[float, float, float], ...], tuple[Statement, ...]]:
    """Each member's score for each option, and their statement about the one they prefer."""
    # The sums are written out because a loop here would cost a tenth of the round.
    a0, a1, a2, a3, a4, a5, a6 = offers[0].impact
    b0, b1, b2, b3, b4, b5, b6 = offers[1].impact
    c0, c1, c2, c3, c4, c5, c6 = offers[2].impact
    likings, statements, at = [], [], 0
    for role, priorities, trust in zip(ROLES, board.priorities, board.trust, strict=False):
        p0, p1, p2, p3, p4, p5, p6 = priorities
        a = p0 * a0 + p1 * a1 + p2 * a2 + p3 * a3 + p4 * a4 + p5 * a5 + p6 * a6 + _WHIMS[dice[at]]
        b = p0 * b0 + p1 * b1 + p2 * b2 + p3 * b3 + p4 * b4 + p5 * b5 + p6 * b6 + _WHIMS[dice[at + 1]]
        c = p0 * c0 + p1 * c1 + p2 * c2 + p3 * c3 + p4 * c4 + p5 * c5 + p6 * c6 + _WHIMS[dice[at + 2]]
        liking = (a, b, c)
        best, second = _RANKINGS[a >= b, a >= c, b >= c]
        lead, favourite = liking[best] - liking[second], offers[best]
        confidence = int(50.5 + 50 * lead / (lead + _RULES.sure_margin)) / 100
        last = offers[3 - best - second]
        text = write_statement(priorities, favourite, offers[second], last, confidence, trust, dice, at + 3)
        likings.append(liking)
        statements.append(Statement(role, text, favourite.id, confidence))
        at += _DICE_EACH
    return tuple(likings), tuple(statements)
