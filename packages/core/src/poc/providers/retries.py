"""The retry policy: which failures are retried, how often, and after what wait."""

from __future__ import annotations

import random
from collections import Counter

from poc.providers.errors import ProviderError

TRIES = {
    "rate_limit": 8,
    "overload": 4,
    "connection": 4,
    "aborted": 3,
    "connect_timeout": 3,
    "read_timeout": 2,
    "malformed": 2,
}
"""The number of failures of each kind at which a call gives up. Other kinds are never retried."""
MAX_ATTEMPTS = 8
FIRST_WAIT_S = 0.5
LONGEST_BACKOFF_S = 16.0
TOTAL_WAIT_S = 120.0

# A separate generator, so that a retry never shifts the random numbers of a user's seeded engine.
_jitter = random.Random()


class RetryBudget:
    """The attempts and waiting time that one call has left."""

    def __init__(self, max_attempts: int | None) -> None:
        self._max_attempts = max_attempts
        self._failures: Counter[str] = Counter()
        self._waited = 0.0

    def wait_after(self, error: ProviderError) -> float | None:
        """Seconds to wait before the next attempt, or None to give up."""
        self._failures[error.kind] += 1
        failures = self._failures[error.kind]
        if error.kind not in TRIES or self._failures.total() >= (self._max_attempts or MAX_ATTEMPTS):
            return None
        if self._max_attempts is None and failures >= TRIES[error.kind]:
            return None
        if error.retry_after is not None:
            wait = error.retry_after
        elif error.kind == "malformed":
            wait = 0.0
        else:
            wait = min(FIRST_WAIT_S * 2 ** min(failures - 1, 20), LONGEST_BACKOFF_S) * _jitter.uniform(0.5, 1)
        self._waited += wait
        return wait if self._waited <= TOTAL_WAIT_S else None
