"""Registers the `poc serve` command with core."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from poc.plugins.hookspecs import hookimpl


@hookimpl(tryfirst=True)
def poc_commands() -> Iterable[Callable[..., None]]:
    from poc_server.command import serve

    return [serve]
