"""The blind sample as a CSV file that a person fills in with a spreadsheet."""

from __future__ import annotations

import codecs
import csv
import re
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from poc.errors import BadInput
from poc.files import csv_rows, replacing
from poc.files.printable import printable
from poc.judges.labels import LabelItem

_MAX_BYTES = 64 * 2**20
_CELL = 30_000
"""A spreadsheet's cell holds 32,767 characters, so a longer transcript goes on in the next column."""
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def write_sample(path: Path, items: Sequence[LabelItem]) -> None:
    """Write the items, with the labels that they already have. An existing file is never replaced."""
    if path.exists():
        raise BadInput(f"{path} exists, and may hold someone's labels. Give another name, or delete it.")
    rows = []
    for item in items:
        text = str(item.transcript)
        cells = [text[start : start + _CELL] for start in range(0, len(text), _CELL)]
        label = "" if item.label is None else "yes" if item.label else "no"
        rows.append([item.id, item.check, item.question, label, *cells])
    header = ["id", "check", "question", "label", "transcript"]
    header += ["transcript, continued"] * (max(map(len, rows)) - len(header))
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *([_as_text(cell) for cell in row] for row in rows)])


def _as_text(cell: str) -> str:
    return ("'" if cell.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(cell)


def read_labels(path: Path) -> tuple[dict[str, bool], int]:
    """The labels by id, and the number of rows left blank above the last label."""
    # A spreadsheet may put a title above the header, as Numbers does with the table's name.
    rows = list(dropwhile(lambda row: not {"id", "label"} <= set(_names(row[1])), _rows(path)))
    if not rows:
        raise BadInput(f"{path} needs the columns id and label, as in the CSV file that --sample writes.")
    header = _names(rows[0][1])
    labels: dict[str, bool] = {}
    blank = skipped = 0
    for number, row in rows[1:]:
        cells = dict(zip(header, row, strict=False))
        id, answer = cells.get("id", "").strip().lower(), cells.get("label", "").strip()
        if not answer:
            blank += 1
            continue
        if (label := _ANSWERS.get(answer.lower())) is None:
            raise BadInput(f"{path}, row {number}: the label is {answer!r:.40}. Write yes, no or nothing.")
        if not id:
            raise BadInput(f"{path}, row {number}: there is a label but no id.")
        if labels.setdefault(id, label) != label:
            raise BadInput(f"{path}, row {number}: {id} is labelled both yes and no.")
        skipped = blank
    if not labels:
        raise BadInput(f"{path} has no labels yet. Write yes or no in its label column.")
    return labels, skipped


def _names(row: list[str]) -> list[str]:
    return [name.strip().lower() for name in row]


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """The rows that are not empty, with their numbers in a spreadsheet."""
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > _MAX_BYTES:
        raise BadInput(
            f"{path} is over the limit of {_MAX_BYTES / 2**20:g} MiB. Keep only its id and label columns."
        )
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadInput(f"{path} is a workbook. Save it as CSV.")
    # Ids and labels are ASCII, so it does no harm if the rest was saved in a local encoding.
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    lines = text.lower().splitlines()
    header = next((line for line in lines if {"id", "label"} <= set(re.findall(r"\w+", line))), "")
    rows = csv_rows(text, max(",;\t", key=header.count), path)
    return [(number, row) for number, (_, row) in enumerate(rows, 1) if any(map(str.strip, row))]
