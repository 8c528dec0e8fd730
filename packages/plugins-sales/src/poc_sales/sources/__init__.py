"""Where sales scenarios come from: a JSON or JSON Lines file, or a MySQL database."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from poc import ScenarioSource, get_scenario_source
from poc.scenario_source import SourceSpec
from poc_sales.settings import SalesSettings
from poc_sales.sources.json_file import JsonScenarioSource
from poc_sales.sources.mysql import MySqlScenarioSource

__all__ = ["JsonScenarioSource", "MySqlScenarioSource", "load_scenarios"]


def mysql_is_chosen() -> bool:
    return SalesSettings.read().use_mysql


SOURCES = [
    SourceSpec("json", JsonScenarioSource, "The bundled scenarios, or those under POC_DATA_ROOT."),
    SourceSpec(
        "mysql", MySqlScenarioSource, "The database that POC_MY_CNF names, read-only.", mysql_is_chosen
    ),
]


def load_scenarios(
    path: str | Path | None = None, source: ScenarioSource | None = None
) -> list[dict[str, Any]]:
    """The scenarios of `source`, else of the file at `path`, else of the active source."""
    if source is None:
        source = get_scenario_source() if path is None else JsonScenarioSource(path)
    return source.load_scenarios()
