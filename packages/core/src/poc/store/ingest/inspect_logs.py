"""Reads Inspect's logs, as `.json` or as `.eval`, which is a zip file with one member per sample."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from poc.errors import BadInput, Unknown
from poc.files.load import MAX_JSON_VALUES_BYTES
from poc.store.ingest.messages import chat_messages
from poc.store.ingest.source import Entry, parse_entries
from poc.store.ingest.transcript import (
    Transcript,
    Transcripts,
    error_text,
    grade,
    id_of,
    number,
    required,
    score_of,
    table,
    tables,
    trial_of,
)
from poc.store.result import Usage

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_ATTACHMENT = "attachment://"
_HEADERS = ("header.json", "_journal/start.json")
"""A run that is still going, or was killed, has only the second."""


def read_json(log: Entry, scorer: str | None) -> Transcripts:
    return _read(log, log.items("samples") if log.value.get("samples") else [], scorer)


def read_zip(path: Path, scorer: str | None) -> Transcripts:
    try:
        with zipfile.ZipFile(path) as archive:

            def member(name: str) -> Entry:
                with archive.open(name) as file:
                    entries = parse_entries(file.read(MAX_JSON_VALUES_BYTES + 1), f"{path}, {name}")
                return Entry(entries[0].value if entries else None, f"{path}, {name}")

            # A sample that was played again is in the file twice, and its name opens the later one.
            names = dict.fromkeys(archive.namelist())
            if not (header := next((name for name in _HEADERS if name in names), None)):
                raise BadInput(f"{path} is a zip file, but not an Inspect log. Unpack it first.")
            samples = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
            return _read(member(header)._replace(file=str(path)), map(member, samples), scorer)
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise BadInput(f"{path} is cut short or damaged: {error}.") from None


def _read(header: Entry, samples: Iterable[Entry], scorer: str | None) -> Transcripts:
    read = []
    for entry in samples:
        with entry.read() as sample:
            # A sample's events are most of a log, so only its place is kept.
            read.append((_unscored(entry._replace(value=None), sample), dict(_scores(sample))))
    if not read:
        raise BadInput(f"{header.file} holds no samples. Run Inspect without --no-log-samples.")
    names = list(dict.fromkeys(name for _, scores in read for name in scores))
    if not names and not any(transcript.error for transcript, _ in read):
        raise BadInput(f"{header.file} holds no scores. Add them with `inspect score`.")
    if scorer and scorer not in names:
        raise Unknown.among("score", scorer, names)
    chosen, found = scorer or next(iter(names), ""), []
    for transcript, scores in read:
        try:
            score = score_of(scores.pop(chosen, None), f"the score {chosen}")
        except BadInput as error:
            advice = " --score NAME picks another." if len(names) > 1 else ""
            raise BadInput(f"{transcript.entry.place()}: {error}{advice}") from None
        others = {name: graded for name, value in scores.items() if (graded := grade(value)) is not None}
        found.append(attrs.evolve(transcript, score=score, measures=others))
    notes = []
    if len(names) > 1 and not scorer:
        notes.append(f"The score is {chosen}, and the others are measures. --score NAME picks another.")
    if (status := table(header.value).get("status", "started")) != "success":
        notes.append(f"The log's status is {status}, so samples may be missing.")
    about = table(header.value, "eval")
    setup = {"task": about.get("task"), "score": chosen}
    return Transcripts("Inspect", found, str(about.get("model") or ""), setup, tuple(notes))


def _unscored(entry: Entry, sample: Mapping[str, Any]) -> Transcript:
    messages = _attached(required(sample, "messages"), table(sample, "attachments"))
    limit, used = table(sample, "limit").get("type"), tables([*table(sample, "model_usage").values()])
    costs = [number(usage.get("total_cost")) for usage in used]
    return Transcript(
        entry=entry,
        id=id_of(required(sample, "id"), "id"),
        trial=trial_of(sample.get("epoch"), "epoch"),
        messages=chat_messages(messages),
        score=None,
        error=error_text(sample.get("error")),
        ending=f"{limit}_limit" if limit else "",
        attributes=table(sample, "metadata"),
        usage=Usage(
            calls=sum(event.get("event") == "model" for event in tables(sample.get("events"))),
            input_tokens=int(sum(number(usage.get("input_tokens")) or 0 for usage in used)),
            output_tokens=int(sum(number(usage.get("output_tokens")) or 0 for usage in used)),
            cost=sum(filter(None, costs)) if costs and None not in costs else None,
        ),
    )


def _scores(sample: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each scorer's value by name. One that gives several has them as `scorer.name`."""
    for scorer, score in table(sample, "scores").items():
        if isinstance(value := table(score).get("value"), dict):
            yield from ((f"{scorer}.{name}", part) for name, part in value.items())
        else:
            yield scorer, value


def _attached(value: Any, attachments: Mapping[str, Any]) -> Any:
    """The value with the texts that Inspect moved out of it put back."""
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, dict):
        return {key: _attached(item, attachments) for key, item in value.items()}
    return [_attached(item, attachments) for item in value] if isinstance(value, list) else value
