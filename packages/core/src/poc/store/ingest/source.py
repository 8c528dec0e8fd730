"""A JSON or JSON Lines file, perhaps gzipped, that can say on which line each of its values begins."""

from __future__ import annotations

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from poc.errors import BadInput, describe_invalid
from poc.files.load import MAX_JSON_VALUES_BYTES

_SPACE = re.compile(r"\s*")
_SEPARATORS = re.compile(r"[\s,:]*")
# Python's own json writes NaN, so other tools' files hold it.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


class Entry(NamedTuple):
    """A value in a file."""

    value: Any
    file: str
    text: str = ""
    start: int = 0
    """Where in `text` the outermost value that holds this one begins."""
    steps: tuple[str | int, ...] = ()
    """The keys and indexes that lead from there to this value."""

    def items(self, *keys: str) -> list[Entry]:
        """The items of the list under these keys."""
        held = self.value
        for key in keys:
            held = held.get(key)
        if not isinstance(held, list):
            raise BadInput(f"{self.place()}: {'.'.join(keys)} must be a list, not {shown(held)}.")
        return [self._replace(value=item, steps=(*self.steps, *keys, n)) for n, item in enumerate(held)]

    def place(self) -> str:
        """The file, the line and the index in a list. It parses the text again, so it is only for errors."""
        if not self.text:
            return self.file
        position = self.start
        for step in self.steps:
            position = _inside(self.text, position, step)
        index = f", entry {self.steps[-1] + 1}" if self.steps and isinstance(self.steps[-1], int) else ""
        return f"{self.file}, line {_line(self.text, position)}{index}"

    @contextmanager
    def read(self) -> Iterator[dict[str, Any]]:
        """The value, which must be an object. An error in the block is given the value's place."""
        try:
            if not isinstance(self.value, dict):
                raise BadInput(f"expected a JSON object, not {shown(self.value)}.")
            yield self.value
        except ValidationError as error:
            raise BadInput(f"{self.place()}: {describe_invalid(error)}.") from None
        except BadInput as error:
            raise BadInput(f"{self.place()}: {error}") from None


def shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."


def read_entries(path: Path) -> list[Entry]:
    """The file's outermost values."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            content = stream.read(MAX_JSON_VALUES_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"{path} is a damaged gzip file: {error}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    return parse_entries(content, str(path))


def parse_entries(content: bytes, file: str) -> list[Entry]:
    if len(content) > MAX_JSON_VALUES_BYTES:
        raise BadInput(f"{file} is over the limit of {MAX_JSON_VALUES_BYTES / 2**20:g} MiB.")
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{file}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
    entries, start = [], 0
    while (start := _past(_SPACE, text, start)) < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise BadInput(f"{file}, {_syntax_problem(text, start, error)}") from None
        except (RecursionError, ValueError):
            problem = "a value is nested too deeply, or a number has too many digits"
            raise BadInput(f"{file}, line {_line(text, start)}: {problem}.") from None
        entries.append(Entry(value, file, text, start))
        start = end
    return entries


def _syntax_problem(text: str, start: int, error: json.JSONDecodeError) -> str:
    line_end = text.find("\n", start) % (len(text) + 1)
    following = _past(_SPACE, text, line_end)
    # The parser notices that a line of JSON Lines is unfinished only somewhere in a later line.
    if error.pos >= line_end and text[start] == "{" and text[following : following + 1] in ("{", ""):
        return f"line {_line(text, start)}: not JSON (the line is cut short, or lacks a closing bracket)."
    if error.pos >= len(text.rstrip()):
        return f"line {error.lineno}: not JSON (the file is cut short)."
    return f"line {error.lineno}, column {error.colno}: not JSON ({error.msg.removesuffix(' at')})."


def _inside(text: str, position: int, step: str | int) -> int:
    """Where the value at a key or index begins, in the object or list that begins at `position`."""
    position, index = _past(_SEPARATORS, text, position + 1), 0
    while True:
        name: object = index
        if isinstance(step, str):
            name, position = _DECODER.raw_decode(text, position)
            position = _past(_SEPARATORS, text, position)
        if name == step or text[position] in "]}":
            return position
        position, index = _past(_SEPARATORS, text, _DECODER.raw_decode(text, position)[1]), index + 1


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
