"""What a session knows of its feeds: their health, what it has seen, and the news that waits for a turn."""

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


class Desk(BaseModel):
    """One feed's."""

    status: Literal["pending", "ok", "error"] = "pending"
    error: str | None = None
    asked_at: datetime | None = None
    fetched_at: datetime | None = None
    conditions: dict[str, str] = Field(default_factory=dict)
    samples: list[str] = Field(default_factory=list)
    items: int = 0
    seen: list[str] = Field(default_factory=list)


class Newsroom(BaseModel):
    desks: dict[str, Desk] = Field(default_factory=dict)
    queue: list[Signal] = Field(default_factory=list)
    delivered_at: dict[str, datetime] = Field(default_factory=dict)

    def desk(self, feed: Feed) -> Desk:
        return self.desks.get(feed.id) or Desk()

    def due(self, feeds: Sequence[Feed], at_most_every_s: float) -> list[Feed]:
        now = datetime.now(UTC)
        return [
            feed
            for feed in feeds
            if not (asked := self.desk(feed).asked_at)
            or (now - asked).total_seconds() >= max(feed.every_s, at_most_every_s)
        ]

    async def ask(self, feeds: Sequence[Feed]) -> Results:
        """All at once. Nothing is kept until `file`."""

        async def one(feed: Feed) -> tuple[Feed, Fetched | FeedFailed]:
            try:
                return feed, await fetch(feed, self.desk(feed).conditions)
            except FeedFailed as error:
                return feed, error

        return await asyncio.gather(*map(one, feeds))

    def file(self, results: Results, feeds: Sequence[Feed], matters: Callable[[Signal], object]) -> None:
        """Queues each item that is new and that `matters`. When the queue is full, the oldest go."""
        now = datetime.now(UTC)
        for feed, result in results:
            desk = self.desks.setdefault(feed.id, Desk())
            desk.asked_at = now
            if isinstance(result, FeedFailed):
                desk.status, desk.error = "error", str(result)
                continue
            desk.status, desk.error, desk.fetched_at, desk.conditions = "ok", None, now, result.conditions
            if result.items is not None:
                desk.items = len(result.items)
                desk.samples = [item.signal.headline for item in result.items[:_SAMPLES]]
                self.queue += filter(matters, self._unseen(feed, result.items, feeds))
        del self.queue[:-MAX_QUEUED]

    def next_signals(self) -> list[Signal]:
        return self.queue[:PER_TURN]

    def mark_delivered(self, signals: Sequence[Signal]) -> None:
        self.queue = [signal for signal in self.queue if signal not in signals]
        for signal in signals:
            self.delivered_at[signal.source] = datetime.now(UTC)

    def _unseen(self, feed: Feed, items: Sequence[Item], feeds: Sequence[Feed]) -> list[Signal]:
        """Oldest first. A headline is old news if any feed that reaches all the same readers has had it."""
        wider = [f for f in feeds if not f.readers or (feed.readers and set(feed.readers) <= set(f.readers))]
        seen, fresh, marks = {mark for other in wider for mark in self.desk(other).seen}, [], []
        for item in reversed(items):
            own = [_mark(f"{feed.id} {item.guid}"), _mark(item.signal.headline.casefold())]
            if seen.isdisjoint(own):
                fresh.append(item.signal)
            seen.update(own)
            marks += own
        desk = self.desks[feed.id]
        desk.seen = list(dict.fromkeys([*marks, *desk.seen]))[:_REMEMBERED]
        return fresh


def _mark(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
