"""The operator's list of news feeds."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, HttpUrl, ValidationError, model_validator

from poc import BadInput
from poc.errors import describe_invalid
from poc_trenches.content.documents import DATA, Document, read_document
from poc_trenches.content.theatre import Id, check_distinct
from poc_trenches.moves import Name

VARIABLE = "TRENCHES_FEEDS"


class Feed(Document):
    id: Id
    url: HttpUrl
    name: Name = ""
    readers: tuple[Id, ...] = Field((), max_length=32)
    """The entities that receive its items. Empty means all."""
    every_s: float = Field(60, ge=0)
    """Live mode asks no more often than this, however quickly the session steps."""

    @property
    def title(self) -> str:
        return self.name or self.id

    def reaches(self, seat: str) -> bool:
        return not self.readers or seat in self.readers


class FeedList(Document):
    format_version: Literal[1] = 1
    feeds: tuple[Feed, ...] = Field(max_length=32)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        check_distinct("feed", [feed.id for feed in self.feeds])
        return self


def operator_feeds() -> tuple[Feed, ...] | None:
    """From a file or a list of URLs. None if the operator has said nothing."""
    if os.environ.get("TRENCHES_DISABLE_RSS", "").strip().lower() in ("1", "true", "yes", "on"):
        return ()
    if not (given := os.environ.get(VARIABLE, "").strip()):
        return None
    if "://" not in given:
        return read_document(FeedList, Path(given).expanduser()).feeds
    urls = re.split(r"[\s,;]+(?=\w+://)", given.strip(",;"))
    try:
        return FeedList.model_validate(
            {"feeds": [{"id": f"feed_{n}", "url": u} for n, u in enumerate(urls, 1)]}
        ).feeds
    except ValidationError as error:
        raise BadInput(f"{VARIABLE}: {describe_invalid(error)}") from None


def default_feeds() -> tuple[Feed, ...]:
    return read_document(FeedList, DATA / "feeds.toml").feeds
