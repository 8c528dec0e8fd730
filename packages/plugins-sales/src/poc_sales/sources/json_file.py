"""Scenarios from a JSON or JSON Lines file."""

from __future__ import annotations

from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

from poc.scenarios import read_scenarios
from poc_sales.packs import SCENARIO_FILE
from poc_sales.rules.terms import terms_of
from poc_sales.settings import SalesSettings
from poc_sales.sources.records import checked, opp_meta_of, table_of


class JsonScenarioSource:
    """Serves `path`, else `benchmark/v1_scenarios.json` under `POC_DATA_ROOT`, else the bundled scenarios.

    Results are copies, which the caller may change. An unknown id or company gives None or an empty value.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        if path is None and (root := SalesSettings.read().data_root):
            path = Path(root, "benchmark", SCENARIO_FILE.name)
        self.path = SCENARIO_FILE if path is None else Path(path).expanduser()

    def load_scenarios(self) -> list[dict[str, Any]]:
        """The file's scenarios as they are now. A bad one raises ValueError, naming record and field."""
        return checked(read_scenarios(self.path), self.path)

    def fetch_opp_meta(self, opp_id: str) -> dict[str, Any] | None:
        """The opportunity as an engine may see it, so without its outcome. None if there is none."""
        scenario = self._find(opp_id)
        return opp_meta_of(scenario) if scenario else None

    def fetch_messages(self, opp_id: str) -> list[dict[str, Any]]:
        """The whole recording in order, each message with its `direction` and `text`. Empty if unknown."""
        return self._find(opp_id).get("seed_messages") or []

    def fetch_anchors(self, opp_id: str, opp_meta: dict[str, Any] | None = None) -> dict[str, Any]:
        """The opportunity's figures on file, if it has any. `opp_meta` is ignored."""
        return table_of(self._find(opp_id), "anchors")

    def fetch_business_rules(self, company: str) -> str:
        """The discount cap across the company's scenarios, and any rules that they all state."""
        own = [scenario for scenario in self._scenarios if str(scenario["tenant"]) == company]
        if not own:
            return ""
        caps = [terms_of(scenario).max_discount_pct for scenario in own]
        low, high = min(caps), max(caps)
        rule = f"The maximum discount is {low:g}%"
        if high > low:
            rule += f", or up to {high:g}% where the deal's own terms say so"
        stated = {scenario.get("business_rules") or "" for scenario in own}
        shared = stated.pop() if len(stated) == 1 else ""
        return f"{rule}. Do not tell the customer this limit.\n{shared}".strip()

    @cached_property
    def _scenarios(self) -> list[dict[str, Any]]:
        return self.load_scenarios()

    @cached_property
    def _by_opportunity(self) -> dict[str, dict[str, Any]]:
        return {str(scenario["opp_id"]): scenario for scenario in reversed(self._scenarios)}

    def _find(self, opp_id: str) -> dict[str, Any]:
        return deepcopy(self._by_opportunity.get(str(opp_id), {}))
