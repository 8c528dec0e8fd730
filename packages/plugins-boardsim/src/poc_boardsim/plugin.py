"""BoardSim's plugin hooks. With `tryfirst`, they win if another plugin uses the same ids."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from poc import Simulator, hookimpl
from poc.reading import ReaderSpec
from poc_boardsim.reading.pitch_readers import installed_readers


@hookimpl(tryfirst=True)
def poc_simulators() -> Iterable[type[Simulator[Any, Any, Any]]]:
    from poc_boardsim.simulator import BoardSimulator

    return [BoardSimulator]


@hookimpl(tryfirst=True)
def poc_readers() -> Iterable[ReaderSpec]:
    return installed_readers()


@hookimpl(tryfirst=True)
def poc_benchmark_packs() -> Iterable[Path]:
    return [Path(__file__).parent / "packs" / "boardsim"]


@hookimpl(tryfirst=True, optionalhook=True)
def poc_routes() -> Iterable[object]:
    from poc_boardsim.http.app import routes

    return [routes()]


@hookimpl(tryfirst=True, optionalhook=True)
def poc_pages() -> Iterable[object]:
    from poc_boardsim.http import PAGE

    return [PAGE]
