"""What core itself offers, through the same hooks as any plugin."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from poc.hookspecs import hookimpl

if TYPE_CHECKING:
    from poc.domain import DomainPack
    from poc.providers import ProviderSpec
    from poc.registry import EngineSpec


@hookimpl
def poc_engines() -> Iterable[EngineSpec]:
    from poc.engines import http, llm

    return [llm.SPEC, http.SPEC]


@hookimpl
def poc_providers() -> Iterable[ProviderSpec]:
    from poc.providers.builtin import PROVIDERS

    return PROVIDERS


@hookimpl
def poc_domain_packs() -> Iterable[DomainPack]:
    from poc.domain import DomainPack

    return [DomainPack()]


@hookimpl
def poc_commands() -> Iterable[Any]:
    from poc.cli import (
        auditing,
        checking,
        exporting,
        listing,
        playing,
        replaying,
        reporting,
        running,
        scaffolding,
    )

    return [
        running.run,
        reporting.report,
        replaying.replay,
        playing.play,
        exporting.export,
        auditing.audit,
        checking.check,
        scaffolding.new,
        listing.plugins,
    ]
