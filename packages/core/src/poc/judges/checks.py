"""Reads a checks file, and builds each check's judge and fingerprint."""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import attrs
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator, model_validator

from poc.errors import BadInput, Unknown, describe, describe_invalid
from poc.files import Content, python_files, read_data
from poc.files.json_values import digest, strict_json
from poc.judges import rubric, rules
from poc.judges.judge import JUDGES, Judge, JudgeFailed
from poc.judges.transcript import Transcript
from poc.providers.session import current_session, default_model
from poc.store.judged import CheckInfo
from poc.store.judgements import content_digest

ChecksLike = str | os.PathLike[str] | Mapping[str, Mapping[str, Any]]
"""A checks file, or its `checks` table."""

_VERSION = "1"
"""Change it when the rules, or the way that transcripts are read, could give another answer."""
_KINDS = {
    "pattern": ("speaker", "match_case"),
    "called": ("arguments",),
    "not_called": ("arguments",),
    "order": (),
    "rubric": ("model",),
    "function": (),
    "judge": ("options",),
}
"""The key that gives a check its kind, with the keys that only some kinds take."""
_EXAMPLE = "[checks.NAME] with, for example, pattern = 'refund' and better = \"lower\""


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Write something, or remove the key")
    return text


_Text = Annotated[str, AfterValidator(_not_blank)]
_Tools = Annotated[
    list[_Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(min_length=1)
]


class _Table(Content):
    """One check as it is written."""

    better: Literal["higher", "lower"] | None = None
    question: _Text | None = None
    version: str | int | None = None
    pattern: Annotated[_Text | None, AfterValidator(rules.valid_pattern)] = None
    speaker: rules.Speaker = "arm"
    match_case: bool = False
    called: _Tools | None = None
    not_called: _Tools | None = None
    arguments: dict[str, rules.Condition] = Field(default_factory=dict)
    order: Annotated[list[_Text], Field(min_length=2)] | None = None
    rubric: _Text | None = None
    model: _Text | None = None
    function: Any = None
    judge: _Text | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    @field_validator("arguments", mode="before")
    @classmethod
    def _plain_values_must_be_equal(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {name: v if isinstance(v, Mapping) else {"one_of": [v]} for name, v in given.items()}

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        kinds = [kind for kind in _KINDS if getattr(self, kind) is not None]
        if len(kinds) != 1:
            given = f", not {' and '.join(kinds)}" if kinds else ""
            raise ValueError(f"give exactly one of {', '.join(_KINDS)}{given}")
        for key in sorted(self.model_fields_set - set(_KINDS[kinds[0]])):
            if owners := [kind for kind, keys in _KINDS.items() if key in keys]:
                raise ValueError(f"{key} goes with {' or '.join(owners)}, not with {kinds[0]}")
        if self.better is None and not self.tools:
            raise ValueError('say which way is better: better = "higher" if a yes is good, else "lower"')
        if self.order and len(set(self.order)) < len(self.order):
            raise ValueError("order names a tool twice")
        return self

    @property
    def tools(self) -> list[str]:
        return self.called or self.not_called or self.order or []


class _File(Content):
    format_version: Literal[1] = 1
    model: _Text | None = None
    checks: dict[str, Any]


@attrs.frozen
class Check:
    info: CheckInfo
    judge: Judge
    model: str | None = None
    tools: tuple[str, ...] = ()
    """The tools that it names."""
    reusable: bool = True
    """False if its fingerprint could miss a change, so that stored judgements cannot be trusted."""

    @property
    def runs_code(self) -> bool:
        return not isinstance(self.judge, rules.Pattern | rules.Called | rules.Order | rubric.Rubric)


def load_checks(given: ChecksLike) -> list[Check]:
    """The checks, ready to run in the active model session. Raises `BadInput`, naming the check."""
    if isinstance(given, Mapping):
        where, folder, content = "checks", Path(), {"checks": dict(given)}
    elif isinstance(given, str | os.PathLike):
        where, folder, content = str(given), Path(given).parent, read_data(Path(given))
        if isinstance(content, dict) and "pack" in content:
            return _of_experiment(content, where, folder)
    else:
        raise BadInput(f"checks is a file, or a dict of checks by name, not {given!r:.80}.")
    return _read(content, where, folder)


def _of_experiment(content: Mapping[str, Any], where: str, folder: Path) -> list[Check]:
    """An experiment file's checks, so that older results can be judged as its own are."""
    if isinstance(file := content.get("checks"), str):
        path = folder / Path(file).expanduser()
        where, folder, checks = str(path), path.parent, read_data(path)
    else:
        checks = {"checks": file}
    if isinstance(checks, dict) and "model" in content:
        checks = {"model": content["model"], **checks}
    return _read(checks, where, folder)


def _read(content: Any, where: str, folder: Path) -> list[Check]:
    if not isinstance(content, dict) or not isinstance(content.get("checks"), dict) or not content["checks"]:
        raise BadInput(f"{where} holds no checks. Write each as {_EXAMPLE}.")
    try:
        file = _File.model_validate(content)
    except ValidationError as error:
        raise BadInput(f"{where}: {describe_invalid(error)}.") from None
    checks = []
    for name, table in file.checks.items():
        try:
            checks.append(_check(name, _table(table), folder, file.model))
        except BadInput as error:
            raise BadInput(f"{where}, check {name!r}: {error}") from None
    return checks


def _table(given: object) -> _Table:
    if not isinstance(given, Mapping):
        raise BadInput('a check is a table, such as {"function": my_function, "better": "higher"}.')
    for key in given.keys() - _Table.model_fields.keys():
        raise Unknown.among("key", key, _Table.model_fields)
    try:
        return _Table.model_validate(given)
    except ValidationError as error:
        raise BadInput(f"{describe_invalid(error)}.") from None


def _check(name: str, table: _Table, folder: Path, file_model: str | None) -> Check:
    if not re.fullmatch(r"\w[\w-]{0,59}", name) or name in ("wins", "return"):
        raise BadInput("a name is up to 60 letters, digits, _ and -, and is not wins or return.")
    model, reusable = None, True
    judge: Judge
    depends_on: object = None
    if table.pattern:
        pattern = re.compile(table.pattern, 0 if table.match_case else re.IGNORECASE)
        judge, by = rules.Pattern(pattern, table.speaker), "pattern"
    elif table.order:
        judge, by = rules.Order(table.order), "tool rule"
    elif table.tools:
        judge, by = rules.Called(table.tools, table.arguments, wanted=bool(table.called)), "tool rule"
    elif table.rubric:
        if not (model := table.model or file_model or default_model()):
            raise BadInput('a rubric needs a model. Add model = "PROVIDER/MODEL", or give --model.')
        current_session().check(model)
        judge, by, depends_on = rubric.Rubric(table.rubric, model), f"model {model}", [rubric.VERSION, model]
    elif table.judge:
        spec = JUDGES.get(table.judge)
        try:
            judge = _taking_transcript(spec.factory(**table.options))
        except Exception as error:  # noqa: BLE001 - a plugin's code; the cause is reported
            raise BadInput(f"the judge {spec.id} did not start: {describe(error)}") from None
        by, depends_on = f"judge {spec.id}", spec.version
    else:
        function, depends_on = _function(table.function, folder)
        judge, by = _taking_transcript(function), f"function {getattr(function, '__name__', name)}"
        # A function that is passed as an object may read variables that no fingerprint sees.
        reusable = isinstance(table.function, str) or table.version is not None
    unused = {"better", "question", "function", "model"}
    settings = strict_json(table.model_dump(exclude=unused, exclude_defaults=True))
    info = CheckInfo(
        name=name,
        better=table.better or "higher",
        fingerprint=digest([_VERSION, settings, by, depends_on]),
        question=table.question or table.rubric or "",
        judged_by=by,
    )
    return Check(info, judge, model, tuple(table.tools), reusable)


def _function(given: object, folder: Path) -> tuple[Callable[..., Any], list[str]]:
    """The function, and digests of its source. A file is looked for beside the checks file."""
    sources = []
    if isinstance(given, str):
        file = folder / python_files.file_of(given)
        reference = f"{file}:{given.rpartition(':')[2]}"
        module = sys.modules[python_files.module_of(reference)]
        sources = [path.read_bytes() for path in python_files.neighbours(module)]
        given = python_files.load_named(reference)
    if not callable(given) or isinstance(given, type):
        raise BadInput(f"function must be a function, or name one as file.py:name, not {given!r:.80}.")
    if not sources:
        with suppress(OSError, TypeError):
            sources = [inspect.getsource(given).encode()]
    return given, [content_digest(source) for source in sources]


def _taking_transcript(function: Callable[..., Any]) -> Judge:
    """Accept `judge(transcript)` or, for one that needs the game's record, `judge(record, seat)`."""
    signature = inspect.signature(function)
    with suppress(TypeError):
        signature.bind(None)
        return function
    try:
        signature.bind(None, None)
    except TypeError:
        raise BadInput(f"a judge takes (transcript) or (record, seat), not {signature}.") from None

    def on_record(transcript: Transcript) -> Any:
        if transcript.record is None:
            raise JudgeFailed("This result has no record. A judge that takes (transcript) can read it.")
        return function(transcript.record, transcript.seat)

    return on_record
