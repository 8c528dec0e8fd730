"""Tells from a file's content which tool wrote it, and reads it."""

from __future__ import annotations

from pathlib import Path

from poc.errors import BadInput
from poc.store.ingest import chat_lines, inspect_logs, tau_bench
from poc.store.ingest.source import read_entries
from poc.store.ingest.transcript import Transcripts, table


def read_transcripts(path: Path, id_field: str | None = None, score_field: str | None = None) -> Transcripts:
    """Everything in the file. Raises `BadInput`, with the line and the cause, if any of it is malformed."""
    if path.is_dir():
        raise BadInput(f"{path} is a folder. Name one file in it: each file becomes one arm.")
    read = _read(path, id_field, score_field)
    if not read.found:
        raise BadInput(f"{path} holds no transcripts.")
    if (id_field and read.format != "messages") or (score_field and read.format.startswith("tau")):
        flag = "--id" if id_field else "--score"
        raise BadInput(f"{path} is from {read.format}, which has fixed fields. Leave out {flag}.")
    return read


def _read(path: Path, id_field: str | None, score_field: str | None) -> Transcripts:
    if _is_zip(path):
        return inspect_logs.read_zip(path, score_field)
    entries = read_entries(path)
    if len(entries) == 1:
        whole = entries[0]
        if "simulations" in table(whole.value):
            return tau_bench.read_second(whole)
        if table(whole.value, "eval") and "messages" not in whole.value:
            return inspect_logs.read_json(whole, score_field)
        if isinstance(whole.value, list):
            entries = whole.items()
    if any("traj" in table(entry.value) for entry in entries):
        return tau_bench.read_first(entries)
    return chat_lines.read(entries, id_field, score_field)


def _is_zip(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(4) == b"PK\x03\x04"
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
