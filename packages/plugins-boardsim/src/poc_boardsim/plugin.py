"""What the BoardSim package offers. `tryfirst` keeps its ids when another plugin claims them too."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from poc import hookimpl

if TYPE_CHECKING:
    from poc.game.simulator import AnySimulator


@hookimpl(tryfirst=True)
def poc_simulators() -> Iterable[type[AnySimulator]]:
    from poc_boardsim.simulator import BoardSimulator

    return [BoardSimulator]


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
