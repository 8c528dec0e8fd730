"""Fact sheets: what is true of a product and its terms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from poc import BadInput
from poc.files import read_data, read_text

MOST_FACTS, MOST_FACT_CHARS = 200, 500
GENERAL = "general"
"""The heading of facts that were given without one."""
_HEADING = re.compile(r"#{1,6}\s+(.{0,80}[^\s#:])[\s#:]*|\[([\w -]+)\]|([^\W\d][\w &/-]{0,39}):")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)])\s+")
_UNSAID = re.compile(r"<!--(?s:.*?)(?:-->|\Z)|^\|.*\n\|[ :|-]+$", re.MULTILINE)
_WRAPPED = re.compile(r"(?<=[^\s.!:])\n[ \t]+(?=[^\s*•\d-])")
_FRAGMENT_WORDS = 8
_TEXT_SUFFIXES = ("", ".txt", ".md")


@dataclass(frozen=True, slots=True)
class Fact:
    text: str
    about: str = GENERAL
    """Its heading. If that names a concern, the fact answers it."""


def _checked(value: Any) -> dict[str, list[str]]:
    """A sheet as lists of sentences under headings, from that form or from one list."""
    table = {} if value is None else value if isinstance(value, Mapping) else {GENERAL: value}
    sheet: dict[str, list[str]] = {}
    for heading, facts in table.items():
        name, under = name_of(heading), "" if heading == GENERAL else f" under {str(heading)[:40]!r}"
        for number, fact in enumerate(facts if isinstance(facts, list | tuple) else [facts], 1):
            if not isinstance(fact, str):
                raise ValueError(
                    f"fact {number}{under} is {repr(fact)[:40]}, but must be a sentence in quotes"
                )
            if len(fact) > MOST_FACT_CHARS:
                raise ValueError(
                    f"fact {number}{under} is over {MOST_FACT_CHARS} characters. Split it into sentences"
                )
            if fact.strip():
                sheet.setdefault(name, []).append(" ".join(fact.split()))
    if (count := sum(map(len, sheet.values()))) > MOST_FACTS:
        raise ValueError(f"there are {count:,} facts, and the limit is {MOST_FACTS}")
    return sheet


FactSheet = Annotated[dict[str, list[str]], BeforeValidator(_checked)]


def name_of(heading: object) -> str:
    """A heading or a value, spelled as a concern's name is: `Too expensive` gives `too_expensive`."""
    return "_".join(str(heading).lower().replace("-", " ").split())


def facts_in(sheets: Iterable[Mapping[str, Iterable[str]]]) -> tuple[Fact, ...]:
    """The facts of these sheets, each once. Headings are sorted, since a database may reorder keys."""
    found = {text: about for sheet in sheets for about in sorted(sheet) for text in sheet[about]}
    return tuple(map(Fact, found, found.values()))


def by_heading(facts: Iterable[Mapping[str, str]]) -> dict[str, list[str]]:
    """The sheet behind the `_facts` that an engine is given."""
    sheet: dict[str, list[str]] = {}
    for fact in facts:
        sheet.setdefault(fact["about"], []).append(fact["text"])
    return sheet


def read_fact_sheet(path: Path) -> dict[str, list[str]]:
    """Read a text or Markdown file with one fact a line, or a TOML or JSON file of lists."""
    if path.suffix.lower() in _TEXT_SUFFIXES:
        content: Any = _lines_by_heading(read_text(path))
    elif path.suffix.lower() in (".toml", ".json"):
        content = read_data(path)
        if isinstance(content, dict):
            if content.pop("format_version", 1) not in (1, "1"):
                raise BadInput(f"{path}: format_version must be 1. Upgrade Strategist to read a later one.")
            content = content["facts"] if content.keys() == {"facts"} else content
    else:
        raise BadInput(f"{path}: save the facts as .txt or .md, one a line, or as .toml or .json.")
    try:
        sheet = _checked(content)
    except ValueError as error:
        raise BadInput(f"{path}: {error}.") from None
    if not sheet:
        raise BadInput(f"{path} holds no facts. Write one sentence a line, such as: Delivery is free.")
    return sheet


def _lines_by_heading(text: str) -> dict[str, list[str]]:
    """Leaves out comments and a table's header, and joins an indented line to the one before it."""
    text = _WRAPPED.sub(" ", _UNSAID.sub("", text.replace("**", "")))
    sheet: dict[str, list[str]] = {}
    heading = GENERAL
    for line in map(str.strip, text.splitlines()):
        if found := _HEADING.fullmatch(line):
            heading = next(filter(None, found.groups()), GENERAL)
        elif any(map(str.isalnum, line)):
            fact = ": ".join(filter(None, map(str.strip, _BULLET.sub("", line).split("|"))))
            # "Accidental damage" means nothing without its heading, "Not covered".
            is_fragment = heading != GENERAL and fact[-1] not in ".!" and len(fact.split()) <= _FRAGMENT_WORDS
            sheet.setdefault(heading, []).append(f"{heading}: {fact}" if is_fragment else fact)
    return sheet
