"""Reads a file of labelled texts: CSV, JSON or JSON Lines."""

from __future__ import annotations

import io
import json
import logging
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from poc.errors import BadInput, Unknown
from poc.files import csv_rows, misspelt_keys, read_json_values, read_text
from poc.reading.question import Question

MAX_CASES = 100_000
NONE = "none"
"""Stands for no label, where several may apply."""
SAME = "same"
"""Stands for the context of the case before."""
_MAX_BYTES = 64 * 2**20
_LABEL_COLUMNS = ("label", "labels")
_READ_COLUMNS = ("text", *_LABEL_COLUMNS, "context", "question")
_SEPARATORS = ",;\t|"


@attrs.frozen
class Case:
    text: str
    labels: frozenset[str]
    columns: Mapping[str, Any] = attrs.field(factory=dict)
    """Its other columns. A reader gets `context`, if that is an object."""

    def asked(self, question: Question) -> Question:
        """The question with this case's context."""
        context = self.columns.get("context")
        return question.given(**context) if isinstance(context, dict) else question


def read_cases(
    path: Path, questions: Sequence[Question], only: str | None = None
) -> list[tuple[Question, list[Case]]]:
    """The file's cases by question: the one in their `question` column, or else the one with their labels.

    `only` is the id of the one question whose cases are wanted.
    """
    rows = list(_json_rows(path) if path.suffix.lower() in (".json", ".jsonl") else _csv_rows(path))
    if not 0 < len(rows) <= MAX_CASES:
        raise BadInput(f"{path} has {len(rows):,} cases. It needs from 1 to {MAX_CASES:,}.")
    for warning in misspelt_keys((row for _, row in rows), ("context", "question"), str(path)):
        logging.getLogger(__name__).warning("%s", warning)
    groups: dict[str, list[tuple[str, dict[str, Any]]]] = {}
    context = None
    for place, row in rows:
        if not isinstance(row.get("text"), str) or not row["text"].strip() or _label_cell(row) is None:
            raise BadInput(f"{path}, {place}: every case needs a text and a label.")
        if "context" in row:
            row["context"] = context = _context(row["context"], context, f"{path}, {place}")
        groups.setdefault(_plain(row.get("question") or ""), []).append((f"{path}, {place}", row))
    found = []
    for name, group in groups.items():
        question = _question_of(name or _plain(only or ""), [row for _, row in group], questions, path)
        if only in (None, question.id):
            found.append((question, [_case(row, question, place) for place, row in group]))
    return found


def _context(cell: Any, before: Any, place: str) -> Any:
    if not isinstance(cell, str):
        return cell
    if _plain(cell) == SAME:
        return before
    try:
        return json.loads(cell) if cell.lstrip().startswith("{") else cell
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{place}: the context is not a JSON object: {error}.") from None


def _case(row: dict[str, Any], question: Question, place: str) -> Case:
    known = _names(question)
    given = _labels(row, known)
    for name in given - known.keys():
        raise BadInput(f"{place}: {Unknown.among(f'{question.id} label', name, question.labels)}")
    labels = frozenset(filter(None, map(known.get, given)))
    if len(labels) != 1 and not question.multiple:
        raise BadInput(f"{place}: the question {question.id} takes exactly one label, not {len(labels)}.")
    case = Case(row["text"].strip(), labels, {name: value for name, value in row.items() if name != "text"})
    try:
        case.asked(question).given_evidence()
    except BadInput as error:
        raise BadInput(
            f'{place}: {error} Add a context such as {{"{question.evidence}": ["..."]}}.'
        ) from None
    return case


def _question_of(
    name: str, rows: list[dict[str, Any]], questions: Sequence[Question], path: Path
) -> Question:
    named = [question for question in questions if name in ("", _plain(question.id))]
    if not named:
        raise BadInput(f"{path}: {Unknown.among('question', name, {question.id for question in questions})}")
    shared = {question: _labels_in_common(rows, _names(question)) for question in named}
    best = [question for question, count in shared.items() if count == max(shared.values())]
    if len(ids := dict.fromkeys(question.id for question in best)) > 1:
        raise BadInput(
            f"The labels in {path} do not show its question. Choose with --question: {', '.join(ids)}."
        )
    if len(best) > 1:
        raise BadInput(
            f"Several simulators ask the question {best[0].id}. Name one: poc exam READER SIMULATOR."
        )
    return best[0]


def _labels_in_common(rows: list[dict[str, Any]], known: Mapping[str, object]) -> int:
    return len({label for row in rows for label in _labels(row, known)} & known.keys())


def _names(question: Question) -> dict[str, str | None]:
    """The label that each name in a file stands for."""
    names: dict[str, str | None] = {NONE: None} if question.multiple else {}
    return names | {
        _plain(name): id for id, label in question.labels.items() for name in (*label.aliases, id)
    }


def _label_cell(row: Mapping[str, Any]) -> Any:
    return next((row[name] for name in _LABEL_COLUMNS if name in row), None)


def _labels(row: Mapping[str, Any], known: Container[str]) -> set[str]:
    cell = _label_cell(row)
    if _plain(cell) in known:  # A name may have a space in it.
        return {_plain(cell)}
    return set(map(_plain, cell if isinstance(cell, list) else re.split(r"[,;|\s]+", str(cell)))) - {""}


def _plain(name: object) -> str:
    return str(name).strip().casefold()


def _json_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Objects with `text` and `label`, alone or in a list, or one object of texts by label."""
    rows: list[Any] = []
    for value in read_json_values(path):
        if isinstance(value, dict) and all(isinstance(texts, list) for texts in value.values()):
            rows += [{"label": label, "text": text} for label, texts in value.items() for text in texts]
        else:
            rows += value if isinstance(value, list) else [value]
    for number, row in enumerate(rows, 1):
        yield f"case {number}", {_plain(k): v for k, v in row.items()} if isinstance(row, dict) else {}


def _csv_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The header is the first line that names both columns, and it shows the separator."""
    lines = io.StringIO(read_text(path, _MAX_BYTES))
    for above, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            header = [_plain(cell).strip('"') for cell in line.split(separator)]
            if "text" in header and not set(header).isdisjoint(_LABEL_COLUMNS):
                if repeated := [name for name in _READ_COLUMNS if header.count(name) > 1]:
                    raise BadInput(f"{path}, line {above}: two columns are named {repeated[0]}. Rename one.")
                yield from _table_rows(path, header, csv_rows(lines.read(), separator, path, above + 1))
                return
    raise BadInput(f"{path} needs a header with the columns text and label.")


def _table_rows(
    path: Path, header: list[str], table: Iterator[tuple[int, list[str]]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, cells in table:
        if any(map(str.strip, cells[len(header) :])):
            raise BadInput(
                f"{path}, line {number}: there are more cells than columns. "
                "Put a text in double quotes, and double any inside it."
            )
        if any(map(str.strip, cells)):
            yield f"line {number}", dict(zip(header, cells, strict=False))
