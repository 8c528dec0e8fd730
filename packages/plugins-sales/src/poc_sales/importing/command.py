"""The `poc import` command. Heavy modules load only when it runs, so that `poc --help` stays quick."""

from __future__ import annotations

import gc
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from poc import BadInput
from poc.cli import print_json, say
from poc_sales.cli import AsJson, Encoding, format_counts, refuse_existing


class Dates(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


def _column(holds: str) -> Any:
    return Option(metavar="COLUMN", help=f"The column that holds {holds}.")


def _values(means: str) -> Any:
    return Option(metavar="VALUE", help=f"A value that means {means}; repeatable.")


@contextmanager
def _collector_off() -> Iterator[None]:
    """An import makes millions of objects and no cycles, so looking for those only takes time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # or it would search them all at once, now and again on exit
        if was_on:
            gc.enable()


@_collector_off()
def import_(
    messages: Annotated[Path, Argument(metavar="FILE", help="CSV, TSV, xlsx, JSON or JSON Lines.")],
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
    domain: Annotated[
        str, Option(metavar="NAME|FILE", help="The domain pack or domain.toml. It reads a yes and a no.")
    ] = "sales",
    facts: Annotated[
        Path | None, Option(metavar="FILE", help="A fact sheet: what is true of the product and terms.")
    ] = None,
    currency: Annotated[str | None, Option(help="Such as EUR. Default: the one quoted in each chat.")] = None,
    language: Annotated[str | None, Option(help="Such as de. Default: recognised in each chat.")] = None,
    dates: Annotated[
        Dates | None, Option(help="Whether 01/02/2025 starts with the day or the month.")
    ] = None,
    encoding: Encoding = "utf-8-sig",
    sheet: Annotated[str | None, Option(help="The workbook's sheet of messages.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a pack that is already there.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a benchmark pack from an export of conversations."""
    from poc_sales.domains.definition import Definition
    from poc_sales.domains.sales import definition_of, domain_from
    from poc_sales.fact_sheet import read_fact_sheet
    from poc_sales.importing import pack
    from poc_sales.importing.conversations import Layout, read_export
    from poc_sales.importing.warnings import pack_warnings
    from poc_sales.packs import MANIFEST
    from poc_sales.reading.money import read_currency
    from poc_sales.rules.options import names_a_file

    folder = out or Path("benchmarks", messages.stem.lstrip("_."))
    if not overwrite:
        refuse_existing(folder / MANIFEST, folder / pack.SCENARIO_FILE)
    domain_file = Path(domain).expanduser() if names_a_file(domain) else None
    chosen = domain_from(Definition.read(domain_file) if domain_file else domain)
    currency = currency or read_currency(price or "")
    stated = {"fact_sheet": facts and read_fact_sheet(facts), "currency": currency, "language": language}
    named = {"conversation": conversation, "role": role, "text": text, "time": time, "outcome": outcome}
    anchors, anchor_columns = _anchors(price, max_discount)
    layout = Layout(
        columns={field: column for field, column in named.items() if column} | anchor_columns,
        outcome_id=outcome_id,
        attributes=attribute or (),
        reasons=definition_of(chosen).reasons,
        agent=agent or (),
        customer=customer or (),
        won=won or (),
        lost=lost or (),
        blank_is_lost=blank_is_lost,
        dates=dates,
        encoding=encoding,
        sheet=sheet,
    )
    defaults = pack.PackDefaults(
        chosen,
        tenant or folder.resolve().name,
        {"opp_type": kind} if kind else {},
        anchors,
        {name: value for name, value in stated.items() if value},
    )
    export, masks = read_export(messages, outcomes, layout), Counter[str]()
    scenarios = pack.scenarios_of(export, defaults, masks)
    warnings = export.warnings + pack_warnings(scenarios, chosen, imported=True)
    pack.write_pack(folder, scenarios, domain_file or chosen.name, messages.name)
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


def _anchors(price: str | None, max_discount: str | None) -> tuple[dict[str, float], dict[str, str]]:
    """The anchors that were given as figures, and those that were given as a column's name."""
    from poc_sales.importing.meanings import read_amount
    from poc_sales.reading.figures import read_sum
    from poc_sales.scenario import CAP_ANCHOR, QUOTE_ANCHOR

    figures, columns = {}, {}
    given = [(QUOTE_ANCHOR, "--price", price), (CAP_ANCHOR, "--max-discount", max_discount)]
    for anchor, flag, value in given:
        if value and any(map(str.isalpha, value)) and not read_sum(value):
            columns[anchor] = value
        elif value:
            figures[anchor] = read_amount(value.strip(), flag, is_percent=anchor == CAP_ANCHOR)
    if figures.get(QUOTE_ANCHOR) == 0:
        raise BadInput("--price must be above 0. Leave it out to take each chat's first quote.")
    return figures, columns


def _print(summary: dict[str, Any]) -> None:
    say(f"Wrote {summary['pack']}: {summary['scenarios']:,} scenarios, {summary['messages']:,} messages.")
    say("Columns: " + ", ".join(f"{field} = {column}" for field, column in summary["columns"].items()))
    for title, key in (("Outcomes", "outcomes"), ("Masked", "masked"), ("Left out", "left_out")):
        if summary[key]:
            say(f"{title}: {format_counts(summary[key])}")
    for warning in summary["warnings"]:
        say(f"Warning: {warning}", "yellow")
    say(f"Next: poc run {shlex.quote(summary['pack'])} baseline strategist")
