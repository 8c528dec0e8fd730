"""Recognises the ids and field names that would tell an agent how a recorded conversation ended."""

from __future__ import annotations

import re
import uuid
from functools import lru_cache

_OUTCOME_WORDS = "won|wins?|lost|loss|lose|closed|churn|churned|converted|renewed|success|fail|failed|outcome"
_TELLING_ID = re.compile(rf"(?<![a-z])(?:{_OUTCOME_WORDS})(?![a-z])|^(?:[wlh]|sent)_", re.IGNORECASE)
_TELLING_KEY = re.compile(
    rf"(?<![a-z])(?:{_OUTCOME_WORDS}|result|scenario_id|diversity_bucket|reservation|hidden)(?![a-z])|^status$",
    re.IGNORECASE,
)


def id_tells(opp_id: str) -> bool:
    return bool(_TELLING_ID.search(opp_id))


@lru_cache(maxsize=1024)
def key_tells(key: str) -> bool:
    return bool(_TELLING_KEY.search(key))


def public_id(opp_id: str) -> str:
    """An id such as `WON_03` tells the ending, so the agent gets a stable stand-in."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, ascii(opp_id))) if id_tells(opp_id) else opp_id
