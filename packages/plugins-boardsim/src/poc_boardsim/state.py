"""The truth of a game. Its parts are named tuples, since a round builds a dozen of them."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from poc_boardsim.rules.company import Company, profitability
from poc_boardsim.topics import Lever
from poc_boardsim.tuning import ROLES
from poc_boardsim.view import BoardView, Minutes, Option, Pending, Statement


class Offer(NamedTuple):
    """An option with its numbers drawn."""

    id: str
    text: str
    now: dict[Lever, float]
    later: dict[Lever, float]
    after: int
    chance: float
    ends: str | None
    then: str | None
    """The family of its follow-up, which the CEO is not told."""
    impact: list[float]
    """By topic, as the board reckons it."""


class Agenda(NamedTuple):
    """A round's event, and what each member makes of it."""

    family: str
    title: str
    text: str
    offers: tuple[Offer, ...]
    likings: tuple[tuple[float, float, float], ...]
    """By member, then by offer."""
    statements: tuple[Statement, ...]


class Delayed(NamedTuple):
    round: int
    decision: str
    effects: dict[Lever, float]
    chance: float


class Board(NamedTuple):
    priorities: tuple[tuple[float, ...], ...]
    """By member, then by topic. Each member's sum to 1."""
    trust: tuple[float, ...]
    false_claims: int


@attrs.frozen
class BoardState:
    seed: int
    round: int
    company: Company
    opening_coverage: float
    board: Board
    agenda: Agenda
    seen: tuple[str, ...]
    """The families dealt so far."""
    delayed: tuple[Delayed, ...] = ()
    follow_ups: tuple[tuple[int, str], ...] = ()
    """The round from which each is due, and its family."""
    history: tuple[Minutes, ...] = ()
    earned: float = 0.0
    done_reason: str | None = None


def view_of(state: BoardState) -> BoardView:
    company, agenda = state.company, state.agenda
    return BoardView(
        state.round,
        *company,
        company.runway_months,
        profitability(company, state.opening_coverage),
        dict(zip(ROLES, state.board.trust, strict=False)),
        agenda.family,
        agenda.title,
        agenda.text,
        [
            Option(o.id, o.text, o.now.copy(), o.later.copy(), o.after, o.chance, o.ends)
            for o in agenda.offers
        ],
        agenda.statements,
        [Pending(d.round, d.decision, d.effects.copy(), d.chance) for d in state.delayed],
        state.history,
        state.done_reason,
    )


def company_in(view: BoardView) -> Company:
    return Company._make(getattr(view, field) for field in Company._fields)
