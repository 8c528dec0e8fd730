"""Recognises the ids and field names that would tell an agent how a recorded conversation ended."""

from __future__ import annotations

import re
import uuid
from functools import lru_cache

_OUTCOME_WORDS = "won|wins?|lost|loss|lose|closed|churn|churned|converted|renewed|success|fail|failed|outcome"
_LEAKING_ID = re.compile(rf"(?<![a-z])(?:{_OUTCOME_WORDS})(?![a-z])|^(?:[wlh]|sent)_", re.IGNORECASE)
_LEAKING_KEY = re.compile(
    rf"(?<![a-z])(?:{_OUTCOME_WORDS}|result|scenario_id|diversity_bucket|reservation|hidden)(?![a-z])|^status$",
    re.IGNORECASE,
)


def id_leaks(opp_id: str) -> bool:
    return bool(_LEAKING_ID.search(opp_id))


@lru_cache(maxsize=1024)
def key_leaks(key: str, reasons: tuple[str, ...] = ()) -> bool:
    """`reasons` are the fields that the domain knows from the start, such as `churn_reason`."""
    return key not in reasons and bool(_LEAKING_KEY.search(key))


def public_id(opp_id: str) -> str:
    """The id that the agent sees. One that reveals the outcome, such as `WON_03`, is replaced by a hash."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, ascii(opp_id))) if id_leaks(opp_id) else opp_id
