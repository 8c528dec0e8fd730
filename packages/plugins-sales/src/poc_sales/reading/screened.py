"""Regular expressions that rule most texts out in one pass, before `re` tries each alternative at each place.

The screen is the same pattern without its lookarounds and bounds on repetition, so it matches wherever the
pattern does. It runs on the finite automaton of Rust's `regex`, which pydantic has for checking strings.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Annotated

from pydantic import PlainValidator
from pydantic_core import SchemaValidator, core_schema

_PART = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])+\]|\(\?(?:<?[=!]|P<\w+>)|[()]|\{\d*,\d+\}")
_IS_TEXT = SchemaValidator(core_schema.str_schema(min_length=1)).isinstance_python
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")


class Screened:
    """A pattern without back-references, compiled only once some text has passed its screen."""

    def __init__(self, source: str, screened_as: str | None = None) -> None:
        self.source, self._screened_as = source, screened_as or source

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    @cached_property
    def _passes(self) -> Callable[[str], bool]:
        loose = core_schema.str_schema(
            pattern=f"(?m){_loosened(self._screened_as)}", regex_engine="rust-regex"
        )
        return SchemaValidator(loose).isinstance_python

    def may_match(self, text: str) -> bool:
        """True of every text in which the pattern is found, or in one of whose lines, and of few others."""
        return self._passes(text) or (not text.isascii() and _cannot_be_screened(text))

    def search(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text) if self.may_match(text) else None

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return self.pattern.sub(replacement, text) if self.may_match(text) else text


ScreenedField = Annotated[Screened, PlainValidator(lambda source: Screened(source))]
"""For a pattern in a content file."""


def any_of(patterns: Iterable[Screened]) -> Callable[[str], bool]:
    """One screen for several small patterns."""
    return Screened("|".join(f"(?:{pattern.source})" for pattern in patterns)).may_match


def _cannot_be_screened(text: str) -> bool:
    """Only `re` takes Turkish letters for an `i` in another case, and Rust cannot hold a lone surrogate."""
    return "İ" in text or "ı" in text or not _IS_TEXT(text)


def _loosened(source: str) -> str:
    kept, done, skipped_depth = [], 0, 0
    for found in _PART.finditer(source):
        part = found[0]
        if not skipped_depth:
            kept.append(source[done : found.start()])
        done = found.end()
        if skipped_depth or part in _LOOKAROUNDS:
            skipped_depth += (part[0] == "(") - (part == ")")
        elif part[0] == "(":
            kept.append("(" if part == "(" else "(?:")
        elif part[0] == "{":
            kept.append("*" if part[1] in "0," else "+")
        elif part != r"\b":
            kept.append(part)
    return "".join([*kept, source[done:]])
