"""Finds the keys in a user's file that are near misses of known ones."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import zip_longest

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
_LONGEST_KEY = 80
_LETTERS_FOR_A_SLIP, _LETTERS_FOR_TWO = 4, 10
_MOST_WARNINGS = 10
_FORMS = frozenset({"file", "path", "name", "id", "list", "message", "msg", "text", "value"})
"""Last words that say only what form a value has, as in `domain_file` for `domain`."""


def misspelt_keys(tables: Iterable[object], known: Collection[str], where: str) -> list[str]:
    """A warning for each key that looks like a known one which its table lacks. Other keys get none.

    `where` names the tables, as in `misspelt_keys(scenarios, Scenario.model_fields, "the scenarios")`.
    """
    names = frozenset(known)
    found = Counter(pair for table in tables for pair in near_misses(table, names))
    return [
        f"Unknown key {key!r} in {where}{f' ({times:,} times)' if times > 1 else ''}. "
        f"Did you mean {meant!r}? As written, it is not read as that."
        for (key, meant), times in found.most_common(_MOST_WARNINGS)
    ]


def near_misses(table: object, known: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Each unknown key that looks like a known one which has no value in the table, and that known key."""
    if isinstance(table, Mapping):
        for key in table:
            if isinstance(key, str) and key not in known and len(key) <= _LONGEST_KEY:
                absent = (name for name in _alike(key, known) if table.get(name) is None)
                if meant := next(absent, None):
                    yield key, meant


@lru_cache(maxsize=4096)
def _alike(key: str, known: frozenset[str]) -> tuple[str, ...]:
    """The known keys that `key` may stand for, the closest first."""
    words = _words(key)
    gaps = {name: gap for name in known if (gap := _gap(words, _words(name))) is not None}
    return tuple(sorted(gaps, key=lambda name: (gaps[name], name)))


def _words(key: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(key)]


def _gap(given: list[str], known: list[str]) -> tuple[int, int] | None:
    """By how many words and letters two keys differ, or None if they are different keys."""
    if (slips := _slips("".join(given), "".join(known))) is not None:
        return 0, slips
    if given[:-1] == known and given[-1] in _FORMS:
        return 1, 0
    if (
        len(given) == len(known) == 1
        and len(given[0]) >= _LETTERS_FOR_A_SLIP
        and known[0].startswith(given[0])
    ):
        return 1, 0
    shared = sum(any(_is_same_word(word, other) for other in given) for word in known)
    extra, absent = max(0, len(given) - shared), len(known) - shared
    # Words were left out or reordered, or a long name has one that is wrong.
    return (extra + absent, 0) if (shared >= 2 and not extra) or (shared >= 3 and extra == 1) else None


def _is_same_word(one: str, other: str) -> bool:
    """Whether they differ only by a slip, or one abbreviates the other as `pct` does `percent`."""
    short, long = sorted((one, other), key=len)
    letters = iter(long)
    abbreviates = len(short) >= 3 and short[0] == long[0] and all(letter in letters for letter in short)
    return one == other or abbreviates or (len(long) > _LETTERS_FOR_A_SLIP and _slips(one, other) is not None)


def _slips(given: str, known: str) -> int | None:
    """How many typing errors turn one into the other, or None if it takes too many for their length."""
    allowed = (len(known) >= _LETTERS_FOR_A_SLIP) + (len(known) >= _LETTERS_FOR_TWO)
    if len(given) == len(known) < _LETTERS_FOR_TWO and given[1:] == known[1:]:
        allowed = 0  # `zone` and `tone`, or `sender` and `gender`, are different words
    return next((count for count in range(allowed + 1) if _is_within(given, known, count)), None)


def _is_within(one: str, other: str, slips: int) -> bool:
    """A slip is a letter that is wrong, added, missing or swapped with the next."""
    if one == other or not slips:
        return one == other
    same = next(at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b)
    one, other = one[same:], other[same:]
    skips = [(1, 1), (1, 0), (0, 1)]
    if one[:2] == other[:2][::-1]:
        skips.append((2, 2))
    return any(_is_within(one[a:], other[b:], slips - 1) for a, b in skips)
