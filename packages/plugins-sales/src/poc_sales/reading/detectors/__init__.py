"""Reads from English text whether a sale was closed, declined or abandoned."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path

from poc_sales.reading.detectors.endings import detect_agent_graceful_close, detect_agent_refusal
from poc_sales.reading.detectors.phrasebook import Vocabulary
from poc_sales.reading.detectors.stance import Stance, StanceReader

__all__ = ["detect_agent_graceful_close", "detect_agent_refusal", "detect_close_signal", "detect_decline"]


@cache
def _sales_reader() -> StanceReader:
    return StanceReader(Vocabulary.read(Path(__file__).with_name("sales.toml")))


@lru_cache(maxsize=1024)
def buyer_stance(text: str) -> Stance:
    """Whether a buyer's message says yes, says no or leaves the matter open."""
    return _sales_reader().read(text)


def detect_close_signal(text: str) -> bool:
    """Whether the customer commits to buying, now and without conditions."""
    return buyer_stance(text) is Stance.YES


def detect_decline(text: str) -> bool:
    """Whether the customer turns the sale down for good. An objection or a delay is not a decline."""
    return buyer_stance(text) is Stance.NO
