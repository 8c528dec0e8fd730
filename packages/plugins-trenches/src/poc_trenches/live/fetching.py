"""Fetches one feed, with size and time limits, and parses its items as signals."""

from __future__ import annotations

import asyncio
import io
from collections.abc import Mapping

import attrs
from markupsafe import Markup

from poc import PocError
from poc_trenches.live.feeds import Feed
from poc_trenches.moves import Signal

MAX_BYTES = 4 * 2**20
MAX_ITEMS = 200
TIMEOUT_S = 10.0
_HEADLINE_CHARS = 300
_TAGS = 8
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class FeedFailed(PocError):
    """A feed could not be fetched or parsed. The message omits the URL, which may hold a key."""


@attrs.frozen
class Item:
    guid: str
    signal: Signal


@attrs.frozen
class Fetched:
    items: list[Item] | None
    """None if the feed has not changed."""
    conditions: dict[str, str]
    """The headers for the next conditional request."""


async def fetch(feed: Feed, conditions: Mapping[str, str]) -> Fetched:
    import aiohttp

    limits = aiohttp.ClientTimeout(total=TIMEOUT_S)
    try:
        async with (
            aiohttp.ClientSession(
                timeout=limits, trust_env=True, headers={"User-Agent": "Strategist"}
            ) as client,
            client.get(str(feed.url), headers=conditions, max_redirects=4) as reply,
        ):
            if reply.status == 304:
                return Fetched(None, dict(conditions))
            if reply.status != 200:
                raise FeedFailed(f"The feed answered HTTP {reply.status}.")
            body = bytearray()
            async for chunk in reply.content.iter_chunked(2**16):
                body += chunk
                if len(body) > MAX_BYTES:
                    raise FeedFailed(f"The feed is over the limit of {MAX_BYTES // 2**20} MiB.")
    except TimeoutError:
        raise FeedFailed(f"The feed did not answer within {TIMEOUT_S:g} s.") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise FeedFailed(f"The feed could not be fetched ({type(error).__name__}).") from None
    try:
        items = await asyncio.to_thread(read_items, feed, bytes(body), reply.headers.get("Content-Type", ""))
    except FeedFailed:
        raise
    except Exception as error:
        # feedparser has no error type of its own. It lets out whatever a malformed feed makes it raise.
        raise FeedFailed(f"The feed could not be parsed ({type(error).__name__}).") from error
    validators = {ask: reply.headers.get(told, "") for told, ask in _VALIDATORS.items()}
    # One with other bytes could be neither stored nor sent back as it came.
    return Fetched(items, {ask: value for ask, value in validators.items() if value and value.isascii()})


def read_items(feed: Feed, body: bytes, content_type: str) -> list[Item]:
    """Parse a feed's items, in the feed's order, which is usually newest first."""
    import feedparser

    parsed = feedparser.parse(io.BytesIO(body), response_headers={"content-type": content_type})
    if not parsed.get("version") and not parsed.entries:
        raise FeedFailed("The reply is not an RSS or Atom feed.")
    items = []
    for entry in parsed.entries[:MAX_ITEMS]:
        title = entry.get("title_detail") or entry.get("summary_detail") or {}
        text = title.get("value", "")
        headline = " ".join((Markup(text).striptags() if "html" in title.get("type", "") else text).split())
        tags = [tag["term"][:120] for tag in entry.get("tags", ())[:_TAGS] if tag.get("term")]
        if headline:
            signal = Signal(
                source=feed.id, headline=headline[:_HEADLINE_CHARS], tags=tuple(tags), audience=feed.readers
            )
            items.append(Item(entry.get("id") or entry.get("link") or headline, signal))
    return items
