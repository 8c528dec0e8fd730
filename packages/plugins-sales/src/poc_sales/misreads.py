"""Warnings about what a scenario or a domain file says, but the rules will not read as it was meant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from poc.files import misspelt_keys
from poc_sales.domains.definition import SALES, Definition
from poc_sales.fact_sheet import name_of
from poc_sales.reading.figures import THOUSANDS_OR_DECIMALS
from poc_sales.scenario import CAP_ANCHOR, KNOWN_ANCHORS, QUOTE_ANCHOR, Scenario, is_zero


def misread_warnings(
    scenarios: Sequence[Mapping[str, Any]], domain: Definition, traits: Sequence[str]
) -> Iterator[str]:
    """Misspelt keys, figures in the wrong table, and doubtful prices. `traits` are the attributes read."""
    anchors, attributes, sheets = (
        [table if isinstance(table := scenario.get(name), Mapping) else {} for scenario in scenarios]
        for name in ("anchors", "attributes", "fact_sheet")
    )
    yield from misspelt_keys(scenarios, Scenario.model_fields.keys() - {"scenario_id"}, "the scenarios")
    yield from misspelt_keys(anchors, {*SALES.anchors, *domain.anchors, *domain.anchor_facts}, "anchors")
    yield from misspelt_keys(attributes, {*traits, *domain.reasons}, "attributes")
    headings = [{name_of(heading): True for heading in sheet} for sheet in (domain.facts, *sheets)]
    yield from misspelt_keys(headings, domain.held, "the fact sheet")
    yield from misspelt_keys([domain.anchors | domain.anchor_facts], SALES.anchors, "the domain's anchors")
    for name in (QUOTE_ANCHOR, CAP_ANCHOR, *KNOWN_ANCHORS):
        tables = zip(scenarios, attributes, anchors, strict=True)
        if count := sum(
            (name in own or name in persona) and name not in held for own, persona, held in tables
        ):
            yield f"{name} is outside anchors in {_counted(count)}, so it is not read. Move it there."
    for name in (QUOTE_ANCHOR, *KNOWN_ANCHORS):
        written = (str(table.get(name)) for table in anchors)
        if unclear := [text for text in written if THOUSANDS_OR_DECIMALS.fullmatch(text.strip())]:
            yield (
                f"{name} is written like {unclear[0]!r} in {_counted(len(unclear))}, which is read as "
                f"{float(unclear[0]):g}. If the point groups thousands, leave it out."
            )
    if count := sum(is_zero(table.get(QUOTE_ANCHOR)) for table in anchors):
        yield (
            f"{QUOTE_ANCHOR} is 0 in {_counted(count)}, which is read as no price on file. "
            "The list price is then the first that the agent quotes in the chat."
        )


def _counted(scenarios: int) -> str:
    return f"{scenarios:,} scenario{'s' * (scenarios > 1)}"
