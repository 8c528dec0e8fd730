"""Puts each conversation's rows in the order in which they were sent."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise, repeat
from operator import itemgetter, sub

from poc import BadInput
from poc_sales.importing.tables import ExportTable

_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d+)?")
_NUMERIC_DATE = re.compile(
    r"(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?:,?[ T]+(\d\d?):(\d\d)(?::(\d\d))?\s?(?:([ap])m)?)?",
    re.IGNORECASE,
)
_DAY_OR_MONTH = re.compile(r"\d\d?[./-]\d\d?[./-]\d")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d[\d:.,]*[a-z ]*(?:[+-][\d:]+)?", re.IGNORECASE)
_SHORTEST_DATED = 12  # characters; a shorter cell has no room for both a day and a time
_HALF_A_DAY = 12 * 3600  # seconds
_EPOCH = datetime(1970, 1, 1)
_NO_DATE = datetime(2000, 1, 1)  # completes a bare time of day

Groups = Mapping[str, Sequence[int]]
Keys = Sequence[tuple[float | None, float | None]]
"""Each row's sequence number and time."""


def in_order(table: ExportTable, groups: Groups, dates: str | None = None) -> dict[str, list[int]]:
    """Sort each group's rows by the sequence column, then time, then file order. `dates` is `dmy` or `mdy`.

    Without `dates`, 01/02/2024 is refused only if the two readings would order some conversation differently.
    """
    steps = _steps(table)
    cells = written_times(table)
    used = [index for rows in groups.values() for index in rows]
    written = list(dict.fromkeys(filter(None, map(cells.__getitem__, used))))
    readings = [dates == "dmy"] if dates else [False, True]
    if not dates and not any(map(_DAY_OR_MONTH.match, {cell[:7] for cell in written})):
        readings = [False]
    orders, unread = [], []
    for day_first in readings:
        times = _moments(written, day_first)
        if None in times.values():
            unread.append(min(index for index in used if cells[index] and times[cells[index]] is None))
        else:
            keys = list(zip(steps, map(times.get, cells), strict=True))
            orders.append({name: _sorted(rows, keys) for name, rows in groups.items()})
            if all(map(_TIME_OF_DAY.fullmatch, written)):
                _check_midnight(table, groups, orders[-1], keys)
    if not orders:
        index = max(unread)
        raise BadInput(
            f"{table.where(index)}: {cells[index][:40]!r} is not a time that fits the rest of "
            f"{table.title('time')!r}. Write 2025-01-31 09:30, or keep the file's order with --time none."
        )
    for name, rows in orders[0].items():
        if rows != orders[-1][name]:
            index = next(a for a, b in zip(rows, orders[-1][name], strict=True) if a != b)
            raise BadInput(
                f"{table.where(index)}: {cells[index]!r} may have the day or the month first, and the order "
                "of the messages depends on it. Say which with --dates dmy or --dates mdy."
            )
    return orders[0]


def _check_midnight(table: ExportTable, groups: Groups, ordered: Groups, keys: Keys) -> None:
    """Times without a day would put 00:01 before 23:59. Refuse to move rows over such a gap."""
    for name, rows in ordered.items():
        timed = [(time, index) for index in rows if (time := keys[index][1]) is not None]
        for (earlier, index), (later, _) in pairwise(timed):
            if later - earlier > _HALF_A_DAY and rows != groups[name]:
                raise BadInput(
                    f"{table.where(index)}: conversation {name[:40]!r} may run past midnight, and its times "
                    "have no day. Add a date column, or keep the file's order with --time none."
                )


def written_times(table: ExportTable) -> list[str]:
    """Each row's time as text, joined with its day if that is in a separate column."""
    if "day" not in table.fields:
        return table.column("time")
    pairs = zip(table.column("day"), table.column("time"), strict=True)
    return [_with_day(day, time) if day else time for day, time in pairs]


def _with_day(day: str, time: str) -> str:
    lacks_day = len(time) < _SHORTEST_DATED or _TIME_OF_DAY.fullmatch(time)
    return f"{day.removesuffix(' 00:00:00')} {time}".strip() if lacks_day else time


def _steps(table: ExportTable) -> list[float | None]:
    if "order" not in table.fields:
        return [None] * len(table.rows)
    cells = table.column("order")
    if not all(_NUMBER.fullmatch(cell) for cell in cells if cell):
        return [None] * len(cells)  # such a column holds something else, like a job title or an id
    return [float(cell.replace(",", ".")) if cell else None for cell in cells]


def _sorted(rows: Sequence[int], keys: Keys) -> list[int]:
    own = [keys[index] for index in rows]
    with suppress(TypeError):  # a row lacks a key that another has
        if own == sorted(own):
            return list(rows)
    filled, step, time = [], 0.0, 0.0
    for index in rows:
        # A row without a key stays behind the row above it.
        own_step, own_time = keys[index]
        step, time = step if own_step is None else own_step, time if own_time is None else own_time
        filled.append(((step, time), index))
    if filled[0][0] > filled[-1][0] and all(a[0] >= b[0] for a, b in pairwise(filled)):
        filled.reverse()  # newest first, so messages of the same minute are too
    return [index for _, index in sorted(filled, key=itemgetter(0))]


def _moments(cells: list[str], day_first: bool) -> dict[str, float | None]:
    # Most exports have ISO times without a zone throughout, which can be read in bulk.
    with suppress(ValueError, TypeError):
        if all(":" in cell for cell in cells):
            since = map(sub, map(datetime.fromisoformat, cells), repeat(_EPOCH))
            return dict(zip(cells, map(timedelta.total_seconds, since), strict=True))
    return {cell: _moment(cell, day_first) for cell in cells}


def _moment(cell: str, day_first: bool) -> float | None:
    if ":" not in cell and _NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    try:
        moment = _parsed(cell, day_first)
        return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
    except (ValueError, OverflowError):
        return None


def _parsed(cell: str, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(cell.removesuffix(" UTC"))
    except ValueError:
        return _parsed_loosely(cell, day_first)


def _parsed_loosely(cell: str, day_first: bool) -> datetime:
    """dateutil is the last resort: it is slow, and may swap day and month."""
    if found := _NUMERIC_DATE.fullmatch(cell):
        first, second, year, hour, minute, seconds = (int(part or 0) for part in found.groups()[:6])
        day, month = (first, second) if day_first else (second, first)
        hour = hour % 12 + 12 * (found[7].lower() == "p") if found[7] else hour
        return datetime(year + 2000 * (year < 100), month, day, hour, minute, seconds)
    from dateutil import parser

    with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
        return parser.parse(
            cell[:80], default=_NO_DATE, dayfirst=day_first and bool(_DAY_OR_MONTH.match(cell))
        )
