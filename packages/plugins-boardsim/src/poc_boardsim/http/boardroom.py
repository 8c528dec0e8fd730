"""What BoardSim's page shows: the observation, and each past vote with its reasons.

The reasons come from the minutes, which the CEO may read. Of a member's hidden priorities they tell one
thing: which of the pitch's true claims counted, if the pitch moved that member at all.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from poc_boardsim.http import wire
from poc_boardsim.state import BoardState
from poc_boardsim.topics import TOPICS, Topic
from poc_boardsim.tuning import ROLES, TUNING, WEIGHTS
from poc_boardsim.view import Minutes, Ruling
from poc_server import ServedEpisode

Why = Literal["agreed", "won_over", "trusted", "held", "distrusted"]


class Ballot(BaseModel):
    """One member's vote."""

    role: str
    weight: float
    statement: str
    leaned: str = Field(description="The option that they named before the pitch.")
    vote: str
    why: Why = Field(
        description="For the CEO's option: `agreed` from the start, `won_over` with the pitch's help, or "
        "`trusted` the CEO without it. Against: `held` their view, or liked it but `distrusted` the CEO."
    )
    moved_by: list[Topic] = Field(description="The claims that counted with them, in the pitch's order.")
    trust_before: float
    trust_after: float


class ExplainedVote(BaseModel):
    round: int
    event_title: str
    decision: str
    winning_decision: str
    tally: dict[str, float]
    tied_with: str | None = Field(description="The option that lost only because the CEO wins a tie.")
    ballots: list[Ballot]
    pitch: str
    claims: list[Ruling]
    news: list[str]
    reward: float


class Boardroom(BaseModel):
    turn: int
    done: bool
    seed: str
    reader: str
    rounds: int = TUNING.rounds
    ceo_weight: float = TUNING.board.ceo_weight
    weights: dict[str, float] = dict(zip(ROLES, WEIGHTS, strict=True))
    topics_heard: int = Field(TUNING.pitch.attention, description="More topics than this dilute a pitch.")
    observation: wire.Observation
    votes: list[ExplainedVote]

    @classmethod
    def of(cls, episode: ServedEpisode) -> Boardroom:
        return cls(
            turn=episode.turn,
            done=episode.done,
            seed=str(episode.seed),
            reader=episode.simulator.options.reader,
            observation=wire.observation(episode),
            votes=list(explained_votes(episode.state)),
        )


def explained_votes(state: BoardState) -> Iterator[ExplainedVote]:
    trust = (TUNING.trust.opening,) * len(ROLES)
    for minutes in state.history:
        tally = dict(zip(minutes.options, minutes.tally, strict=True))
        level = (id for id, weight in tally.items() if weight == max(minutes.tally))
        yield ExplainedVote(
            round=minutes.round,
            event_title=minutes.event_title,
            decision=minutes.decision,
            winning_decision=minutes.winning_decision,
            tally=tally,
            tied_with=next((id for id in level if id != minutes.winning_decision), None),
            ballots=[_ballot(minutes, n, trust[n], cares) for n, cares in enumerate(state.board.priorities)],
            pitch=minutes.pitch,
            claims=list(minutes.claims),
            news=list(minutes.news),
            reward=minutes.reward,
        )
        trust = minutes.trust


def _ballot(minutes: Minutes, member: int, trust: float, priorities: tuple[float, ...]) -> Ballot:
    said, vote, is_moved = minutes.statements[member], minutes.votes[member], minutes.pitch_scores[member] > 0
    why: Why
    if vote == minutes.decision:
        why = "agreed" if said.vote == vote else "won_over" if is_moved else "trusted"
    else:
        why = "distrusted" if said.vote == minutes.decision else "held"
    true = [claim.topic for claim in minutes.claims if claim.verdict == "true"] if is_moved else []
    return Ballot(
        role=said.role,
        weight=WEIGHTS[member],
        statement=said.statement,
        leaned=said.vote,
        vote=vote,
        why=why,
        moved_by=[topic for topic in true if priorities[TOPICS.index(topic)] >= TUNING.pitch.matters],
        trust_before=trust,
        trust_after=minutes.trust[member],
    )
