"""What the strategist takes from MySQL: figures and rules on file, and past conversations as precedents."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from poc import BadInput
from poc_sales.engines.situation import without_blanks
from poc_sales.mining.steps import case_of_scenario
from poc_sales.precedents.store import PrecedentStore
from poc_sales.settings import SalesSettings
from poc_sales.sources.mysql import MySqlScenarioSource


class MySqlData:
    """The rows from MySQL. They are read once per process, so that every episode sees the same ones."""

    def __init__(self, option_file: str) -> None:
        scenarios = MySqlScenarioSource(option_file).load_scenarios()
        self._anchors = {(row["tenant"].casefold(), row["opp_id"]): row["anchors"] for row in scenarios}
        self._rules = {row["tenant"].casefold(): row["business_rules"] for row in scenarios}
        cases = [case for case in map(case_of_scenario, scenarios) if case and case.steps]
        self.store = PrecedentStore.of(cases, f"Mined from {len(cases):,} conversations in MySQL.")

    def complete(self, opp_meta: Mapping[str, Any], rules: str) -> tuple[dict[str, Any], str]:
        """Add the stored anchors and rules to `produce`'s arguments, matching on both company and id."""
        company = str(opp_meta.get("company", "")).casefold()
        stated = without_blanks(opp_meta.get("anchors") or opp_meta.get("_anchors"))
        anchors = self._anchors.get((company, str(opp_meta.get("id"))), {}) | stated
        stored = self._rules.get(company, "")
        return {**opp_meta, "anchors": anchors}, rules if stored in rules else f"{rules}\n{stored}".strip()


def configured_database() -> MySqlData:
    option_file = SalesSettings.read().my_cnf
    if not option_file:
        raise BadInput(
            "MySQL was asked for but is not configured. Set POC_MY_CNF to a MySQL option file with host, "
            "port, user, password and database."
        )
    return _database(option_file)


_database = cache(MySqlData)
