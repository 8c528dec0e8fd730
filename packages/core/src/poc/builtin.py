"""Core's own engines, providers, domain and commands, registered through the plugin hooks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from poc.plugins.hookspecs import hookimpl

if TYPE_CHECKING:
    from poc.agents.registry import EngineSpec
    from poc.providers import ProviderSpec
    from poc.scenarios.domains import DomainPack


@hookimpl
def poc_engines() -> Iterable[EngineSpec]:
    from poc.agents import http, llm

    return [llm.SPEC, http.SPEC]


@hookimpl
def poc_providers() -> Iterable[ProviderSpec]:
    from poc.providers.builtin import PROVIDERS

    return PROVIDERS


@hookimpl
def poc_domain_packs() -> Iterable[DomainPack]:
    from poc.scenarios.domains import DomainPack

    return [DomainPack()]


@hookimpl
def poc_commands() -> Iterable[Any]:
    from poc.cli import audit, check, export, new, play, plugins, replay, report, run

    return [
        run.run,
        report.report,
        replay.replay,
        play.play,
        export.export,
        audit.audit,
        check.check,
        new.new,
        plugins.plugins,
    ]
