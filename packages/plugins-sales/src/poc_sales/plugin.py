"""The sales package's plugin hooks. `tryfirst` keeps its ids when another plugin claims them too."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from poc import hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from poc import DomainPack, EngineSpec, Simulator
    from poc.scenario_source import SourceSpec


@hookimpl(tryfirst=True)
def poc_engines() -> Iterable[EngineSpec]:
    from poc_sales.engines.specs import SPECS

    return SPECS


@hookimpl(tryfirst=True)
def poc_simulators() -> Iterable[type[Simulator[Any, Any, Any]]]:
    from poc_sales.rules.simulator import SalesSimulator

    return [SalesSimulator]


@hookimpl(tryfirst=True)
def poc_domain_packs() -> Iterable[DomainPack]:
    from pathlib import Path

    from poc_sales.domains.definition import Definition
    from poc_sales.domains.donation import DonationDomainPack
    from poc_sales.domains.sales import FileDomainPack, SalesDomainPack

    retention = Definition.read(Path(__file__).parent / "domains" / "retention.toml")
    return [SalesDomainPack(), DonationDomainPack(), FileDomainPack(retention)]


@hookimpl(tryfirst=True)
def poc_scenario_sources() -> Iterable[SourceSpec]:
    from poc_sales.sources import SOURCES

    return SOURCES


@hookimpl(tryfirst=True)
def poc_benchmark_packs() -> Iterable[Path]:
    from poc_sales.packs import FOLDERS

    return FOLDERS


@hookimpl
def poc_commands() -> Iterable[Callable[..., None]]:
    from poc_sales.calibration.command import calibrate
    from poc_sales.fitting.command import fit
    from poc_sales.importing.command import import_
    from poc_sales.mining.command import mine

    return [import_, mine, fit, calibrate]


@hookimpl(tryfirst=True, optionalhook=True)
def poc_routes() -> Iterable[object]:
    from poc_sales.http.app import routes

    return [routes()]


@hookimpl(tryfirst=True, optionalhook=True)
def poc_pages() -> Iterable[object]:
    from poc_sales.http import PAGE

    return [PAGE]
