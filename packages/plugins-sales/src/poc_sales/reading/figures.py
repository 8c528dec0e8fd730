"""Finds the numbers in a message, however they are written, with the words around each."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from text_to_num import Token, alpha2digit, find_numbers  # type: ignore[import-untyped]

from poc.files import Content
from poc_sales.reading.currencies import CODES, MARK, NAMES, SIGNS, UNIT, is_code
from poc_sales.reading.screened import Screened
from poc_sales.word_sets import Words

THOUSANDS_OR_DECIMALS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!,|\.?\d)")
"""A figure such as 1.200, whose point may group thousands."""


class _Glossary(Content):
    measures: Words
    skipped: Words
    read_as: dict[str, Words]


_GLOSSARY = _Glossary.beside(__file__)
_ENGLISH = {word: cue for cue, words in _GLOSSARY.read_as.items() for word in words}
_SUFFIX = rf"(?:(?:{NAMES})\b|円|(?:{UNIT})(?!\d))"
_PERCENT = r"%|(?:per\ ?cent|pct|prozent|pour\ ?cent|por\ ciento)\b"
_FIGURE = re.compile(
    rf"""(?=[\d{SIGNS}a-z])(?:(?P<prefix>{UNIT})\ ?|(?<![\w.:/\#]))
    (?P<number>
        \d{{1,3}}(?:\ \d{{3}}){{1,3}}(?:[.,]\d\d?)?(?(prefix)(?!\d)|(?=\ ?{_SUFFIX}))
      | \d{{1,3}}(?:,\d\d){{0,3}}(?:[,.']\d{{3}}){{1,3}}(?:[.,]\d\d?)?(?!\d)
      | \d{{1,12}}(?:[.,]\d\d?)?(?!\d)
    )(?P<thousands>k\b)?
    (?:[ -]?(?:(?P<percent>{_PERCENT})|(?P<suffix>{_SUFFIX})))?""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(
    r"[.!?,;](?:\s+|$)|[\n()—]"
    r"|\s(?:[-–]|but|and|so|while|whereas|though|although|however|because|yet|aber|und|mais|et|pero|y)\s"
)
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[/×=→:]")
_MINUS_PERCENT = re.compile(r"(?<!\S)-(\d{1,2}%)")
_FRACTION_OFF = re.compile(r"\b(?:(?:a|one) (third|quarter|fifth|tenth) off|half(?: off|[ -]price))\b")
_PERCENT_OF = {None: 50, "third": 33.33, "quarter": 25, "fifth": 20, "tenth": 10}
_PHONE = re.compile(r"(?<![^\s(])(?:\d{3}-)+\d{4}\b")
_DIGIT = re.compile(r"\d")
_LINK = re.compile(r"https?://\S+")
_CAPITALS = re.compile(r"(?<![A-Z] )\b[A-Z]{3}(?= ?\d)|(?<=\d )[A-Z]{3}\b(?! [A-Z]{2})")
_HAS_CAPITALS = re.compile(r"[A-Z]{3}")
_ABBREVIATED = re.compile(r"\b(kr|rs|rp)\.(?= ?\d)")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u061c"))

_TOKEN = re.compile(r"[^\W\d_]+|[^\s-]")
_COUNTED = re.compile(
    rf"[ -](?:{NAMES}|per ?cent|off|(?:[\w-]+ ){{0,2}}(?:payments|instal+ments|months|parts))\b"
)
_UNIT_HINTS = (
    *("dollar", "buck", "euro", "pound", "quid", "shekel", "rupee", "yen", "franc", "kr", "zł"),
    *("cent", " off", "ments", "months", "parts", "hundred", "thousand"),
)
"""Finding spelled numbers is slow, so it is tried only on a text that has one of these."""
_HAS_UNIT_HINT = Screened("|".join(_UNIT_HINTS)).may_match
_NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thir|fif|twent|fort|hundred|thousand"
)
"""A word of every spelled number from 1 up starts with one of these, or ends in -illion."""
_HAS_NUMBER_WORD = Screened(f"(?:^|[^a-z])(?:{_NUMBER_WORDS})|illion").may_match
may_hold_money = Screened(
    rf"[$*\\]|[^\x00-\x7f‘’]|[A-Z]{{3}}|(?i:{NAMES}|(?:^|[^a-z]|\dk)(?:{CODES})(?:[^a-z]|$))"
).may_match
"""A quick test of text that `plain` has not prepared. If it is false, no figure has a currency."""
_SENTENCE_END = re.compile(r"\s*(?:[.!?]|$)")


class _Token(Token):  # type: ignore[misc]
    """A word or a sign, in the form that `find_numbers` takes."""

    def __init__(self, match: re.Match[str]) -> None:
        self.match = match

    def text(self) -> str:
        return self.match[0]


class Figure(NamedTuple):
    """`unit` is `%`, a currency as written, or empty. The words are those of the figure's own clause.

    German, French and Spanish words that bear on a price are given in English.
    """

    value: float
    unit: str
    lead: list[str]
    """Every word before it."""
    before: list[str]
    """The words since the previous figure."""
    after: list[str]
    """The words up to the next figure."""

    @property
    def is_measure(self) -> bool:
        """Whether the next word makes it a size, a time or a count. "900/month" is none."""
        is_monthly = self.after[:2] in (["/", "month"], ["/", "mo"])
        return not (is_monthly or _GLOSSARY.measures.isdisjoint(self.after[:1]))


@lru_cache(maxsize=2048)
def plain(text: str) -> str:
    """Lower case, with typographic variants, emphasis marks and links out of the way."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'").translate(_INVISIBLE)
    if _HAS_CAPITALS.search(text):
        text = _CAPITALS.sub(_marked, text)
    text = text.lower().replace("*", "").replace("\\n", "\n")
    return _LINK.sub("link", text) if "://" in text else text


@lru_cache(maxsize=2048)
def read_figures(text: str) -> list[Figure]:
    """The figures in text that `plain` has prepared, in order. The result is cached, so do not change it."""
    if _HAS_UNIT_HINT(text) and _HAS_NUMBER_WORD(text) and alpha2digit(text, "en", 0) != text:
        text = _in_digits(text)
    if " off" in text or "half" in text:
        text = _FRACTION_OFF.sub(lambda found: f"{_PERCENT_OF[found[1]]}% off", text)
    if not _DIGIT.search(text):
        return []
    text = _ABBREVIATED.sub(r"\1", text)
    if "-" in text:
        text = _PHONE.sub("phone", _MINUS_PERCENT.sub(r"\1 off", text))
    figures = []
    for clause in _CLAUSE_END.split(text):
        if not _DIGIT.search(clause):
            continue
        found = list(_FIGURE.finditer(clause))
        edges = [0, *(edge for match in found for edge in match.span()), len(clause)]
        gaps = [_WORD.findall(clause, edges[i], edges[i + 1]) for i in range(0, len(edges), 2)]
        if any(not _ENGLISH.keys().isdisjoint(gap) for gap in gaps):
            gaps = list(map(_in_english, gaps))
        lead: list[str] = []
        for index, match in enumerate(found):
            lead = lead[-20:] + gaps[index]
            value = _value(match["number"]) * (1000 if match["thousands"] else 1)
            unit = "%" if match["percent"] else match["prefix"] or match["suffix"] or ""
            figures.append(Figure(value, unit, lead, gaps[index], gaps[index + 1]))
    return figures


def read_sum(text: str) -> Figure | None:
    """The figure, if `text` is one amount or percentage and nothing else: "1.200,50 €", "EUR 1200"."""
    text = plain(text).strip()
    found = _FIGURE.fullmatch(text)
    is_fraction = found and re.fullmatch(r"0[.,]\d{3}", found["number"])  # 0.125 groups no thousands
    return read_figures(text)[0] if found and not is_fraction else None


def _marked(found: re.Match[str]) -> str:
    word = found[0]
    return MARK + word if not re.fullmatch(UNIT, word.lower()) and is_code(word) else word


def _in_english(words: list[str]) -> list[str]:
    words = [_ENGLISH.get(word, word) for word in words if word not in _GLOSSARY.skipped]
    return " ".join(words).replace("no can", "can't").split()


@lru_cache(maxsize=4096)
def _value(number: str) -> float:
    """Money has at most two decimals, so a separator before three digits groups thousands."""
    if number.isdigit():
        return float(number)
    from price_parser.parser import parse_number

    return float(parse_number(number.replace("'", "")) or 0)


def _in_digits(text: str) -> str:
    """Put digits in place of the spelled numbers that are sums or counts, and leave "the one you saw".

    A number counts if a unit follows it, or if it is round hundreds at the end of a sentence.
    """
    tokens = list(map(_Token, _TOKEN.finditer(text)))
    pieces, done = [], 0
    for number in find_numbers(tokens, "en", 0):
        start, end = tokens[number.start].match.start(), tokens[number.end - 1].match.end()
        is_round = number.value % 100 == 0 and _SENTENCE_END.match(text, end)
        if number.value and not number.is_ordinal and (is_round or _COUNTED.match(text, end)):
            before = text[done:start]
            pieces += [before[:-2] if before[-3:] in ("a ", " a ") else before, number.text]
            done = end
    return "".join([*pieces, text[done:]])
