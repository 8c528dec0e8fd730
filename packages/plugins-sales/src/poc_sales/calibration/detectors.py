"""Scores a domain's close and decline detectors, on whole conversations or on labelled messages."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from poc import BadInput, DomainPack
from poc_sales.calibration.scores import Detectors
from poc_sales.importing import meanings
from poc_sales.importing.columns import WantedColumns, folded
from poc_sales.importing.seeds import decision_of
from poc_sales.importing.tables import read_table
from poc_sales.scenario import Scenario


def on_conversations(scenarios: Sequence[Scenario], domain: DomainPack) -> Detectors:
    """Score the detectors by comparing each customer's last yes or no with the real outcome."""
    pairs = []
    for scenario in scenarios:
        said = (m.text for m in reversed(scenario.seed_messages) if m.direction == "inbound" and m.text)
        last = next(filter(None, (decision_of(text, domain) for text in said)), None)
        pairs.append((last, scenario.real_outcome))
    return Detectors.of(pairs)


def on_messages(
    path: Path,
    domain: DomainPack,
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
    if not (pairs := [(decision_of(text, domain), label) for text, cell, label in rows if text and cell]):
        raise BadInput(f"{path} has no row with both a text and a label.")
    return Detectors.of(pairs)


def _named(cells: Sequence[str], close: Collection[str], decline: Collection[str]) -> list[str | None]:
    present = set(map(folded, cells))
    for value in (*close, *decline):
        if folded(value) not in present:
            raise BadInput(
                f"No row has the label {value!r}. There are: {', '.join(sorted(set(cells) - {''})[:30])}."
            )
    meaning = {folded(value): "won" for value in close} | {folded(value): "lost" for value in decline}
    return [meaning.get(folded(cell)) for cell in cells]
