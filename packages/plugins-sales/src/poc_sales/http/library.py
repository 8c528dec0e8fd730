"""Finds and describes the scenarios that the sales routes serve."""

from __future__ import annotations

import textwrap
import threading
from typing import Any, NamedTuple

from cachetools import TTLCache, cached
from pydantic import ValidationError

from poc import BadInput, get_scenario_source
from poc import benchmark_packs as packs
from poc.errors import Unknown, describe_invalid
from poc.scenarios import scenario_id
from poc_sales.customer.recording import decided, decision_in, engagement, peak_depth
from poc_sales.packs import SCENARIO_FILE
from poc_sales.rules.state import recording_of
from poc_sales.scenario import Scenario
from poc_sales.sources import JsonScenarioSource
from poc_sales.sources.records import table_of
from poc_server import NotFound

_FRESH_S = 10
_OPENING_CHARS = 300
_LISTED = ("tenant", "diversity_bucket", "real_outcome", "anchor_real")
_PROFILE = {
    "motivator": "primary_motivator",
    **{name: name for name in ("decision_logic", "trust_level", "objection_pattern", "communication_style")},
}


class ListedScenario(NamedTuple):
    id: str
    scenario: dict[str, Any]
    pack: str | None

    @property
    def opp_id(self) -> str:
        return str(self.scenario.get("opp_id"))

    def listed(self) -> dict[str, Any]:
        return {name: self.scenario.get(name) for name in _LISTED} | {
            "scenario_id": self.id,
            "opp_id": self.opp_id,
            "attributes": table_of(self.scenario, "attributes"),
            "is_sentinel": str(self.scenario.get("is_sentinel")).strip().lower() in ("true", "yes", "1"),
            "pack": self.pack,
            "product": table_of(self.scenario, "anchors").get("product"),
            "opening": self._opening(),
        }

    def _opening(self) -> str:
        """A scenario is listed unchecked, so its messages may have any shape."""
        messages = self.scenario.get("seed_messages")
        for message in messages if isinstance(messages, list) else ():
            if isinstance(message, dict) and message.get("direction") == "outbound" and message.get("text"):
                return textwrap.shorten(str(message["text"]), _OPENING_CHARS, placeholder="…")
        return ""

    def detailed(self) -> dict[str, Any]:
        """The listed fields, plus statistics that the sales detectors read from the recording."""
        try:
            scenario = Scenario.model_validate(self.scenario)
        except ValidationError as error:
            raise BadInput(f"The scenario {self.id!r}: {describe_invalid(error)}") from None
        lines = recording_of(scenario)
        replies = {index: line.text for index, line in enumerate(lines) if line.role == "customer"}
        refusals = [index for index, text in replies.items() if decision_in(text) == "decline"]
        warmest = max((round(4 * engagement(text)) for text in replies.values()), default=0)
        record = {name: value for name, value in self.scenario.items() if name != "seed_messages"}
        return (record | self.listed()) | {
            "n_msgs": len(lines),
            "n_inbound": len(replies),
            "n_outbound": len(lines) - len(replies),
            "historical_max_commit": 5 if decided(lines) == "accept" else warmest,
            "historical_outcome": scenario.real_outcome,
            "failure_mode_turn_index": refusals[0] if refusals else None,
            "auto_failure_idx": peak_depth(lines),
            "profile": {name: scenario.persona.get(trait) for name, trait in _PROFILE.items()},
        }


class ScenarioLibrary:
    """A cache of scenarios. Its methods read files or a database, so call them off the event loop."""

    def __init__(self) -> None:
        self._read = cached(TTLCache(64, _FRESH_S), lock=threading.Lock())(_read)

    def entries(self, pack: str | None = None) -> list[ListedScenario]:
        """The scenarios of `pack`. Without one: those of the configured source, or else of all packs."""
        ids = [manifest["id"] for manifest in packs.all_packs()]
        if pack and pack not in ids:
            raise NotFound(str(Unknown.among("benchmark pack", pack, ids)))
        if pack or not ids or _source_is_chosen():
            return self._read(pack or None)
        union: dict[tuple[str, str], ListedScenario] = {}
        for entry in (entry for id in ids for entry in self.readable(id)):
            union.setdefault((entry.id, entry.opp_id), entry)
        return list(union.values())

    def readable(self, pack: str) -> list[ListedScenario]:
        """The pack's scenarios, or none if it is broken, so that other packs are still listed."""
        try:
            return self._read(pack)
        except BadInput:
            return []

    def find(self, id: str, pack: str | None = None) -> ListedScenario:
        """The scenario with this opportunity id or scenario id. Raises `NotFound`."""
        entries = self.entries(pack)
        found = [e for e in entries if e.opp_id == id] or [e for e in entries if e.id == id]
        if not found:
            raise NotFound(f"There is no scenario {id[:80]!r}. /api/scenarios lists them.")
        return found[0]


def _read(pack: str | None) -> list[ListedScenario]:
    scenarios = packs.load_pack_scenarios(pack) if pack else get_scenario_source().load_scenarios()
    return [
        ListedScenario(scenario_id(scenario, index), scenario, pack)
        for index, scenario in enumerate(scenarios)
    ]


def _source_is_chosen() -> bool:
    source = get_scenario_source()
    return not isinstance(source, JsonScenarioSource) or source.path != SCENARIO_FILE
