"""The `poc import` command. Heavy modules load only when it runs, so that `poc --help` stays quick."""

from __future__ import annotations

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from poc import BadInput, get_domain
from poc.cli import print_json, say
from poc_sales.cli import AsJson, Encoding, format_counts, refuse_existing


class Dates(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


def _column(holds: str) -> Any:
    return Option(metavar="COLUMN", help=f"The column that holds {holds}.")


def _values(means: str) -> Any:
    return Option(metavar="VALUE", help=f"A value that means {means}; repeatable.")


def import_(
    messages: Annotated[
        Path, Argument(metavar="FILE", help="CSV, TSV, xlsx or JSON Lines: a message a row.")
    ],
    outcomes: Annotated[Path | None, Option(metavar="FILE", help="A conversation's outcome a row.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The pack. Default: benchmarks/<file name>.")
    ] = None,
    conversation: Annotated[str | None, _column("the conversation's id")] = None,
    role: Annotated[str | None, _column("who wrote the message")] = None,
    text: Annotated[str | None, _column("the message")] = None,
    time: Annotated[str | None, _column("when it was sent, or none to keep the file's order")] = None,
    outcome: Annotated[str | None, _column("the outcome. An amount above 0 is a win")] = None,
    outcome_id: Annotated[str | None, _column("the conversation's id in the outcomes file")] = None,
    attribute: Annotated[list[str] | None, _column("a trait of the customer; repeatable")] = None,
    agent: Annotated[list[str] | None, _values("the agent")] = None,
    customer: Annotated[list[str] | None, _values("the customer")] = None,
    won: Annotated[list[str] | None, _values("won")] = None,
    lost: Annotated[list[str] | None, _values("lost")] = None,
    blank_is_lost: Annotated[
        bool, Option("--blank-is-lost", help="Read an empty outcome as lost and not as unknown.")
    ] = False,
    price: Annotated[str | None, Option(metavar="AMOUNT|COLUMN", help="The list price.")] = None,
    max_discount: Annotated[
        str | None, Option(metavar="PERCENT|COLUMN", help="The discount cap. 100: any amount will do.")
    ] = None,
    tenant: Annotated[str | None, Option(help="The company. Default: the pack's name.")] = None,
    kind: Annotated[str | None, Option(help="The kind of opportunity, such as Renewal.")] = None,
    domain: Annotated[str, Option(help="The domain pack that reads a yes and a no.")] = "sales",
    dates: Annotated[
        Dates | None, Option(help="Whether 01/02/2025 starts with the day or the month.")
    ] = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Annotated[str | None, Option(help="The workbook's sheet of messages.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a pack that is already there.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a benchmark pack from an export of conversations."""
    from poc_sales.importing import pack
    from poc_sales.importing.conversations import Layout, read_export
    from poc_sales.importing.warnings import pack_warnings
    from poc_sales.packs import MANIFEST
    from poc_sales.scenario import CAP_ANCHOR, QUOTE_ANCHOR

    folder = out or Path("benchmarks", messages.stem.lstrip("_."))
    if not overwrite:
        refuse_existing(folder / MANIFEST, folder / pack.SCENARIO_FILE)
    named = {"conversation": conversation, "role": role, "text": text, "time": time, "outcome": outcome}
    anchors = _anchors({QUOTE_ANCHOR: price, CAP_ANCHOR: max_discount}, named)
    layout = Layout(
        columns={field: column for field, column in named.items() if column},
        outcome_id=outcome_id,
        attributes=attribute or (),
        agent=agent or (),
        customer=customer or (),
        won=won or (),
        lost=lost or (),
        blank_is_lost=blank_is_lost,
        dates=dates,
        encoding=encoding,
        sheet=sheet,
    )
    business = pack.PackDefaults(
        get_domain(domain), tenant or folder.resolve().name, {"opp_type": kind} if kind else {}, anchors
    )
    export, masks = read_export(messages, outcomes, layout), Counter[str]()
    scenarios = pack.scenarios_of(export, business, masks)
    warnings = pack_warnings(scenarios, business.domain, masked=True)
    pack.write_pack(folder, scenarios, business.domain, messages.name)
    ends = Counter(scenario["real_outcome"] or "unknown" for scenario in scenarios)
    summary = {
        "pack": str(folder),
        "scenarios": len(scenarios),
        "messages": sum(scenario["n_messages"] for scenario in scenarios),
        "outcomes": {end: ends[end] for end in ("won", "lost", "unknown")},
        "columns": export.columns,
        "masked": {label.strip("[]").lower(): count for label, count in masks.items()},
        "left_out": dict(export.left_out),
        "warnings": warnings,
    }
    (print_json if as_json else _print)(summary)


def _anchors(given: dict[str, str | None], columns: dict[str, str | None]) -> dict[str, float]:
    """The anchors that were given as numbers. The others name a column, and are added to `columns`."""
    figures = {}
    for anchor, value in given.items():
        if value and not any(map(str.isalpha, value)):
            try:
                figures[anchor] = float(value.strip("$€£% "))
            except ValueError:
                raise BadInput(f"Cannot read {value!r}. Write a plain number, such as 1200.50.") from None
        else:
            columns[anchor] = value
    return figures


def _print(summary: dict[str, Any]) -> None:
    say(f"Wrote {summary['pack']}: {summary['scenarios']:,} scenarios, {summary['messages']:,} messages.")
    say("Columns: " + ", ".join(f"{field} = {column}" for field, column in summary["columns"].items()))
    for title, key in (("Outcomes", "outcomes"), ("Masked", "masked"), ("Left out", "left_out")):
        if summary[key]:
            say(f"{title}: {format_counts(summary[key])}")
    for warning in summary["warnings"]:
        say(f"Warning: {warning}", "yellow")
    say(f"Next: poc run {summary['pack']} baseline strategist")
