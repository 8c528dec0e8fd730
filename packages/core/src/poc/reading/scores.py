"""Keeps readers' exam scores, so that a report can show them without running the exam.

A world ships a `scores.json` beside its cases. `poc exam` adds to one in the user's data folder.
"""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from pydantic import Field

from poc.files import Content, read_text, replacing
from poc.reading.exam import ExamResult
from poc.reading.question import Question
from poc.reading.reader import ChosenReader

_FILE = "scores.json"


class _ScoreFile(Content):
    format_version: int = Field(1, le=1)
    scores: dict[str, tuple[int, int]] = Field(default_factory=dict)
    """`[right, cases]`, by reader, its version, question and a hash of its wording and cases."""


def known_scores(reader: ChosenReader, questions: Sequence[Question]) -> dict[str, tuple[int, int]]:
    """`(right, cases)` for each question on whose own cases this version of the reader has been examined."""
    folders = dict.fromkeys([*(q.cases.parent for q in questions if q.cases), _user_folder()])
    known = {key: score for folder in folders for key, score in _stored(folder).items()}
    return {q.id: known[key] for q in questions if q.cases and (key := _key(reader, q)) in known}


def save_score(reader: ChosenReader, question: Question, result: ExamResult, *, ship: bool) -> None:
    """Store a score on the question's own cases: beside those cases with `ship`, else for this user.

    For the user, a score on a sample does not replace one on more cases.
    """
    assert question.cases
    folder, key = question.cases.parent if ship else _user_folder(), _key(reader, question)
    if not ship and known_scores(reader, [question]).get(question.id, (0, 0))[1] > result.cases:
        return
    replaced = f"{reader.name} {question.id} " if ship else key
    kept = {name: score for name, score in _stored(folder).items() if not name.startswith(replaced)}
    scores = dict(sorted({**kept, key: (result.right, result.cases)}.items()))
    with replacing(folder / _FILE) as partial:
        partial.write_text(_ScoreFile(scores=scores).model_dump_json(indent=1) + "\n", encoding="utf-8")


def _key(reader: ChosenReader, question: Question) -> str:
    assert question.cases
    cases = sha256((question.key + read_text(question.cases)).encode()).hexdigest()[:8]
    return f"{reader.name} {question.id} {reader.version} {cases}"


def _stored(folder: Path) -> dict[str, tuple[int, int]]:
    return _ScoreFile.read(folder / _FILE).scores if (folder / _FILE).is_file() else {}


def _user_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("strategist", appauthor=False)
