"""Notices a server that turns down every call, in words that no rule knows to be fatal."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from poc.providers.errors import ProviderError

MOST_IN_A_ROW = 10


class Rejections:
    """Counts the calls to one model that ended as `bad_request` since the last that did not."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: set[object] = set()
        self._earlier: set[object] = set()
        self._count = 0

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Wrap one call. The rejection that makes too many is raised as the fatal kind `rejected`."""
        call, rejection = object(), None
        with self._lock:
            self._open.add(call)
        try:
            yield
        except ProviderError as error:
            rejection = error if error.kind == "bad_request" else None
            raise
        finally:
            if self._too_many(call, rejected=rejection is not None) and rejection:
                rejection.kind = "rejected"

    def _too_many(self, call: object, *, rejected: bool) -> bool:
        with self._lock:
            self._open.discard(call)
            self._count = self._count + 1 if rejected else 0
            if self._count == 1:
                self._earlier = set(self._open)
            # Rejections come back faster than answers, so calls that were already under way get their say.
            return self._count >= MOST_IN_A_ROW and self._earlier.isdisjoint(self._open)
