"""Reads JSON Lines, or a JSON list, of conversations: each with an id, a score and OpenAI messages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from poc.errors import BadInput
from poc.files import misspelt_keys
from poc.store.ingest.messages import chat_messages
from poc.store.ingest.source import Entry
from poc.store.ingest.transcript import (
    Transcript,
    Transcripts,
    error_text,
    grade,
    id_of,
    score_of,
    table,
    trial_of,
)

# Beside a task's id, `id` usually names the one conversation, and would pair with nothing.
_IDS = ("scenario_id", "task_id", "id", "sample_id", "conversation_id")
_SCORES = ("score", "reward", "success", "passed", "won")
_MESSAGES = ("messages", "conversation", "transcript")
_TRIALS = ("trial", "repeat", "epoch")
_MEASURES = ("measures", "metrics", "scores")
_ATTRIBUTES = ("metadata", "attributes")
_OPTIONAL = (*_TRIALS, *_MEASURES, *_ATTRIBUTES, "error", "end_reason")
_READ = {*_IDS, *_MESSAGES, *_OPTIONAL, "tools"}


def read(entries: Sequence[Entry], id_field: str | None, score_field: str | None) -> Transcripts:
    # One choice for the whole file, so that a line which lacks its score is not read by another field.
    keys = {_plain(key) for entry in entries for key in table(entry.value)}
    id_field = id_field or next((name for name in _IDS if _plain(name) in keys), "id")
    score_field = score_field or next((name for name in _SCORES if name in keys), "score")
    found = []
    for entry in entries:
        with entry.read() as row:
            found.append(_transcript(entry, row, id_field, score_field))
    return Transcripts("messages", found, notes=_misspelt(entries, {id_field, score_field}))


def _misspelt(entries: Sequence[Entry], chosen: set[str]) -> tuple[str, ...]:
    """The near misses of optional fields. A misspelt `error` would turn a crash into a loss."""
    optional = {_plain(name): name for name in _OPTIONAL}
    others = {*map(_plain, (*_READ, *_SCORES, *chosen))} - optional.keys()
    rows = (
        {optional.get(_plain(key), key): True for key in table(entry.value) if _plain(key) not in others}
        for entry in entries
    )
    return tuple(misspelt_keys(rows, _OPTIONAL, "the file"))


def _transcript(entry: Entry, row: Mapping[str, Any], id_field: str, score_field: str) -> Transcript:
    fields = {_plain(key): value for key, value in row.items()}
    error = error_text(fields.get("error"))
    name = id_of(_field(row, id_field, "--id"), id_field)
    messages = next((fields[key] for key in _MESSAGES if fields.get(key) is not None), None)
    if not messages and not error:
        raise BadInput(f"there are no messages. Give them as a list under `messages`. It has: {_keys(row)}.")
    taken = {*map(_plain, _READ), _plain(id_field), _plain(score_field)}
    attributes = {key: value for key, value in row.items() if _plain(key) not in taken}
    measures = {name: value for key in _MEASURES for name, value in table(fields.get(key)).items()}
    return Transcript(
        entry=entry,
        id=name,
        trial=next((trial_of(fields[key], key) for key in _TRIALS if key in fields), None),
        messages=chat_messages(messages or []),
        score=None if error else score_of(_field(row, score_field, "--score"), score_field),
        error=error,
        ending=str(fields.get("endreason") or ""),
        measures={name: graded for name, value in measures.items() if (graded := grade(value)) is not None},
        attributes=attributes | {k: v for key in _ATTRIBUTES for k, v in table(fields.get(key)).items()},
    )


def _field(row: Mapping[str, Any], name: str, flag: str) -> Any:
    """The value of a field, which may be inside others: `result.score`."""
    value: Any = row
    for step in [name] if name in row else name.split("."):
        inside = {_plain(key): item for key, item in table(value).items()}
        if _plain(step) not in inside:
            raise BadInput(
                f"there is no {name}. It has: {_keys(row)}. To use another field, pass {flag} FIELD."
            )
        value = inside[_plain(step)]
    return value


def _plain(key: str) -> str:
    """A key without its case and separators, so that `taskId` and `Task ID` are `task_id`."""
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def _keys(row: Mapping[str, Any]) -> str:
    return ", ".join(list(row)[:12]) or "nothing"
