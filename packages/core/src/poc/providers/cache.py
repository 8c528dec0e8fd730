"""The opt-in cache of replies: a folder with one JSON file per call."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import attrs

from poc.errors import BadInput
from poc.files import replacing
from poc.providers.models import ResolvedModel
from poc.providers.protocol import ChatRequest, Completion, Reply, ToolCall

CACHE_FORMAT = 1
_KEYED_ONLY_IF_SET = ("reasoning_effort", "extra_body", "limit_field")
"""So that entries which were stored without these fields are still found."""

log = logging.getLogger(__name__)


@attrs.frozen
class _Scope:
    keys: tuple[str, ...] = ()
    seen: Counter[str] = attrs.field(factory=Counter)


_scope: ContextVar[_Scope | None] = ContextVar("poc_cache_scope", default=None)


@contextmanager
def cache_scope(key: object) -> Iterator[None]:
    """Separate cached replies by `key`: calls in the block reuse only replies cached under that `str(key)`.

    Identical calls in one block are cached separately, in order, so repeated samples stay independent.
    """
    outer = _scope.get()
    token = _scope.set(_Scope((*(outer.keys if outer else ()), str(key))))
    try:
        yield
    finally:
        _scope.reset(token)


@contextmanager
def shared_scope() -> Iterator[None]:
    """A call in the block shares its cached reply with every identical call, in any episode."""
    token = _scope.set(_Scope(("shared",)))
    try:
        yield
    finally:
        _scope.reset(token)


class ReplyCache:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._unscoped = _Scope()
        self._lock = threading.Lock()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot use {folder} as the cache folder: {error.strerror}.") from None

    def next_path(self, model: ResolvedModel, request: ChatRequest) -> Path:
        """The cache file for a request. Each repeat of the same request in a scope gets a new file."""
        scope = _scope.get() or self._unscoped
        asked = {k: v for k, v in attrs.asdict(request).items() if v or k not in _KEYED_ONLY_IF_SET}
        if model.settings.tools_in_prompt:
            asked["tools_in_prompt"] = True
        identity = [CACHE_FORMAT, model.spec.id, model.endpoint.base_url, scope.keys, asked]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        with self._lock:
            scope.seen[digest] += 1
            return self.folder / digest[:2] / f"{digest}-{scope.seen[digest]}.json"


def load(path: Path) -> Completion | None:
    """The cached completion, or None if the file is missing or damaged."""
    try:
        entry = json.loads(path.read_bytes())
        calls = tuple(ToolCall(**call) for call in entry["tool_calls"])
        if entry["format_version"] == CACHE_FORMAT and isinstance(entry["text"], str):
            return Completion(
                entry["text"],
                calls,
                "truncated" if entry["truncated"] else "stop",
                thinking=dict(entry.get("thinking", {})),
                notes=tuple(entry.get("notes", ())),
            )
    except (OSError, ValueError, TypeError, KeyError) as error:
        log.debug("No cached reply at %s: %s", path, error)
    return None


def store(path: Path, reply: Reply) -> None:
    entry = {
        "format_version": CACHE_FORMAT,
        "text": reply.text,
        "tool_calls": [attrs.asdict(call) for call in reply.tool_calls],
        "truncated": reply.truncated,
        "thinking": dict(reply.thinking),
        "notes": reply.notes,
    }
    try:
        with replacing(path) as partial:
            partial.write_text(json.dumps(entry), encoding="utf-8")
    except OSError as error:
        # The reply is paid for, so a full disk must not lose it.
        log.warning("A reply was not cached: %s", error)
