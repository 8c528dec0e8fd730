"""The full state of a game, hidden parts included. Parts built every round are named tuples, for speed."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from poc_boardsim.rules.company import Company, profitability
from poc_boardsim.topics import Lever
from poc_boardsim.tuning import ROLES
from poc_boardsim.view import BoardView, Minutes, Option, Pending, Statement


class DrawnOption(NamedTuple):
    """One of the round's options, with its numbers drawn. The CEO sees it as a `view.Option`."""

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
    """How much the board thinks it helps each of `TOPICS`. Negative means that it hurts."""


class Agenda(NamedTuple):
    """A round's event, and what each member makes of it."""

    family: str
    title: str
    text: str
    offers: tuple[DrawnOption, ...]
    likings: tuple[tuple[float, float, float], ...]
    """`likings[member][option]`: how much the member likes the option."""
    statements: tuple[Statement, ...]


class Delayed(NamedTuple):
    """A `view.Pending` as the state holds it. Stored snapshots have it as a list, so it stays a tuple."""

    round: int
    decision: str
    effects: dict[Lever, float]
    chance: float


class Board(NamedTuple):
    priorities: tuple[tuple[float, ...], ...]
    """`priorities[member][topic]`: how much the member cares. Each member's priorities sum to 1."""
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
    """The event families that have come up so far."""
    delayed: tuple[Delayed, ...] = ()
    follow_ups: tuple[tuple[int, str], ...] = ()
    """Scheduled follow-up events, as (first round in which it may come up, family)."""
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
