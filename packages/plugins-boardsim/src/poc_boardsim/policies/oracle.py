"""The oracle policy. It searches the true state, so it knows the hidden priorities and future draws."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from poc import Luck
from poc_boardsim.events.deck import Deck
from poc_boardsim.policies.outlook import outlook
from poc_boardsim.policies.pitches import proposal_claiming, true_topics
from poc_boardsim.rules.board.meeting import judge_pitch, vote
from poc_boardsim.rules.rounds import play_round
from poc_boardsim.state import BoardState
from poc_boardsim.topics import Claim
from poc_boardsim.tuning import TUNING
from poc_boardsim.view import Proposal

if TYPE_CHECKING:
    from poc_boardsim.simulator import BoardSimulator


def oracle(simulator: BoardSimulator, state: BoardState, seat: str, luck: Luck) -> Proposal:
    """Plays each option out to the end of the game, and proposes the one that ends best."""
    pitches = [_best_pitch(state, chosen)[0] for chosen in range(3)]
    best = max(range(3), key=lambda chosen: _final_return(simulator.deck, state, chosen, pitches[chosen]))
    return proposal_claiming(state.agenda.offers[best].id, [claim.topic for claim in pitches[best]])


def _final_return(deck: Deck, state: BoardState, chosen: int, claims: list[Claim]) -> float:
    """The return after this proposal, if each later round passes the best-looking option that can win."""
    while not (state := play_round(deck, state, chosen, "", claims)[0]).done_reason:
        outlooks = [
            outlook(state.company, offer, state.delayed, state.round) for offer in state.agenda.offers
        ]
        for chosen in sorted(range(3), key=outlooks.__getitem__, reverse=True):
            claims, passes = _best_pitch(state, chosen)
            if passes:
                break
    return state.earned


def _best_pitch(state: BoardState, chosen: int) -> tuple[list[Claim], bool]:
    """The first set of true claims that carries the vote, and whether there was one."""
    board, agenda = state.board, state.agenda
    impacts = [offer.impact for offer in agenda.offers]
    topics = true_topics(impacts, chosen, agenda.offers[chosen].id, board.priorities, agenda.statements)
    size = min(len(topics), TUNING.pitch.attention)
    pitches = [[Claim(topic, 1) for topic in some] for some in combinations(topics, size)]
    for claims in pitches:
        judged = judge_pitch(board, agenda, chosen, claims, state.history)
        if vote(board, agenda, chosen, judged).winner == chosen:
            return claims, True
    return pitches[0], False
