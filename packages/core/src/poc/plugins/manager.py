"""Finds plugins and collects what they provide. A broken plugin is reported and skipped."""

from __future__ import annotations

import importlib
import logging
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from types import ModuleType, SimpleNamespace
from typing import Any

import attrs
import pluggy

from poc.errors import Unknown, describe
from poc.plugins import hookspecs
from poc.settings import CoreSettings

ENTRY_POINT_GROUP = "strategist.engines"
CORE = "core"
SERVER = "server"
_BUILTIN = "poc.builtin"
"""Core's own plugin. It is loaded by name, so that this layer does not import the layers above it."""

log = logging.getLogger(__name__)


@attrs.frozen
class PluginProblem:
    plugin: str
    message: str


@attrs.frozen
class Registration:
    """One engine, simulator or the like, and the plugin it came from (None if registered by hand)."""

    item: Any
    plugin: str | None


class Plugins:
    """One discovered set of plugins. Each hook is called when its items are first needed."""

    def __init__(self, only: Iterable[str] | None = None, inline: Mapping[str, object] | None = None) -> None:
        import importlib_metadata

        entries = sorted(importlib_metadata.entry_points(group=ENTRY_POINT_GROUP), key=lambda e: e.name)
        self.problems: list[PluginProblem] = []
        self.installed = {entry.name for entry in entries}
        self._distributions: dict[str, importlib_metadata.Distribution | None] = {}
        self._registrations: dict[str, dict[str, Registration]] = {}
        self.active: dict[str, Any] = {}
        """The domain and the scenario source that the user has activated."""
        self._asked: set[tuple[str, str]] = set()
        self._lock = threading.RLock()
        self._loaded = False
        self._pluggy = pluggy.PluginManager("poc")
        self._pluggy.add_hookspecs(hookspecs)

        picked = self.installed if only is None else set(only) - {CORE, "none"}
        # Always load the server, so that `poc serve --plugins X` still has its `serve` command.
        picked = picked | (self.installed & {SERVER})
        for name in sorted(picked - self.installed):
            self.note(name, str(Unknown.among("plugin", name, self.installed)))
        self._loaders: dict[str, Callable[[], object]] = {CORE: partial(importlib.import_module, _BUILTIN)}
        for entry in entries:
            if entry.name in picked:
                # Two distributions may give their entries one name.
                taken = entry.name in self._loaders and entry.dist
                name = f"{entry.name} ({entry.dist.name})" if taken and entry.dist else entry.name
                self._loaders[name] = entry.load
                self._distributions[name] = entry.dist
        for name, plugin in (inline or {}).items():
            self._loaders[name] = partial(lambda given: given, plugin)

    @property
    def names(self) -> list[str]:
        return list(self._loaders)

    @cached_property
    def versions(self) -> dict[str, str]:
        return {name: dist.version if dist else "" for name, dist in self._distributions.items()}

    def note(self, plugin: str, message: str) -> None:
        log.info("Plugin %s: %s", plugin, message)
        self.problems.append(PluginProblem(plugin, message))

    def registrations(self, hook: str, key: Callable[[Any], str]) -> dict[str, Registration]:
        """The items that plugins return from `hook`, by id. `key` gives an item's id, or raises."""
        with self._lock:
            self._load()
            found = self._registrations.setdefault(hook, {})
            # Tracked per plugin, since one may use a registry while others are still to be imported.
            for plugin, function in self._implementations(hook):
                if (hook, plugin) in self._asked:
                    continue
                self._asked.add((hook, plugin))
                for item in self._ask(plugin, hook, function):
                    with self._isolated(plugin, hook):
                        self._admit(found, key(item), Registration(item, plugin))
            return found

    def _admit(self, found: dict[str, Registration], name: str, registration: Registration) -> None:
        first = found.setdefault(name, registration)
        if first.item is not registration.item:
            holder = f"plugin {first.plugin!r}" if first.plugin else "a direct registration"
            self.note(registration.plugin or CORE, f"skipped {name!r}: {holder} already has that id")

    def _ask(self, plugin: str, hook: str, function: Callable[[], Any]) -> list[Any]:
        with self._isolated(plugin, hook):
            answer = function()
            if isinstance(answer, Collection | Iterator) and not isinstance(answer, str | Mapping):
                return list(answer)
            return [] if answer is None else [answer]
        return []

    def _implementations(self, hook: str) -> list[tuple[str, Callable[[], Any]]]:
        """Core first, then `tryfirst` implementations, then by name: the first to claim an id keeps it."""
        caller = getattr(self._pluggy.hook, hook, None)
        found = caller.get_hookimpls() if caller else []
        found.sort(key=lambda i: (i.plugin_name != CORE, not i.tryfirst, i.trylast, i.plugin_name))
        return [(i.plugin_name, i.function) for i in found]

    def _load(self) -> None:
        if self._loaded:
            return
        self._loaded = True
        for name, load in self._loaders.items():
            with self._isolated(name, "loading"):
                self._register(name, load())

    def _register(self, name: str, loaded: object) -> None:
        hooks = [
            a for a in dir(loaded) if a.startswith("poc_") and self._pluggy.parse_hookimpl_opts(loaded, a)
        ]
        if isinstance(loaded, ModuleType) and not hooks:
            raise TypeError("the module has no poc_* function marked with @poc.hookimpl")
        if not hooks:
            engines = hookspecs.hookimpl(lambda: loaded() if callable(loaded) else loaded)
            self._pluggy.register(SimpleNamespace(poc_engines=engines), name)
            return
        known = [a for a in (*dir(hookspecs), *hookspecs.SERVER_HOOKS) if a.startswith("poc_")]
        for hook in hooks:
            if hook not in known:
                self.note(name, str(Unknown.among("hook", hook, known)))
        self._pluggy.register(loaded, name)

    @contextmanager
    def _isolated(self, plugin: str, doing: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:  # noqa: BLE001 - a plugin's code; the cause is reported
            self.note(plugin, f"{doing}: {describe(error)}")


_current: Plugins | None = None


def current() -> Plugins:
    """The process's plugins: all that are installed, or those named in `POC_PLUGINS`."""
    global _current
    if _current is None:
        _current = Plugins(CoreSettings.read().plugins or None)
    return _current


def unknown(noun: str, name: object, known: Iterable[str]) -> Unknown:
    """`Unknown.among` for a name that a plugin might provide. It says so if some plugin failed to load."""
    hint = " Some plugins did not load: see `poc plugins`." if current().problems else ""
    return Unknown(f"{Unknown.among(noun, name, known)}{hint}")


def split_names(names: str | None) -> list[str] | None:
    return (names or "").replace(",", " ").split() or None


@contextmanager
def using(only: Iterable[str] | None = None, **inline: object) -> Iterator[Plugins]:
    """Discover plugins afresh for the block. What is registered inside it is gone afterwards.

    `only` picks installed plugins by name; each keyword adds a plugin that is not installed:

        with poc.plugins.using(mine=my_module):
            assert poc.has_engine("my-engine")
    """
    global _current
    outer = _current
    _current = Plugins((CoreSettings.read().plugins or None) if only is None else only, inline)
    try:
        yield _current
    finally:
        _current = outer
