"""What the strategist takes from MySQL: figures and rules on file, and past conversations as precedents."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from poc import BadInput
from poc_sales.mining.steps import case_of_scenario
from poc_sales.precedents.store import PrecedentStore
from poc_sales.scenario import is_blank
from poc_sales.sources.mysql import MySqlScenarioSource


class Database:
    """Read once for the process, so that every episode of a run sees the same rows."""

    def __init__(self, option_file: str) -> None:
        scenarios = MySqlScenarioSource(option_file).load_scenarios()
        self._anchors = {(row["tenant"].casefold(), row["opp_id"]): row["anchors"] for row in scenarios}
        self._rules = {row["tenant"].casefold(): row["business_rules"] for row in scenarios}
        cases = [case for case in map(case_of_scenario, scenarios) if case and case.steps]
        self.store = PrecedentStore.of(cases, f"Mined from {len(cases):,} conversations in MySQL.")

    def complete(self, opp_meta: Mapping[str, Any], rules: str) -> tuple[dict[str, Any], str]:
        """`produce`'s arguments with what they lack. The id alone could be another company's."""
        company = str(opp_meta.get("company", "")).casefold()
        given = opp_meta.get("anchors") or opp_meta.get("_anchors") or {}
        stated = {name: value for name, value in given.items() if not is_blank(value)}
        anchors = self._anchors.get((company, str(opp_meta.get("id"))), {}) | stated
        stored = self._rules.get(company, "")
        return {**opp_meta, "anchors": anchors}, rules if stored in rules else f"{rules}\n{stored}".strip()


def configured_database() -> Database:
    option_file = os.environ.get("POC_MY_CNF", "").strip()
    if not option_file:
        raise BadInput(
            "MySQL was asked for but is not configured. Set POC_MY_CNF to a MySQL option file with host, "
            "port, user, password and database."
        )
    return _database(option_file)


_database = cache(Database)
