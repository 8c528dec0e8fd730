"""Saves an engine's own state after each move, and restores it when an episode continues elsewhere."""

from __future__ import annotations

import copy
import inspect
import json
import warnings
from collections.abc import Mapping
from typing import Any

import attrs

from poc.errors import PocError, describe

MAX_STATE_BYTES = 2**20

Saved = Mapping[str, Any]
"""`{"engine": its class's name, "state": ...}`, as a turn's notes hold it. A fork adds `"forked": True`."""

_MID_MOVE: Saved = {"engine": None}


class CannotContinue(PocError):
    """An engine's state cannot be brought to this point of the episode."""


def owner_of(engine: Any) -> Any:
    """The object that holds an engine's state. An arm may be given as its bound `produce`."""
    return getattr(engine.produce, "__self__", engine)


def keeps_state(engine: Any) -> bool:
    owner = owner_of(engine)
    return callable(getattr(owner, "get_state", None)) and callable(getattr(owner, "set_state", None))


@attrs.define
class Memory:
    """Keeps one engine that `keeps_state` in step with its episode."""

    held: Saved | None = None
    """The saved state that the engine has now. None before its first move."""
    first: Saved | None = None
    """Its state before its first move, to go back to."""

    @property
    def unsaveable(self) -> bool:
        return self.held is not None and self.held is not _MID_MOVE and "state" not in self.held

    async def restore(self, engine: Any, saved: Saved | None) -> None:
        """Bring the engine to what the episode saved. After a step that failed, it is ahead of that."""
        owner = owner_of(engine)
        if self.first is None:
            self.first = await _saved(owner)
        if saved and saved.get("engine") != type(owner).__name__:
            saved = None
        held, self.held, wanted = self.held, _MID_MOVE, saved or self.first
        if saved != held and "state" in wanted:
            await _called(owner, "set_state", copy.deepcopy(wanted["state"]))
            if wanted.get("forked") and hasattr(owner, "on_fork"):
                await _called(owner, "on_fork")

    async def save(self, engine: Any) -> Saved:
        owner = owner_of(engine)
        self.held = await _saved(owner)
        if "state" not in self.held:
            warnings.warn(f"{self.held['problem']} Forks and restarts cannot continue from it.", stacklevel=1)
        return self.held


async def _saved(owner: Any) -> Saved:
    """A state that cannot be stored is replaced by the `problem`, since the episode itself can go on."""
    name = type(owner).__name__
    try:
        content = json.dumps(await _called(owner, "get_state"), allow_nan=False, ensure_ascii=False).encode()
    except CannotContinue as error:
        return {"engine": name, "problem": f"{str(error).rstrip('.')}."}
    except (TypeError, ValueError, RecursionError) as error:
        return {"engine": name, "problem": f"{name}.get_state() must return JSON values: {error}."}
    if len(content) > MAX_STATE_BYTES:
        return {"engine": name, "problem": f"{name}.get_state() returned more than the limit of 1 MiB."}
    return {"engine": name, "state": json.loads(content)}


async def _called(owner: Any, method: str, *arguments: Any) -> Any:
    try:
        result = getattr(owner, method)(*arguments)
        return await result if inspect.isawaitable(result) else result
    except CannotContinue:
        raise
    except Exception as error:
        raise CannotContinue(f"{type(owner).__name__}.{method}() raised {describe(error)}") from error
