"""Core's own engines, providers, domain and commands, registered through the plugin hooks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from poc.plugins.hookspecs import hookimpl

if TYPE_CHECKING:
    from poc.agents.registry import EngineSpec
    from poc.providers import ProviderSpec
    from poc.reading import Reader, ReaderSpec
    from poc.scenarios.domains import DomainPack


@hookimpl
def poc_engines() -> Iterable[EngineSpec]:
    from poc.agents import llm
    from poc.agents.outside import chat, http

    return [llm.SPEC, chat.SPEC, http.SPEC]


@hookimpl
def poc_providers() -> Iterable[ProviderSpec]:
    from poc.providers.builtin import PROVIDERS

    return PROVIDERS


@hookimpl
def poc_readers() -> Iterable[ReaderSpec]:
    from poc.reading.reader import LOCAL, WORDS, ReaderSpec
    from poc.reading.words import WordsReader

    return [
        ReaderSpec(WORDS, WordsReader, description="Matches phrases. Fast, and misses paraphrase."),
        ReaderSpec(
            LOCAL, _local_reader, description="A sentence encoder on the CPU. Downloads up to 780 MB."
        ),
    ]


def _local_reader() -> Reader:
    from poc.reading.local import LocalReader

    return LocalReader()


@hookimpl
def poc_domain_packs() -> Iterable[DomainPack]:
    from poc.scenarios.domains import DomainPack

    return [DomainPack()]


@hookimpl
def poc_commands() -> Iterable[Any]:
    from poc.cli import (
        audit,
        check,
        exam,
        explain,
        export,
        history,
        ingest,
        judge,
        new,
        play,
        plugins,
        replay,
        report,
        run,
        tournament,
    )

    return [
        run.run,
        tournament.tournament,
        report.report,
        judge.judge,
        history.history,
        ingest.ingest,
        replay.replay,
        explain.explain,
        play.play,
        export.export,
        audit.audit,
        exam.exam,
        check.check,
        new.new,
        plugins.plugins,
    ]
