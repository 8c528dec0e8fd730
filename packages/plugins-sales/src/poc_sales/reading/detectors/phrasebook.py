"""Compiles the patterns in the detectors' phrase files.

A pattern is a regular expression over the spelled-out words of `clauses.split`, and matches whole
words. `<name>` stands for any entry of the list with that name.
"""

from __future__ import annotations

import re

from pydantic import Field

from poc import BadInput
from poc.files import Content
from poc_sales.reading.screened import Screened

_REFERENCE = re.compile(r"(?<!\?P)<([a-z_]+)>")


class Vocabulary(Content):
    """What agreeing is called in one line of business. The grammar around it is in `stance.toml`."""

    act: list[str]
    """Plain verbs: buy, donate."""
    acting: list[str]
    acted: list[str]
    thing: list[str]
    """Nouns for what is on offer: policy, donation."""
    own_commit: list[str] = Field(default_factory=list)
    own_refuse: list[str] = Field(default_factory=list)
    rival: list[str] = Field(default_factory=list)
    """Names after which a commitment is a commitment to someone else."""


class Phrasebook:
    """Named lists of patterns that may refer to one another."""

    def __init__(self, lists: dict[str, list[str]]) -> None:
        self._lists = lists

    def source(self, template: str) -> str:
        return _REFERENCE.sub(lambda found: self._any_of(found[1]), template)

    def compile(self, template: str) -> re.Pattern[str]:
        return re.compile(rf"(?<![^ ])(?:{self.source(template)})(?![^ ])")

    def screened(self, template: str) -> Screened:
        """As `compile`, for a pattern that most texts lack."""
        source = self.source(template)
        return Screened(
            rf"(?<![^ ])(?:{source})(?![^ ])", f"(?:^| )(?:{source})(?: |$)".replace("[^ ]", r"[^ \n]")
        )

    def _any_of(self, name: str) -> str:
        if name not in self._lists:
            raise BadInput(f"A pattern refers to <{name}>, but no list of phrases has that name.")
        return "(?:" + (self.source("|".join(self._lists[name])) or "(?!)") + ")"
