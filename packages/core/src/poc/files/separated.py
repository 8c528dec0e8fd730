"""Splits CSV text into rows, and refuses a stray quote that would join several of them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from poc.errors import BadInput

_ADVICE = 'Put a text that holds a quote in quotes, and double the one inside: "a 27"" screen".'


def csv_rows(
    text: str, separator: str, origin: object, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Each row, empty ones included, with the line on which it starts. Raises `BadInput`, naming the line.

    `origin` is the file's name in errors. Quotes that do not enclose a whole cell stay in its text. Some
    errors can be told only after the last row, so read them all.
    """
    lines = _lines(text)
    rows: list[list[str]] = []
    spanning: list[tuple[int, int, list[str]]] = []
    try:
        for start, end, cells in _parsed(text, lines, separator):
            rows.append(cells)
            if end - start > 1:
                spanning.append((start, end, cells))
            yield first_line + start, cells
        _refuse_joined_rows(spanning, rows, lines, separator)
    except _StrayQuote as stray:
        index, cause = stray.args
        raise BadInput(f"{origin}, line {first_line + index}: {cause}. {_ADVICE}") from None


def _lines(text: str) -> list[str]:
    """`splitlines` is far the quickest, but also breaks at some characters that end no row."""
    if any(sign in text for sign in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"):
        return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    return text.splitlines(keepends=True)


class _StrayQuote(Exception):
    """Its arguments are the index of the line, and what is wrong there."""


def _parsed(text: str, lines: list[str], separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each row, after the indices of its first line and of the next row's."""
    start, offsets = 0, list[int]()
    while start < len(lines):
        rest, base = map(lines.__getitem__, range(start, len(lines))), start
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                end = base + reader.line_num
                yield start, end, cells
                start = end
        except csv.Error:
            offsets = offsets or [0, *accumulate(map(len, lines))]
            end, cells = _untidy_row(text, offsets[start], start, separator)
            yield start, end, cells
            start = end


def _untidy_row(text: str, position: int, line: int, separator: str) -> tuple[int, list[str]]:
    """The next line's index and the cells of a row that strict CSV refuses, if its meaning is plain."""
    within = rf"[^{re.escape(separator)}\r\n]"
    # Tab-separated files often leave quotes as they are, so there a single one is only a character.
    plain = rf"{within}*" if separator == "\t" else rf'(?:"[^"\r\n]*"|(?!")){within}*'
    cell = re.compile(rf' *+(?:"((?:[^"]|"")*+)" *(?!{within})|({plain}))')
    cells = []
    while found := cell.match(text, position):
        cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        if len(cells[-1]) > csv.field_size_limit():
            raise _StrayQuote(line, f"a cell is over the limit of {csv.field_size_limit():,} characters")
        line, position = line + _breaks(cells[-1]), found.end() + 1
        if not text.startswith(separator, found.end()):
            return line + 1, cells
    raise _StrayQuote(line, "a quote is opened, and is not closed at the end of a cell")


def _breaks(cell: str) -> int:
    return cell.count("\n") + cell.count("\r") - cell.count("\r\n")


def _refuse_joined_rows(
    spanning: Sequence[tuple[int, int, list[str]]], rows: list[list[str]], lines: list[str], separator: str
) -> None:
    """Refuse a cell whose lines look like rows of this file. Two stray quotes can make valid CSV.

    `spanning` has each row of several lines, after the indices of its first line and of the next row's.
    """
    values: set[tuple[int, str]] = set()
    for start, end, cells in spanning:
        column = next(column for column, cell in enumerate(cells) if _breaks(cell))
        if _could_be_rows(lines, start, end, separator, column):
            values = values or {pair for row in rows for pair in enumerate(row)}
            if _repeats_other_columns(cells[column], column, values, separator):
                raise _StrayQuote(start, "a quote is opened, and takes the rows below into its cell")


def _could_be_rows(lines: list[str], start: int, end: int, separator: str, column: int) -> bool:
    """Whether these lines have enough cells to reach the column, and end as a row does."""
    if any(line.strip() and line.count(separator) < max(1, column) for line in lines[start:end]):
        return False
    # Excel and Python end a row with CRLF, and a line within a cell with LF alone.
    row_ending = _ending(lines[end - 1]) or (_ending(lines[start - 1]) if start else "")
    return not row_ending or row_ending in map(_ending, lines[start : end - 1])


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _repeats_other_columns(cell: str, column: int, values: set[tuple[int, str]], separator: str) -> bool:
    """Whether a line of the cell, split as a row, has values that the file has in the same columns."""
    for number, line in enumerate(cell.splitlines()):
        # In prose a space follows each comma.
        pieces = re.split(f"{re.escape(separator)}(?! )", line)
        placed = enumerate(pieces, 0 if number else column) if len(pieces) > 1 else ()
        repeated = [piece for at, piece in placed if at != column and piece and (at, piece) in values]
        # One number proves nothing, as a line of prose may well start with one.
        if len(repeated) > 1 or any(map(str.isalpha, "".join(repeated))):
            return True
    return False
