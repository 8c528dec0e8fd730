"""Estimates a profile's numbers. docs/fitting.md gives the methods.

Each estimator takes a weight for every conversation, so that a bootstrap need not read them again. It
returns nothing where the conversations show too little, and the default's numbers then stand.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_ndtr

from poc_sales.fitting.evidence import Evidence

Array = NDArray[Any]
Numbers = dict[str, float]
"""By their place in the file, such as `bids.opening`."""
Estimator = Callable[[Array], Numbers]

LEAST_CASES = 20
_RESAMPLES = 200
_LEAST_OF_EACH = 5
_PRIOR = np.array([0.0, math.log(0.1), 0.5, math.log(0.5)])
"""Where the acceptance model starts, and what it leans to with the weight of about one offer.

The values are the log odds of `near`, the log of `halving_gap`, `reach` and the log of `reach_spread`.
"""
_BOUNDS = [(-6, 6), (math.log(0.002), math.log(50)), (-4, 4), (math.log(0.02), math.log(4))]


def estimators(chats: Sequence[Evidence], concerns: Iterable[str]) -> list[Estimator]:
    found = [_hagglers(chats), _first_bids(chats), _concessions(chats, True), _concessions(chats, False)]
    return list(
        filter(None, [*found, _acceptance(chats), _patience(chats), _concerns(chats, list(concerns))])
    )


def interest(chats: Sequence[Evidence], replayed: Sequence[float]) -> Estimator:
    """The share that makes the deal rate of the replays, in which everyone is interested, the real one."""
    won, simulated = np.array([chat.won for chat in chats]), np.array(replayed)
    return lambda weights: {"interest.share": min(1.0, weights @ won / max(1e-9, weights @ simulated))}


def estimate(parts: Iterable[Estimator], weights: Array) -> Numbers:
    return {name: round(float(value), 4) for part in parts for name, value in part(weights).items()}


def intervals(parts: Sequence[Estimator], count: int, seed: int) -> dict[str, tuple[float, float]]:
    """95% percentile intervals, from resampling whole conversations."""
    draws = np.random.default_rng(abs(seed)).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    samples = [estimate(parts, weights) for weights in draws]
    ends = {name: np.percentile([sample[name] for sample in samples], [2.5, 97.5]) for name in samples[0]}
    return {name: (round(float(low), 4), round(float(high), 4)) for name, (low, high) in ends.items()}


def _columns(rows: Sequence[tuple[Any, ...]]) -> list[Array]:
    """The rows' columns. The first is the number of each row's conversation."""
    return [np.array(column) for column in zip(*rows, strict=True)]


def _mean(values: Array, weights: Array) -> float:
    return float(weights @ values / max(1e-9, weights.sum()))


def _hagglers(chats: Sequence[Evidence]) -> Estimator | None:
    """Among buyers, since someone who left may not have got as far as a bid."""
    rows = [(n, chat.haggling.first_bid is not None) for n, chat in enumerate(chats) if chat.won]
    if len(rows) < _LEAST_OF_EACH:
        return None
    chat, bid = _columns(rows)
    return lambda weights: {"bids.hagglers": _mean(bid, weights[chat])}


def _first_bids(chats: Sequence[Evidence]) -> Estimator | None:
    every = enumerate(chat.haggling for chat in chats)
    rows = [(n, 1 - each.first_bid / each.terms.list_price) for n, each in every if each.first_bid]
    if len(rows) < LEAST_CASES:
        return None
    chat, discount = _columns(rows)

    def fitted(weights: Array) -> Numbers:
        mean = _mean(discount, weights[chat])
        return {
            "bids.opening": mean,
            "bids.opening_spread": _mean((discount - mean) ** 2, weights[chat]) ** 0.5,
        }

    return fitted


def _concessions(chats: Sequence[Evidence], after_cut: bool) -> Estimator | None:
    every = [(n, step) for n, chat in enumerate(chats) for step in chat.haggling.concessions]
    rows = [(n, step.share) for n, step in every if step.after_cut == after_cut]
    if len(rows) < LEAST_CASES:
        return None
    chat, share = _columns(rows)
    name = "bids.concession" if after_cut else "bids.concession_unmoved"
    return lambda weights: {name: _mean(share, weights[chat])}


def _acceptance(chats: Sequence[Evidence]) -> Estimator | None:
    """An offer is taken if it is within the limit, and then by a chance that falls with the gap."""
    rows = []
    for n, each in enumerate(chat.haggling for chat in chats):
        first, whole = each.first_bid or 0.0, each.terms.list_price
        for _, price, bid, accepted in each.offers:
            if bid is not None:
                reaches = (price - first) / (whole - first), (bid - first) / (whole - first)
                rows.append((n, (price - bid) / whole, *reaches, accepted))
    if (
        len(rows) < LEAST_CASES
        or not _LEAST_OF_EACH <= sum(row[-1] for row in rows) <= len(rows) - _LEAST_OF_EACH
    ):
        return None
    chat, gap, offered, bidden, taken = _columns(rows)

    def loss(values: Array, weights: Array) -> float:
        near, halving, reach, spread = values[0], math.exp(values[1]), values[2], math.exp(values[3])
        within = np.exp(log_ndtr((reach - offered) / spread) - log_ndtr((reach - bidden) / spread))
        chance = np.clip(within * expit(near - math.log(2) * gap / halving), 1e-4, 1 - 1e-4)
        return float(
            ((values - _PRIOR) ** 2).sum() / 8 - weights @ np.log(np.where(taken, chance, 1 - chance))
        )

    best = minimize(loss, _PRIOR, (np.ones(len(chat)),), bounds=_BOUNDS).x

    def fitted(weights: Array) -> Numbers:
        near, halving, reach, spread = minimize(loss, best, (weights[chat],), bounds=_BOUNDS, tol=1e-6).x
        limit = {"limit.reach": reach, "limit.reach_spread": math.exp(spread)}
        return limit | {"accept.near": expit(near), "accept.halving_gap": math.exp(halving)}

    return fitted


def _patience(chats: Sequence[Evidence]) -> Estimator | None:
    """A normal distribution, by maximum likelihood. One who stayed had at least the patience it spent."""
    spent, stayed = _columns([(chat.patience_spent, not chat.left) for chat in chats])
    if (~stayed).sum() < _LEAST_OF_EACH:
        return None
    bounds = [(0.5, 200), (math.log(0.3), math.log(100))]

    def loss(values: Array, weights: Array) -> float:
        z = (spent - values[0]) / math.exp(values[1])
        return float(-weights @ np.where(stayed, log_ndtr(-z), -(z**2) / 2 - values[1]))

    def fitted(weights: Array) -> Numbers:
        turns, spread = minimize(loss, [spent.mean() + 1, 1], (weights,), bounds=bounds, tol=1e-6).x
        return {"patience.turns": turns, "patience.spread": math.exp(spread)}

    return fitted


def _concerns(chats: Sequence[Evidence], names: Sequence[str]) -> Estimator:
    """A concern's weight is the share of deals that go missing when it is left unanswered."""
    won = np.array([chat.won for chat in chats])
    answered = {name: np.array([chat.answered.get(name) is True for chat in chats]) for name in names}
    passed = {name: np.array([chat.answered.get(name) is False for chat in chats]) for name in names}

    def fitted(weights: Array) -> Numbers:
        overall = _mean(won, weights)

        def deal_rate(among: Array) -> float:
            """Drawn towards the overall rate, so that a rare concern gets little weight."""
            return float((weights @ (among & won) + LEAST_CASES * overall) / (weights @ among + LEAST_CASES))

        shares = {f"concerns.share.{name}": _mean(answered[name] | passed[name], weights) for name in names}
        lost = {name: 1 - deal_rate(passed[name]) / max(1e-9, deal_rate(answered[name])) for name in names}
        weighed = {f"concerns.weight.{name}": min(1.0, max(0.0, share)) for name, share in lost.items()}
        return {"concerns.count": sum(shares.values())} | shares | weighed

    return fitted
