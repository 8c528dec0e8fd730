"""Judgements and labels on disk, in a results folder's `.judgements`.

`checks.json` lists the folder's checks. Each has a file of judgements named for its fingerprint, and one of
labels named for its question. Both only grow, by a JSON line at a time, and an episode's last line counts.
"""

from __future__ import annotations

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec
from pydantic import BaseModel, ConfigDict, ValidationError

from poc.errors import BadInput
from poc.files.json_values import digest
from poc.store.folder import NotStored, locked, write_atomically
from poc.store.judged import CheckInfo, Judged, Quote
from poc.store.result import NewerFormat, Score

JUDGEMENTS_FORMAT = 1


class _Versioned(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int = JUDGEMENTS_FORMAT


class _Index(_Versioned):
    checks: list[CheckInfo]


class _Line(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    format_version: int = JUDGEMENTS_FORMAT
    episode: str
    """The result's file, as `ARM/SCENARIO.json`."""
    digest: str
    """Of that file's content, so that an episode which is played again does not inherit the line."""


class JudgementLine(_Line, frozen=True, kw_only=True):
    value: bool | float | None = None
    quotes: tuple[Quote, ...] = ()
    reason: str = ""
    error: str = ""
    attempts: int = 1
    tokens: int = 0
    cost: float | None = None


class LabelLine(_Line, frozen=True, kw_only=True):
    label: bool | None
    """None takes an earlier label back."""


L = TypeVar("L", bound=_Line)


def episode_key(path: Path) -> str:
    return "/".join(path.parts[-2:])


def content_digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


class JudgementStore:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._folder = directory / ".judgements"

    def checks(self) -> list[CheckInfo]:
        """The checks that the folder was last judged with."""
        path = self._folder / "checks.json"
        try:
            content = path.read_bytes()
            _require_known_format(_Versioned.model_validate_json(content), path)
            return _Index.model_validate_json(content).checks
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValidationError):
            raise BadInput(f"{path} cannot be read. Run poc judge --checks FILE to write it again.") from None

    def set_checks(self, checks: Sequence[CheckInfo]) -> None:
        write_atomically(self._folder / "checks.json", _Index(checks=list(checks)).model_dump_json().encode())

    def judgements(self, check: CheckInfo) -> dict[str, JudgementLine]:
        return _read(self._judgements_file(check), JudgementLine)

    def labels(self, check: CheckInfo) -> dict[str, LabelLine]:
        return _read(self._labels_file(check), LabelLine)

    def add_judgements(self, check: CheckInfo, lines: Iterable[JudgementLine]) -> None:
        _append(self._judgements_file(check), lines)

    def add_labels(self, check: CheckInfo, lines: Iterable[LabelLine]) -> None:
        _append(self._labels_file(check), lines)

    def held(self) -> AbstractContextManager[None]:
        """Lock the folder against other judging, which would pay for the same judgements twice."""
        busy = f"{self.directory} is being judged by another command. Wait for it."
        return locked(
            self._folder / ".lock", self._folder, busy, f"Cannot store judgements in {self.directory}"
        )

    def _judgements_file(self, check: CheckInfo) -> Path:
        return self._folder / f"{digest([check.name, check.fingerprint])}.jsonl"

    def _labels_file(self, check: CheckInfo) -> Path:
        return self._folder / f"{digest([check.name, check.question])}.labels.jsonl"


def _require_known_format(found: _Versioned | _Line, path: Path) -> None:
    if found.format_version > JUDGEMENTS_FORMAT:
        raise NewerFormat(f"{path} has format {found.format_version}. Upgrade Strategist to read it.")


def _read(path: Path, model: type[L]) -> dict[str, L]:
    """Each episode's last line. One that a crash cut short is skipped, so its episode is judged again."""
    lines, decoder = {}, msgspec.json.Decoder(model)
    try:
        with path.open("rb") as file:
            for text in file:
                try:
                    line = decoder.decode(text)
                except ValueError:
                    continue
                _require_known_format(line, path)
                lines[line.episode] = line
    except FileNotFoundError:
        pass
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    return lines


def _append(path: Path, lines: Iterable[_Line]) -> None:
    # The newline comes first, so that a line cut short by a crash cannot swallow the next.
    content = "".join(
        "\n" + json.dumps({"format_version": line.format_version} | msgspec.to_builtins(line))
        for line in lines
    )
    try:
        with path.open("ab") as file:
            file.write(content.encode())
    except OSError as error:
        raise NotStored(f"Cannot write {path}: {error.strerror}. What was stored earlier is kept.") from None


def with_judgements(scores: Iterable[Score]) -> list[Score]:
    """The scores with their folders' judgements and labels in `judged`, and the values among `measures`."""
    found = list(scores)
    due = {i: s.path for i, s in enumerate(found) if s.path and s.outcome != "error" and not s.judged}
    by_folder: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, path in due.items():
        by_folder[path.parts[:-2]].append(index)
    stores = [(JudgementStore(Path(*parts)), indexes) for parts, indexes in by_folder.items()]
    # The last folder's check counts for all, so that two judges' answers are never paired.
    checks = {check.name: check for store, _ in stores for check in store.checks()}
    identities = {index: (episode_key(path), _digest_of(path)) for index, path in due.items() if checks}
    answers: dict[int, tuple[Judged, ...]] = defaultdict(tuple)
    for check in checks.values():
        stored = [store.judgements(check) for store, _ in stores]
        numbers = any(type(line.value) is float for lines in stored for line in lines.values())
        info = check.model_copy(update={"yes_no": not numbers})
        alike: dict[tuple[object, ...], Judged] = {}
        for (store, indexes), lines in zip(stores, stored, strict=True):
            labels = store.labels(check)
            for index in indexes:
                key, current = identities[index]
                one = _judged(info, current, lines.get(key), labels.get(key))
                # Most answers are a bare yes or no, and one of each serves the whole run.
                answers[index] += (one if one.quotes or one.reason else alike.setdefault(one[1:], one),)
    identities.clear()
    for index, judged in answers.items():
        values = {one.check.name: one.value for one in judged if one.value is not None}
        score = found[index]
        found[index] = dataclasses.replace(score, judged=judged, measures=score.measures | values)
    return found


def _digest_of(path: Path) -> str:
    try:
        return content_digest(path.read_bytes())
    except OSError:
        return ""


def _judged(check: CheckInfo, current: str, line: JudgementLine | None, by: LabelLine | None) -> Judged:
    label = by.label if by and by.digest == current else None
    if line is None or line.digest != current:
        return Judged(check, pending=True, label=label)
    value = None if line.value is None else float(line.value)
    return Judged(check, value, line.quotes, line.reason, line.error, False, label, line.tokens, line.cost)
