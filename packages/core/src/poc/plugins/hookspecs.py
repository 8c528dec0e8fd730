"""The hooks a plugin module may implement with `@poc.hookimpl`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from pathlib import Path

    from poc.agents.registry import EngineSpec
    from poc.game.simulator import Simulator
    from poc.judges import JudgeSpec
    from poc.providers import ProviderSpec
    from poc.reading import ReaderSpec
    from poc.scenarios.domains import DomainPack
    from poc.scenarios.sources import SourceSpec

hookspec = pluggy.HookspecMarker("poc")
hookimpl = pluggy.HookimplMarker("poc")

SERVER_HOOKS = ("poc_routes", "poc_pages")
"""Specified by the server. A plugin may implement them whether or not the server is installed."""


@hookspec
def poc_engines() -> Iterable[EngineSpec]:
    """Engines that can be named as an arm."""


@hookspec
def poc_simulators() -> Iterable[type[Simulator[Any, Any, Any]]]:
    """Simulator classes."""


@hookspec
def poc_benchmark_packs() -> Iterable[Path]:
    """Folders that each hold a `pack.json`."""


@hookspec
def poc_domain_packs() -> Iterable[DomainPack]:
    """Domain pack instances."""


@hookspec
def poc_scenario_sources() -> Iterable[SourceSpec]:
    """Places that scenarios can be loaded from."""


@hookspec
def poc_providers() -> Iterable[ProviderSpec]:
    """Model providers. A provider's id is the part of a model's name before the slash."""


@hookspec
def poc_readers() -> Iterable[ReaderSpec]:
    """Readers of text, which `--reader` can name."""


@hookspec
def poc_judges() -> Iterable[JudgeSpec]:
    """Judges of stored episodes, which a checks file can name."""


@hookspec
def poc_commands() -> Iterable[Any]:
    """Typer-style functions. Each becomes `poc <function name>`."""
