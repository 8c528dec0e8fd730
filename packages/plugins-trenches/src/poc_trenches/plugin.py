"""Registers Trenches with core. `tryfirst` keeps its ids when another plugin claims them too."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poc import hookimpl

if TYPE_CHECKING:
    from poc import Simulator


@hookimpl(tryfirst=True)
def poc_simulators() -> Iterable[type[Simulator[Any, Any, Any]]]:
    from poc_trenches.simulator import TrenchesSimulator

    return [TrenchesSimulator]


@hookimpl(tryfirst=True)
def poc_benchmark_packs() -> Iterable[Path]:
    return [Path(__file__).parent / "pack"]


@hookimpl(tryfirst=True, optionalhook=True)
def poc_routes() -> Iterable[object]:
    from poc_trenches.http.app import routes

    return [routes()]


@hookimpl(tryfirst=True, optionalhook=True)
def poc_pages() -> Iterable[object]:
    from poc_trenches.http import PAGE

    return [PAGE]
