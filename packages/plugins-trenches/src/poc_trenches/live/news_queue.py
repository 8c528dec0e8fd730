"""A session's news: each feed's status, the items already seen, and those queued for the next turns."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Literal

from pydantic import BaseModel, Field

from poc_trenches.live.feeds import Feed
from poc_trenches.live.fetching import MAX_ITEMS, FeedFailed, Fetched, Item, fetch
from poc_trenches.moves import Signal

MAX_QUEUED = 100
PER_TURN = 5
_REMEMBERED = 4 * MAX_ITEMS
_SAMPLES = 3

Results = list[tuple[Feed, Fetched | FeedFailed]]


class FeedStatus(BaseModel):
    """The result of the last fetch of one feed, and fingerprints of the items seen in it."""

    status: Literal["pending", "ok", "error"] = "pending"
    error: str | None = None
    asked_at: datetime | None = None
    fetched_at: datetime | None = None
    conditions: dict[str, str] = Field(default_factory=dict)
    samples: list[str] = Field(default_factory=list)
    items: int = 0
    seen: list[str] = Field(default_factory=list)


class NewsQueue(BaseModel):
    desks: dict[str, FeedStatus] = Field(default_factory=dict)
    queue: list[Signal] = Field(default_factory=list)
    delivered_at: dict[str, datetime] = Field(default_factory=dict)

    def status_of(self, feed: Feed) -> FeedStatus:
        return self.desks.get(feed.id) or FeedStatus()

    def due(self, feeds: Sequence[Feed], at_most_every_s: float) -> list[Feed]:
        now = datetime.now(UTC)
        return [
            feed
            for feed in feeds
            if not (asked := self.status_of(feed).asked_at)
            or (now - asked).total_seconds() >= max(feed.every_s, at_most_every_s)
        ]

    async def fetch_all(self, feeds: Sequence[Feed]) -> Results:
        """Fetch the feeds concurrently. Pass the results to `add` to keep them."""

        async def one(feed: Feed) -> tuple[Feed, Fetched | FeedFailed]:
            try:
                return feed, await fetch(feed, self.status_of(feed).conditions)
            except FeedFailed as error:
                return feed, error

        return await asyncio.gather(*map(one, feeds))

    def new_signals(self, results: Results, feeds: Sequence[Feed]) -> list[Signal]:
        """The items in these results that have not been seen yet. Nothing is changed."""
        trial, found = self.model_copy(deep=True), list[Signal]()
        trial.add(results, feeds, found.append)
        return found

    def add(self, results: Results, feeds: Sequence[Feed], is_relevant: Callable[[Signal], object]) -> None:
        """Update each feed's status and queue its new, relevant items. A full queue drops the oldest."""
        now = datetime.now(UTC)
        for feed, result in results:
            known = self.desks.setdefault(feed.id, FeedStatus())
            known.asked_at = now
            if isinstance(result, FeedFailed):
                known.status, known.error = "error", str(result)
                continue
            known.status, known.error, known.fetched_at, known.conditions = "ok", None, now, result.conditions
            if result.items is not None:
                known.items = len(result.items)
                known.samples = [item.signal.headline for item in result.items[:_SAMPLES]]
                self.queue += filter(is_relevant, self._unseen(feed, result.items, feeds))
        del self.queue[:-MAX_QUEUED]

    def next_signals(self) -> list[Signal]:
        return self.queue[:PER_TURN]

    def mark_delivered(self, signals: Sequence[Signal]) -> None:
        self.queue = [signal for signal in self.queue if signal not in signals]
        for signal in signals:
            self.delivered_at[signal.source] = datetime.now(UTC)

    def _unseen(self, feed: Feed, items: Sequence[Item], feeds: Sequence[Feed]) -> list[Signal]:
        """The new items, oldest first. One is not new if another feed gave it to the same readers."""
        wider = [f for f in feeds if not f.readers or (feed.readers and set(feed.readers) <= set(f.readers))]
        seen, fresh, fingerprints = {mark for other in wider for mark in self.status_of(other).seen}, [], []
        for item in reversed(items):
            own = [_fingerprint(f"{feed.id} {item.guid}"), _fingerprint(item.signal.headline.casefold())]
            if seen.isdisjoint(own):
                fresh.append(item.signal)
            seen.update(own)
            fingerprints += own
        known = self.desks[feed.id]
        known.seen = list(dict.fromkeys([*fingerprints, *known.seen]))[:_REMEMBERED]
        return fresh


def _fingerprint(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
