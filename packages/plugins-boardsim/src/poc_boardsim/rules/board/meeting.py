"""One vote: the board checks the pitch's claims, each member decides, and trust moves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from poc_boardsim.state import Agenda, Board
from poc_boardsim.topics import TOPICS, Claim
from poc_boardsim.tuning import ROLES, TUNING, WEIGHTS
from poc_boardsim.view import Minutes, Ruling

_BOARD, _PITCH, _TRUST = TUNING.board, TUNING.pitch, TUNING.trust
_POSITION = {topic: index for index, topic in enumerate(TOPICS)}
_TIE = 1e-9


class JudgedPitch(NamedTuple):
    rulings: tuple[Ruling, ...]
    scores: tuple[float, ...]
    """How much the pitch persuaded each member, from 0 to 1."""
    false_claims: int
    trust_penalty: float
    """The trust that every member loses before the vote."""


NO_PITCH = JudgedPitch((), (0.0,) * len(ROLES), 0, 0.0)


class Vote(NamedTuple):
    votes: tuple[str, ...]
    tally: tuple[float, ...]
    winner: int
    board: Board


def helps(impacts: Sequence[Sequence[float]], chosen: int, topic: int) -> bool:
    """Whether the option improves the topic, spares it a rival's harm, or beats the rivals' average on it."""
    own, one, other = impacts[chosen][topic], impacts[chosen - 1][topic], impacts[chosen - 2][topic]
    return own > _TIE or (own > -_TIE and min(one, other) < -_TIE) or 2 * own > one + other + _TIE


def judge_pitch(
    board: Board, agenda: Agenda, chosen: int, claims: Sequence[Claim], past: Sequence[Minutes]
) -> JudgedPitch:
    """Check each claim against the forecasts and score the pitch for each member. Extra topics dilute it."""
    impacts = [offer.impact for offer in agenda.offers]
    recent = {ruling.topic for ruling in past[-1].claims} if past else ()
    rulings, credits, false_claims = [], [], 0
    for topic, stance in claims:
        index = _POSITION[topic]
        if stance == 0:
            verdict = "named"
        elif stance < 0:
            # Talking down one's own proposal persuades nobody, whether or not the drawback is real.
            verdict = "false" if impacts[chosen][index] > _TIE else "admitted"
            credits.append((index, -_PITCH.admission))
        elif helps(impacts, chosen, index):
            verdict = "true"
            credits.append((index, _PITCH.stale if topic in recent else 1.0))
        else:
            verdict = "false"
            credits.append((index, -1.0))
        false_claims += verdict == "false"
        rulings.append(Ruling(topic, stance, verdict))
    topics = len({claim.topic for claim in claims})
    excess = max(0, topics - _PITCH.attention)
    attention = (_PITCH.attention / topics) ** 2 if excess else 1.0
    scores = []
    for priorities in board.priorities:
        score = sum([priorities[i] * credit for i, credit in credits if priorities[i] >= _PITCH.matters])
        scores.append(int(1000 * attention * score + 0.5) / 1000 if score > 0 else 0.0)
    trust_penalty = false_claims * _TRUST.false_claim * (1 + _TRUST.grudge * board.false_claims)
    return JudgedPitch(tuple(rulings), tuple(scores), false_claims, trust_penalty + excess * _TRUST.rambling)


def sway(trust: float, score: float) -> float:
    """How far a member may prefer another option and still back the CEO. Below 0, an ally may defect."""
    return _BOARD.deference * (trust - _TRUST.opening) + _BOARD.persuasion * trust * score


def vote(board: Board, agenda: Agenda, chosen: int, judged: JudgedPitch) -> Vote:
    """Count the weighted votes and update trust. The option with most weight wins; the CEO's wins a tie."""
    one, other = (chosen + 1) % 3, (chosen + 2) % 3
    lowest, trust_penalty = _TRUST.lowest, judged.trust_penalty
    tally, cast = [0.0, 0.0, 0.0], []
    tally[chosen] = _BOARD.ceo_weight
    for liking, trust, score, weight in zip(
        agenda.likings, board.trust, judged.scores, WEIGHTS, strict=False
    ):
        trust = trust - trust_penalty if trust - trust_penalty > lowest else lowest
        rival = one if liking[one] >= liking[other] else other
        gap = liking[rival] - liking[chosen]
        choice = chosen if sway(trust, score) >= gap else rival
        tally[choice] += weight
        cast.append((choice, gap <= 0, trust, score))
    rival = one if tally[one] >= tally[other] else other
    winner = rival if tally[rival] > tally[chosen] + _TIE else chosen

    rules, offers, votes, trusts = _TRUST, agenda.offers, [], []
    for choice, wanted, trust, score in cast:
        trust += rules.fading * (rules.opening - trust) + rules.convinced * score
        if wanted:
            trust += rules.agreed
        elif winner == chosen != choice:
            trust -= rules.overruled
        trusts.append(lowest if trust < lowest else 1.0 if trust > 1 else int(1000 * trust + 0.5) / 1000)
        votes.append(offers[choice].id)
    after = Board(board.priorities, tuple(trusts), board.false_claims + judged.false_claims)
    return Vote(tuple(votes), tuple([int(100 * weight + 0.5) / 100 for weight in tally]), winner, after)
