"""Validates scenario records and extracts their fields, for every source."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from poc import BadInput
from poc.errors import describe_invalid
from poc_sales.scenario import Scenario, is_blank


def checked(scenarios: list[dict[str, Any]], origin: object) -> list[dict[str, Any]]:
    """The same list, or `BadInput` naming the first bad record and its field."""
    for number, scenario in enumerate(scenarios, 1):
        try:
            Scenario.model_validate(scenario)
        except ValidationError as error:
            name = scenario.get("scenario_id") or scenario.get("opp_id")
            named = f" ({str(name)[:80]!r})" if name else ""
            raise BadInput(f"{origin}, record {number}{named}: {describe_invalid(error)}") from None
    return scenarios


def table_of(scenario: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {} if is_blank(scenario.get(name)) else dict(scenario[name])


def opp_meta_of(scenario: Mapping[str, Any]) -> dict[str, Any]:
    """The id, company, attributes and anchors, and nothing about how the conversation went."""
    meta = table_of(scenario, "attributes") | {"id": scenario["opp_id"], "company": scenario["tenant"]}
    if anchors := table_of(scenario, "anchors"):
        meta |= {"anchors": anchors, "_anchors": dict(anchors)}
    if scenario.get("voice_profile"):
        meta["voice_profile"] = scenario["voice_profile"]
    return meta
