"""Reads CSV, TSV, xlsx and JSON Lines into columns of text."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

import attrs

from poc import BadInput
from poc.errors import Unknown
from poc.files import clean_text, csv_rows, read_json_values
from poc_sales.importing.columns import WantedColumns, folded
from poc_sales.importing.nested import conversations_in, messages_in

MAX_BYTES = 256 * 2**20
_HEADER_WITHIN = 30  # rows
_SEPARATORS = ",\t;|"
_JSON = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (".xlsx", ".xlsm")
_SHOWN = 20

Row = tuple[int, list[str]]
"""A row's number as the user sees it, and its cells."""


@attrs.frozen
class _Grid:
    """One way to read a file: a sheet, or the text under one separator."""

    place: str
    """The prefix of a row's location in error messages, such as `chats.csv, line`."""
    rows: Iterator[Row]


@attrs.frozen
class ExportTable:
    path: Path
    place: str
    header: list[str]
    fields: dict[str, int]
    rows: list[Row]

    def column(self, name: str) -> list[str]:
        """A field's cells, all empty if the table lacks it."""
        place = self.fields.get(name)
        return [""] * len(self.rows) if place is None else [cells[place] for _, cells in self.rows]

    def title(self, name: str) -> str:
        return self.header[self.fields[name]]

    def where(self, index: int) -> str:
        return f"{self.place} {self.rows[index][0]}"


def read_table(
    path: Path, wanted: WantedColumns, *, encoding: str = "utf-8-sig", sheet: str | None = None
) -> ExportTable:
    """The rows under the first header that has the required fields. Raises `BadInput` if there is none."""
    suffix = path.suffix.lower()
    try:
        _check_size(path, path.stat().st_size)
        if suffix in _WORKBOOKS:
            grids = _sheets(path, sheet)
        else:
            grids = [_records(path, wanted.named)] if suffix in _JSON else _separated(path, encoding)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror or error}.") from None
    seen: list[list[str]] = []
    strays: list[BadInput] = []
    headed = ((grid, header) for grid in grids if (header := _header(grid, wanted, seen, strays)))
    found = list(islice(headed, 2 if suffix in _WORKBOOKS else 1))
    if not found:
        raise BadInput(" ".join(map(str, [_no_header(path, wanted, seen), *strays[:1]])))
    if len(found) > 1:
        places = " and ".join(grid.place.removesuffix(", row") for grid, _ in found)
        raise BadInput(f"{places} both have the columns. Pick one with --sheet NAME.")
    grid, header = found[0]
    rows = list(_body(grid, header, is_text=suffix not in (*_WORKBOOKS, *_JSON)))
    if not rows:
        raise BadInput(f"{path} has a header but no rows.")
    return ExportTable(path, grid.place, header, wanted.find(header), rows)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"{path} holds more than the limit of {MAX_BYTES // 2**20} MiB. Split it.")


def _header(
    grid: _Grid, wanted: WantedColumns, seen: list[list[str]], strays: list[BadInput]
) -> list[str] | None:
    """Find the header row, and advance `grid.rows` past it. Rows that are not it are added to `seen`."""
    try:
        for _, cells in islice(grid.rows, _HEADER_WITHIN):
            if not wanted.missing(cells):
                return cells
            seen.append(cells)
    except BadInput as error:
        strays.append(error)  # unless the quotes make sense under another separator
    return None


def _no_header(path: Path, wanted: WantedColumns, seen: list[list[str]]) -> BadInput:
    filled = [[cell for cell in cells if cell] for cells in seen if any(cells)]
    if not filled:
        return BadInput(f"{path} holds no table.")
    # A header has short cells. A message that is full of commas does not.
    best = max(filled, key=lambda row: (len(wanted.find(row)), sum(" " not in cell for cell in row)))
    lacks = ", and ".join(map(wanted.advice, wanted.missing(best)))
    columns = ", ".join(repr(cell[:30]) for cell in best[:_SHOWN])
    return BadInput(f"{path} has {lacks}. Its columns are {columns}.")


def _body(grid: _Grid, header: list[str], *, is_text: bool) -> Iterator[Row]:
    width = len(header)
    while not header[width - 1]:
        width -= 1
    titles = header[:width]
    for row in grid.rows:
        number, cells = row
        if len(cells) != width:
            if is_text and any(cells[len(header) :]):
                raise BadInput(
                    f"{grid.place} {number} has {len(cells)} cells under a header of {len(header)}. "
                    "Put quotes around text that holds the separator."
                )
            cells += [""] * (width - len(cells))
        if any(cells) and (cells[0] != titles[0] or cells[:width] != titles):
            yield row


def _separated(path: Path, encoding: str) -> list[_Grid]:
    advice = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
    try:
        text = path.read_bytes().decode(encoding)
    except UnicodeError:
        raise BadInput(f"{path} is not {encoding.removesuffix('-sig')} text. {advice}") from None
    except LookupError:
        raise BadInput(f"There is no text encoding called {encoding!r}.") from None
    if "\0" in text:
        raise BadInput(f"{path} is not {encoding.removesuffix('-sig')} text. {advice}")
    return [_Grid(f"{path}, line", _lines(path, text, separator)) for separator in _SEPARATORS]


def _lines(path: Path, text: str, separator: str) -> Iterator[Row]:
    for row in csv_rows(text, separator, path):
        for place, cell in enumerate(cells := row[1]):
            cells[place] = _with_plain_breaks(cell.strip()) if "\r" in cell else cell.strip()
        yield row


def _with_plain_breaks(cell: str) -> str:
    return cell.replace("\r\n", "\n").replace("\r", "\n")


def _sheets(path: Path, chosen: str | None) -> list[_Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(part.file_size for part in archive.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if chosen is None or folded(name) == folded(chosen)]
            if not names:
                raise Unknown.among(f"sheet of {path}", chosen, book.sheet_names)
            sheets = {name: book.get_sheet_by_name(name) for name in names}
    except (zipfile.BadZipFile, CalamineError):
        raise BadInput(
            f"{path} is not a workbook that can be read. Save it as xlsx, with no password."
        ) from None
    return [
        _Grid(f"{path}, sheet {name!r}, row", _numbered(sheet.iter_rows()))
        for name, sheet in sheets.items()
        if sheet.height
    ]


def _records(path: Path, named: Mapping[str, str]) -> _Grid:
    own = {name: named[name] for name in ("role", "text", "time") if name in named}
    spoken, values = WantedColumns(("role", "text"), ("time",), own), read_json_values(path)
    records: list[tuple[int, dict[str, Any]]] = []
    for number, value in enumerate([one for page in values for one in _listed(page, spoken)], 1):
        if not isinstance(value, dict):
            raise BadInput(f"{path}, record {number}: expected an object, found {repr(value)[:40]}.")
        records += [(number, message) for message in messages_in(value, number, spoken)]
    header = {folded(key): key for _, record in reversed(records) for key in record}
    by_name = ((number, {folded(key): cell for key, cell in record.items()}) for number, record in records)
    rows = ((number, [_text(record.get(name)) for name in header]) for number, record in by_name)
    return _Grid(f"{path}, record", chain([(0, list(header.values()))], rows))


def _listed(value: Any, spoken: WantedColumns) -> list[Any]:
    if isinstance(value, list):
        return value
    return conversations_in(value, spoken) if isinstance(value, dict) else [value]


def _numbered(rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    return ((number, [_text(cell) for cell in row]) for number, row in enumerate(rows, 1))


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    # JSON can hold a lone surrogate, which cannot be written as UTF-8.
    return "" if cell is None else clean_text(str(cell).strip())
