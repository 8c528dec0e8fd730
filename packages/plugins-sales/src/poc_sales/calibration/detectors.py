"""Scores how closes and declines are detected, on whole conversations or on labelled messages.

Messages are read as in an episode: by the chosen reader, unless the domain pack has its own detectors.
"""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from poc import BadInput
from poc_sales.calibration.concurrency import map_concurrently
from poc_sales.calibration.scores import Detectors
from poc_sales.domains.sales import own_detectors
from poc_sales.importing import meanings
from poc_sales.importing.columns import WantedColumns, folded
from poc_sales.importing.tables import read_table
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.scenario import Scenario


def on_conversations(scenarios: Sequence[Scenario], simulator: SalesSimulator) -> Detectors:
    """Score the detectors by comparing each customer's last yes or no with the real outcome."""
    said = [
        [m.text for m in reversed(scenario.seed_messages) if m.direction == "inbound" and m.text]
        for scenario in scenarios
    ]
    found = asyncio.run(_first_decisions(said, simulator))
    return Detectors.of([(last, s.real_outcome) for last, s in zip(found, scenarios, strict=True)])


def on_messages(
    path: Path,
    simulator: SalesSimulator,
    columns: Mapping[str, str],
    close: Collection[str],
    decline: Collection[str],
    encoding: str,
) -> Detectors:
    """Score the detectors on a file of labelled messages, skipping rows with no label.

    If `close` or `decline` lists any labels, all other labels mean neither.
    """
    named = {"outcome" if field == "label" else field: column for field, column in columns.items()}
    try:
        table = read_table(path, WantedColumns(("text", "outcome"), named=named), encoding=encoding)
        cells = table.column("outcome")
        labels = (
            _named(cells, close, decline)
            if close or decline
            else meanings.outcomes(table, (), (), amounts=False)
        )
    except BadInput as error:
        advice = str(error).partition(" If it is an amount")[0]
        raise BadInput(
            advice.replace("--outcome", "--label").replace("--won or --lost", "--close or --decline")
        ) from None
    rows = zip(table.column("text"), cells, labels, strict=True)
    if not (cases := [(text, label) for text, cell, label in rows if text and cell]):
        raise BadInput(f"{path} has no row with both a text and a label.")
    found = asyncio.run(_first_decisions([[text] for text, _ in cases], simulator))
    return Detectors.of([(read, label) for read, (_, label) in zip(found, cases, strict=True)])


async def _first_decisions(groups: Sequence[Sequence[str]], simulator: SalesSimulator) -> list[str | None]:
    """For each group of messages, the first outcome that one of them shows: `won`, `lost` or None."""
    domain, own = simulator.domain, own_detectors(simulator.domain)

    async def first(texts: Sequence[str]) -> str | None:
        for text in texts:
            reply = await simulator.reply_in(text)
            if domain.detect_close(text) if "detect_close" in own else "accept" in reply:
                return "won"
            if domain.detect_decline(text) if "detect_decline" in own else "decline" in reply:
                return "lost"
        return None

    return await map_concurrently(first, groups, [simulator.chosen_reader.model])


def _named(cells: Sequence[str], close: Collection[str], decline: Collection[str]) -> list[str | None]:
    present = set(map(folded, cells))
    for value in (*close, *decline):
        if folded(value) not in present:
            raise BadInput(
                f"No row has the label {value!r}. There are: {', '.join(sorted(set(cells) - {''})[:30])}."
            )
    meaning = {folded(value): "won" for value in close} | {folded(value): "lost" for value in decline}
    return [meaning.get(folded(cell)) for cell in cells]
