"""The figures of a calibration. They are stored in the pack, so their names are part of a format."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean, variance

from pydantic import BaseModel, ConfigDict

_Z = 1.96
_DIGITS = 3
_BINS = 10


class CalibrationModel(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class DetectorScore(CalibrationModel):
    """The accuracy of one detector. A figure is None if there are no cases to compute it from."""

    positives: int
    negatives: int
    recall: float | None
    specificity: float | None
    precision: float | None
    balanced_accuracy: float | None
    ci: tuple[float, float] | None
    """The 95% confidence interval of the balanced accuracy."""

    @classmethod
    def of(cls, pairs: Sequence[tuple[bool, bool]]) -> DetectorScore:
        """Score pairs of (the detector fired, it should have fired)."""
        hits = [fired for fired, truth in pairs if truth]
        passes = [not fired for fired, truth in pairs if not truth]
        balanced = ci = None
        if hits and passes:
            balanced = (fmean(hits) + fmean(passes)) / 2
            ci = _interval(balanced, (_share_variance(hits) + _share_variance(passes)) / 4)
        return cls(
            positives=len(hits),
            negatives=len(passes),
            recall=mean_of(hits),
            specificity=mean_of(passes),
            precision=mean_of([truth for fired, truth in pairs if fired]),
            balanced_accuracy=rounded(balanced),
            ci=ci,
        )


class Detectors(CalibrationModel):
    close: DetectorScore
    decline: DetectorScore

    @classmethod
    def of(cls, pairs: Sequence[tuple[str | None, str | None]]) -> Detectors:
        """Score pairs of (detected outcome, labelled outcome), each `won`, `lost` or None."""
        close, decline = ([(read == end, label == end) for read, label in pairs] for end in ("won", "lost"))
        return cls(close=DetectorScore.of(close), decline=DetectorScore.of(decline))


class CustomerScore(CalibrationModel):
    n: int
    errors: int
    agreement: float
    majority_baseline: float
    """The agreement of always guessing the commoner outcome."""
    auc: float | None
    auc_ci: tuple[float, float] | None
    real_win_rate: float
    simulated_win_rate: float
    optimism_bias: float
    """The simulated win rate less the real one."""
    real_reply_words: float
    simulated_reply_words: float
    real_final_price: float | None = None
    """The mean price of a deal, as a share of the list price."""
    simulated_final_price: float | None = None
    real_turns: float | None = None
    """The mean number of the agent's turns. A replay cannot go on for longer than its recording."""
    simulated_turns: float | None = None


class Bin(CalibrationModel):
    """One point of a reliability plot: offers with about the same simulated chance of a yes."""

    simulated: float
    real: float
    n: int


class NextMove(CalibrationModel):
    """Given the real chat so far, does the customer accept this offer? A figure is None without offers."""

    auc: float | None
    auc_ci: tuple[float, float] | None
    brier: float | None
    """The mean squared error of the simulated chance."""
    brier_baseline: float | None
    """That of always giving the real rate."""
    n: int
    reliability: list[Bin]

    @classmethod
    def of(cls, pairs: Sequence[tuple[float, bool]]) -> NextMove:
        """Score pairs of (the simulated chance, the real customer accepted)."""
        auc, auc_ci = auc_of([p for p, took in pairs if took], [p for p, took in pairs if not took])
        rate = fmean(took for _, took in pairs) if pairs else None
        groups = groupby(sorted(pairs), lambda pair: min(_BINS - 1, int(pair[0] * _BINS)))
        bins = [list(zip(*group, strict=True)) for _, group in groups]
        return cls(
            auc=auc,
            auc_ci=auc_ci,
            brier=mean_of([(chance - took) ** 2 for chance, took in pairs]),
            brier_baseline=None if rate is None else rounded(rate * (1 - rate)),
            n=len(pairs),
            reliability=[
                Bin(simulated=round(fmean(p), _DIGITS), real=round(fmean(took), _DIGITS), n=len(p))
                for p, took in bins
            ],
        )


def auc_of(won: Sequence[float], lost: Sequence[float]) -> tuple[float | None, tuple[float, float] | None]:
    """The chance that a won conversation outscores a lost one, ties counting half, and DeLong's interval."""
    if not (won and lost):
        return None, None
    beaten, beating = _shares_below(won, lost), _shares_below(lost, won)
    auc = fmean(beaten)
    if min(len(won), len(lost)) < 2:
        return rounded(auc), None
    return rounded(auc), _interval(auc, variance(beaten) / len(won) + variance(beating) / len(lost))


def _shares_below(scores: Sequence[float], others: Sequence[float]) -> list[float]:
    """For each score, the share of `others` that are lower. A tie counts half."""
    ranked = sorted(others)
    return [(bisect_left(ranked, score) + bisect_right(ranked, score)) / 2 / len(ranked) for score in scores]


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, _DIGITS)


def mean_of(values: Sequence[float]) -> float | None:
    return rounded(fmean(values)) if values else None


def _share_variance(values: Sequence[bool]) -> float:
    """The variance of a proportion. One success and one failure are added, so that it is never zero."""
    count = len(values) + 2
    share = (sum(values) + 1) / count
    return share * (1 - share) / count


def _interval(estimate: float, spread: float) -> tuple[float, float]:
    half = _Z * math.sqrt(spread)
    return round(max(0.0, estimate - half), _DIGITS), round(min(1.0, estimate + half), _DIGITS)
