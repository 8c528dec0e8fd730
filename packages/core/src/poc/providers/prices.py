"""The user's price table: what a million tokens cost with each model."""

from __future__ import annotations

import csv
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from poc.errors import BadInput
from poc.files import csv_rows, misspelt_keys, read_data, read_text

PRICES_FORMAT = 1
MAX_FILE_BYTES = 5 * 2**20

_EXPECTED = "Each model needs an input and an output price, per million tokens."
_FILLER = re.compile(r"\b(per|1m|m|mtok|million|tokens?|price|cost|usd|eur|gbp)\b")
_OTHER_UNIT = re.compile(r"(per|/)\s*(token|1?\s*k|1[,. ]?000(?![,. ]?000)|thousand)\b", re.IGNORECASE)
_OTHER_UNIT_IN_NOTE = re.compile(rf"{_OTHER_UNIT.pattern}(?! *(?!token)[a-z])", re.IGNORECASE)
"""The same, unless it is about something else, as in "per 1K searches"."""
_SUMMARY_ROW = re.compile(r"(grand |sub-?)?(totals?|sum|average):?", re.IGNORECASE)
_FIELDS = {
    "model": "model",
    "model name": "model",
    "input": "input",
    "prompt": "input",
    "output": "output",
    "completion": "output",
    "cached input": "cached_input",
    "cached": "cached_input",
    "cache read": "cached_input",
    "cache write": "cache_write",
}

_Row = tuple[str, Iterable[tuple[Any, Any]]]
"""An entry's location for error messages, and its (label, value) pairs."""


@attrs.frozen
class Price:
    """A model's prices per million tokens."""

    input: float
    output: float
    cached_input: float | None = None
    cache_write: float | None = None

    def cost(
        self, input_tokens: int, output_tokens: int, cached_tokens: int = 0, written_tokens: int = 0
    ) -> float:
        """`cached_tokens` and `written_tokens` are parts of the input, and cost as much unless priced."""
        plain, total = input_tokens, output_tokens * self.output
        for tokens, price in ((cached_tokens, self.cached_input), (written_tokens, self.cache_write)):
            if price is not None:
                total += min(tokens, plain) * price
                plain -= min(tokens, plain)
        return (total + plain * self.input) / 1e6


def price_of(name: str, prices: Mapping[str, Price]) -> Price | None:
    """Look up a model's price by its full name, then without its provider, then as `provider/*`."""
    provider, _, model = name.strip().lower().partition("/")
    return prices.get(f"{provider}/{model}") or prices.get(model) or prices.get(f"{provider}/*")


def read_prices(source: Mapping[str, Any] | str | os.PathLike[str]) -> tuple[dict[str, Price], list[str]]:
    """A price table from a mapping, or a JSON, TOML or CSV file, and warnings about it.

    Raises `BadInput` if it is invalid.
    """
    name = "The price table" if isinstance(source, Mapping) else f"The price table {source}"
    prices: dict[str, Price] = {}
    labels: list[dict[str, bool]] = []
    try:
        if isinstance(source, Mapping):
            text, rows = str(source), _entries(source)
        else:
            path = Path(source).expanduser()
            text = read_text(path, MAX_FILE_BYTES)
            rows = _file_rows(path, text)
        for where, fields in rows:
            pairs = list(fields)
            labels.append({_field(label) or str(label): True for label, _ in pairs})
            model, price = _entry(where, pairs)
            if prices.setdefault(model, price) != price:
                raise ValueError(f"{where}: {model} is listed twice, with different prices.")
    except BadInput:
        raise
    except json.JSONDecodeError as error:
        raise BadInput(f"{name} is not valid JSON: {error}") from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise BadInput(f"{name} is wrong: {error}") from None
    if not prices:
        raise BadInput(f"{name} lists no model. {_EXPECTED}")
    misspelt = misspelt_keys(labels, {label.replace(" ", "_") for label in _FIELDS}, "the price table")
    unread = {label for row in labels for label in row if "cach" in label.lower() and not _field(label)}
    advice = "Prices for the prompt cache are named cached_input and cache_write."
    misspelt = misspelt or [f"The price table's {label!r} is not read. {advice}" for label in sorted(unread)]
    return prices, misspelt + _unit_warnings(text)


def _unit_warnings(text: str) -> list[str]:
    """Signs, anywhere in the table, that its prices are not all per million tokens in one currency."""
    found = []
    if unit := _OTHER_UNIT_IN_NOTE.search(text):
        found.append(f"The price table says {unit[0]!r}, but its prices are read as per million tokens.")
    if len(signs := [sign for sign in "$€£" if sign in text]) > 1:
        found.append(f"The price table has {' and '.join(signs)}, but its prices are read as one currency.")
    return found


def _file_rows(path: Path, text: str) -> Iterator[_Row]:
    if path.suffix.lower() == ".toml":
        return _entries(read_data(path, MAX_FILE_BYTES))
    if "\0" in text:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.")
    if path.suffix.lower() == ".json":
        # Unlike `read_data`, this allows a key to be repeated with the same value.
        return _entries(json.loads(text, object_pairs_hook=_without_conflicts))
    return _csv_rows(text, path)


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f"{key} is listed twice, with different values.")
    return found


def _entries(data: object) -> Iterator[_Row]:
    if isinstance(data, list):
        for n, fields in enumerate(data, 1):
            yield f"entry {n}", fields.items() if isinstance(fields, Mapping) else ()
        return
    if not isinstance(data, Mapping):
        raise ValueError(f"it must map model names to prices. {_EXPECTED}")
    if data.get("format_version", PRICES_FORMAT) != PRICES_FORMAT:
        raise ValueError(f"this release reads format {PRICES_FORMAT}, not {data['format_version']!r}.")
    for model, fields in data.items():
        if model != "format_version":
            yield repr(model), [("model", model), *(fields.items() if isinstance(fields, Mapping) else ())]


def _csv_rows(text: str, path: Path) -> Iterator[_Row]:
    """The rows of a CSV file. The separator is detected from the header, and lines above it are skipped."""
    lines = text.splitlines(keepends=True)
    for above, line in enumerate(lines):
        if unit := _OTHER_UNIT.search(line):
            raise ValueError(f"line {above + 1} says {unit[0]!r}. Give prices per million tokens.")
        for separator in ",;\t|":
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if {"model", "input", "output"} <= set(map(_field, header)):
                return _rows(csv_rows("".join(lines[above + 1 :]), separator, path, above + 2), header)
    raise ValueError("no line names the columns model, input and output. Prices are per million tokens.")


def _rows(table: Iterable[tuple[int, list[str]]], header: list[str]) -> Iterator[_Row]:
    model_column = [_field(label) for label in header].index("model")
    for number, cells in table:
        where = f"line {number}"
        if not "".join(cells).strip() or cells[0].startswith("#") or cells == header:
            continue
        if model_column < len(cells) and _SUMMARY_ROW.fullmatch(cells[model_column].strip()):
            continue
        if "".join(cells[len(header) :]).strip():
            raise ValueError(f"{where} has more cells than the header. Write decimals with a point.")
        yield where, zip(header, cells, strict=False)


def _field(label: object) -> str | None:
    """The field that a column label names. None for a label with another unit, such as "input per 1K"."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", str(label)).lower())
    if re.search(r"\bper token\b", words):
        return None
    return _FIELDS.get(" ".join(_FILLER.sub("", words).split()))


def _entry(where: str, given: Iterable[tuple[Any, Any]]) -> tuple[str, Price]:
    fields: dict[str, Any] = {}
    for label, value in given:
        if not (field := _field(label)) or value is None or not str(value).strip():
            continue
        if fields.setdefault(field, value) is not value:
            raise ValueError(f"{where} has two values for {field}.")
    if missing := [field for field in ("model", "input", "output") if field not in fields]:
        raise ValueError(f"{where} has no {' or '.join(missing)}. {_EXPECTED}")
    model = str(fields.pop("model")).strip().lower()
    return model, Price(**{field: _amount(value, f"{where}, {field}") for field, value in fields.items()})


def _amount(value: object, where: str) -> float:
    text = re.sub(r"[$€£]|USD|EUR|GBP", "", str(value)).strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"{where}: the comma in {value!r} is ambiguous. Write decimals with a point.")
    try:
        amount = float(text.replace(",", "."))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise ValueError(f"{where}: {str(value)[:40]!r} is not a price. Write a number such as 0.15.")
    return amount
