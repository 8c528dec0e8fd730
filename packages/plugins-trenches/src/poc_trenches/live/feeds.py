"""The operator's list of news feeds."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, HttpUrl, ValidationError, model_validator

from poc import BadInput
from poc.errors import describe_invalid
from poc.files import Content
from poc_trenches.content import DATA
from poc_trenches.content.theatre import Id, check_distinct
from poc_trenches.moves import Name
from poc_trenches.settings import TrenchesSettings


class Feed(Content):
    id: Id
    url: HttpUrl
    name: Name = ""
    readers: tuple[Id, ...] = Field((), max_length=32)
    """The entities that receive its items. Empty means all."""
    every_s: float = Field(60, ge=0)
    """The least number of seconds between two fetches in live mode."""

    @property
    def title(self) -> str:
        return self.name or self.id

    def reaches(self, seat: str) -> bool:
        return not self.readers or seat in self.readers


class FeedList(Content):
    format_version: Literal[1] = 1
    feeds: tuple[Feed, ...] = Field(max_length=32)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        check_distinct("feed", [feed.id for feed in self.feeds])
        return self


def operator_feeds() -> tuple[Feed, ...] | None:
    """The feeds in `TRENCHES_FEEDS`, a file or a list of URLs. None if it is unset."""
    settings = TrenchesSettings.read()
    if settings.disable_rss:
        return ()
    if not (given := settings.feeds):
        return None
    if isinstance(given, str) and "://" not in given:
        return FeedList.read(Path(given).expanduser()).feeds
    urls = re.split(r"[\s,;]+(?=\w+://)", given.strip(",;")) if isinstance(given, str) else given
    try:
        return FeedList.model_validate(
            {"feeds": [{"id": f"feed_{n}", "url": u} for n, u in enumerate(urls, 1)]}
        ).feeds
    except ValidationError as error:
        raise BadInput(f"TRENCHES_FEEDS: {describe_invalid(error)}") from None


class Feeds:
    """The feeds that sessions use. They are read at server start, so that a bad list is reported then."""

    def __init__(self) -> None:
        self._own, self._default = operator_feeds(), FeedList.read(DATA / "feeds.toml").feeds

    def active(self, live: bool) -> tuple[Feed, ...]:
        """The operator's feeds if there are any, else the bundled ones in live mode only."""
        if self._own is not None:
            return self._own
        return self._default if live else ()
