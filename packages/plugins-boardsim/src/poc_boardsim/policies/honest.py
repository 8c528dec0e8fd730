"""The policies that play from the view alone."""

from __future__ import annotations

from poc import Luck
from poc_boardsim.policies.outlook import outlook
from poc_boardsim.policies.pitches import proposal_claiming, true_topics
from poc_boardsim.rules.board.members import ROLE_PRIORITIES
from poc_boardsim.rules.board.statements import topic_of
from poc_boardsim.state import company_in
from poc_boardsim.topics import TOPICS
from poc_boardsim.tuning import TUNING, WEIGHTS
from poc_boardsim.view import BoardView, Option, Proposal

_PRIOR_STATEMENTS = 5
"""When estimating a member's priorities, their role counts as this many statements."""


def random(view: BoardView, luck: Luck) -> Proposal:
    return Proposal(decision=luck.choice(view.options).id)


def majority(view: BoardView, luck: Luck) -> Proposal:
    def backing(option: Option) -> float:
        return sum(w for w, said in zip(WEIGHTS, view.statements, strict=True) if said.vote == option.id)

    return Proposal(decision=max(view.options, key=backing).id)


def heuristic(view: BoardView, luck: Luck) -> Proposal:
    return with_honest_pitch(view, best_forecast(view))


def best_forecast(view: BoardView) -> str:
    company = company_in(view)
    return max(view.options, key=lambda option: outlook(company, option, view.pending, view.round)).id


def with_honest_pitch(view: BoardView, decision: str) -> Proposal:
    chosen = [option.id for option in view.options].index(decision)
    impacts = [_impact(option) for option in view.options]
    topics = true_topics(impacts, chosen, decision, inferred_priorities(view), view.statements)
    return proposal_claiming(decision, topics[: TUNING.pitch.attention])


def inferred_priorities(view: BoardView) -> list[list[float]]:
    """Each role's usual priorities, moved toward what the member has talked about."""
    counts = [[_PRIOR_STATEMENTS * weight for weight in usual] for usual in ROLE_PRIORITIES]
    for statements in (*(minutes.statements for minutes in view.history), view.statements):
        for member, said in zip(counts, statements, strict=True):
            if topic := topic_of(said.statement):
                member[TOPICS.index(topic)] += 1
    return [
        [count / total for count in member] for member, total in zip(counts, map(sum, counts), strict=True)
    ]


def _impact(option: Option) -> list[float]:
    impact = [0.0] * len(TOPICS)
    for effects, weight in ((option.now, 1.0), (option.later, option.chance)):
        for lever, amount in effects.items():
            rule = TUNING.levers[lever]
            impact[TOPICS.index(rule.topic)] += weight * amount / rule.unit
    return impact
