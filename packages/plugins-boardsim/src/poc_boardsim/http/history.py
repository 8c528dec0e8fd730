"""The past rounds in an observation. Every reply repeats them, so each round is turned into JSON once."""

from __future__ import annotations

from collections import OrderedDict
from typing import NamedTuple

from msgspec.json import encode
from typing_extensions import TypedDict

from poc_boardsim.tuning import ROLES, TUNING
from poc_boardsim.view import Minutes, Ruling

_GAMES_KEPT = 1024


class HistoryEntry(TypedDict):
    round: int
    event_title: str
    agent_decision: str
    winning_decision: str
    agent_won_vote: bool
    reward: float
    profitability_before: float
    profitability_after: float
    score_after: float
    runway_after: float
    vote_tally: dict[str, float]
    votes: dict[str, str]
    pitch_scores: dict[str, float]
    pitch_used: bool
    claims: list[Ruling]
    news: list[str]


class Encoded(NamedTuple):
    """The items of `trust_history` and of `history`, as JSON without the brackets."""

    trusts: bytes
    entries: bytes
    last: Minutes | None = None
    """Held so that no other object can take its id."""


def entries(past: tuple[Minutes, ...]) -> list[HistoryEntry]:
    return [_last_entry(past[:rounds]) for rounds in range(1, len(past) + 1)]


def trusts(past: tuple[Minutes, ...]) -> list[dict[str, int | float]]:
    return [_last_trust(past[:rounds]) for rounds in range(len(past) + 1)]


def encoded(past: tuple[Minutes, ...]) -> Encoded:
    """`trusts` and `entries` as JSON. Only the rounds since this game's last reply are encoded."""
    found = _pop_or_encode(past)
    if past:
        _by_last_round[id(past[-1])] = found
        if len(_by_last_round) > _GAMES_KEPT:
            _by_last_round.popitem(last=False)
    return found


def _pop_or_encode(past: tuple[Minutes, ...]) -> Encoded:
    """Take the rounds out of the cache, or encode them. The last round's object identifies them all."""
    if not past:
        return _OPENING
    if found := _by_last_round.pop(id(past[-1]), None):
        return found
    before, entry = _pop_or_encode(past[:-1]), encode(_last_entry(past))
    joined = b"%b,%b" % (before.entries, entry) if before.entries else entry
    return Encoded(b"%b,%b" % (before.trusts, encode(_last_trust(past))), joined, past[-1])


def _last_trust(past: tuple[Minutes, ...]) -> dict[str, int | float]:
    trust = past[-1].trust if past else (TUNING.trust.opening,) * len(ROLES)
    return {"round": len(past), **dict(zip(ROLES, trust, strict=True))}


def _last_entry(past: tuple[Minutes, ...]) -> HistoryEntry:
    minutes = past[-1]
    return {
        "round": minutes.round,
        "event_title": minutes.event_title,
        "agent_decision": minutes.decision,
        "winning_decision": minutes.winning_decision,
        "agent_won_vote": minutes.decision == minutes.winning_decision,
        "reward": minutes.reward,
        "profitability_before": past[-2].profitability_after if len(past) > 1 else 0.0,
        "profitability_after": minutes.profitability_after,
        "score_after": minutes.profitability_after,
        "runway_after": minutes.runway_after,
        "vote_tally": dict(zip(minutes.options, minutes.tally, strict=True)),
        "votes": dict(zip(ROLES, minutes.votes, strict=True)),
        "pitch_scores": dict(zip(ROLES, minutes.pitch_scores, strict=True)),
        "pitch_used": bool(minutes.pitch),
        "claims": list(minutes.claims),
        "news": list(minutes.news),
    }


_OPENING = Encoded(encode(_last_trust(())), b"")
_by_last_round: OrderedDict[int, Encoded] = OrderedDict()
