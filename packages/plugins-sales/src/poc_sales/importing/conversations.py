"""Gathers an export's rows into conversations, each with its outcome and what is known of the customer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import attrs

from poc import BadInput
from poc.files import misspelt_keys
from poc_sales.importing import meanings
from poc_sales.importing.columns import VALUES, WantedColumns, folded
from poc_sales.importing.markup import without_markup
from poc_sales.importing.ordering import in_order, written_times
from poc_sales.importing.tables import ExportTable, read_table
from poc_sales.scenario import CAP_ANCHOR, KNOWN_ANCHORS, QUOTE_ANCHOR, is_blank
from poc_sales.sources.mysql import PERSONA_COLUMNS

FINAL_PRICE = "final_price"
AMOUNTS = (QUOTE_ANCHOR, CAP_ANCHOR, *KNOWN_ANCHORS, FINAL_PRICE)
NO_COLUMN = "none"
_USUAL_TITLES = {"time": "timestamp", "order": "sequence_number", "day": ""}


@attrs.frozen
class Layout:
    """What the user says about an export. Anything left out is recognised by its usual name."""

    columns: Mapping[str, str] = attrs.field(factory=dict)
    outcome_id: str | None = None
    """The conversation column of the outcomes file, if it is called something else there."""
    attributes: Sequence[str] = ()
    reasons: Sequence[str] = ()
    """Attributes that the domain looks for, and that the export need not have."""
    agent: Sequence[str] = ()
    customer: Sequence[str] = ()
    won: Sequence[str] = ()
    lost: Sequence[str] = ()
    blank_is_lost: bool = False
    dates: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None


class ExportMessage(NamedTuple):
    direction: str
    text: str
    time: str


@attrs.define
class Conversation:
    id: str
    messages: list[ExportMessage]
    outcome: str | None = None
    tenant: str | None = None
    attributes: dict[str, str] = attrs.field(factory=dict)
    anchors: dict[str, float] = attrs.field(factory=dict)


@attrs.define
class Export:
    conversations: list[Conversation]
    columns: dict[str, str]
    """The column that each field was read from."""
    left_out: Counter[str]
    warnings: list[str] = attrs.field(factory=list)


def read_export(messages: Path, outcomes: Path | None, layout: Layout) -> Export:
    """Read an export. If anything is ambiguous, raises `BadInput` naming the row and the flag to use."""
    about = ("outcome", "tenant", *AMOUNTS, *_traits(layout))
    named = {**_attribute_fields(layout), **layout.columns}
    optional: tuple[str, ...] = ("order", "message_id", *about)
    if named.get("time", "").lower() == NO_COLUMN:
        del named["time"]
    else:
        optional = ("time", "day", *optional)
    wanted = WantedColumns(("conversation", "role", "text"), optional, named)
    table = read_table(messages, wanted, encoding=layout.encoding, sheet=layout.sheet)
    export = _gather(table, layout)
    export.warnings += _misspelt_columns(table, optional) + meanings.unread_note_columns(table)
    by_id = {conversation.id: conversation for conversation in export.conversations}
    if outcomes is not None:
        table.fields.pop("outcome", None)
    _add_details(by_id, table, layout, export, is_sure="outcome" in named)
    if outcomes is not None:
        ledger = _read_outcomes(outcomes, table, about, named, layout)
        export.warnings += _misspelt_columns(ledger, about)
        strangers = set(ledger.column("conversation")) - by_id.keys() - {""}
        if by_id.keys().isdisjoint(ledger.column("conversation")):
            raise BadInput(
                f"No conversation of {outcomes} (such as {min(strangers, default='')[:40]!r}) is in "
                f"{messages} (such as {min(by_id)[:40]!r}). Name their shared column with --outcome-id."
            )
        export.left_out["outcomes of conversations that have no messages"] = len(strangers)
        _add_details(by_id, ledger, layout, export, is_sure=True)
    if absent := [column for name, column in named.items() if name not in export.columns]:
        raise BadInput(f"There is no column {absent[0]!r}. {messages} has {', '.join(table.header[:20])}.")
    export.left_out = +export.left_out
    return export


def _misspelt_columns(table: ExportTable, fields: Sequence[str]) -> list[str]:
    """Warnings about unused columns that look like a field for which there is none."""
    unused = {title: True for place, title in enumerate(table.header) if place not in table.fields.values()}
    absent = [_USUAL_TITLES.get(name, name) for name in fields if name not in table.fields]
    return misspelt_keys([unused], {*absent} - {""}, f"the header of {table.path.name}")


def _attribute_fields(layout: Layout) -> dict[str, str]:
    """Fields for the user's own attributes, under names that no other field has."""
    return {f"attribute {name}": name for name in layout.attributes}


def _traits(layout: Layout) -> dict[str, str]:
    """The attribute that each field fills."""
    known = [
        name
        for name in ("opp_type", *sorted(PERSONA_COLUMNS), *layout.reasons)
        if name not in layout.attributes
    ]
    return {name: name for name in known} | _attribute_fields(layout)


def _gather(table: ExportTable, layout: Layout) -> Export:
    place = table.fields["text"]
    for _, cells in table.rows:
        if "<" in cells[place] or "&" in cells[place]:
            cells[place] = without_markup(cells[place])
    directions = meanings.directions(table, layout.agent, layout.customer)
    for index in meanings.private_notes(table):
        if directions[index] == meanings.OUTBOUND:
            directions[index] = None
    texts, times = table.column("text"), written_times(table)
    groups: dict[str, list[int]] = {}
    left_out: Counter[str] = Counter()
    seen = set()
    for index, (name, own_id) in enumerate(
        zip(table.column("conversation"), table.column("message_id"), strict=True)
    ):
        identity = own_id and (name, own_id, directions[index], texts[index])
        if directions[index] is None:
            left_out["system messages and notes" if texts[index] else "rows without text"] += 1
        elif not name:
            raise BadInput(
                f"{table.where(index)}: {table.title('conversation')} is empty. Fill it in on every row."
            )
        elif identity and identity in seen:
            left_out["repeats of a message id"] += 1
        else:
            seen.add(identity)
            groups.setdefault(name, []).append(index)
    _check_groups(table, groups)
    messages = list(map(ExportMessage._make, zip(directions, texts, times, strict=True)))
    conversations = [
        Conversation(name, [messages[index] for index in rows])
        for name, rows in in_order(table, groups, layout.dates).items()
    ]
    used = [name for name in ("conversation", "role", "text", "order", "day", "time") if name in table.fields]
    return Export(conversations, {name: table.title(name) for name in used}, left_out)


def _check_groups(table: ExportTable, groups: Mapping[str, Sequence[int]]) -> None:
    if not groups:
        raise BadInput(f"{table.path} holds no message by an agent or a customer.")
    if len(groups) > 1 and all(len(rows) == 1 for rows in groups.values()):
        raise BadInput(
            f"{table.path}: every row has a different {table.title('conversation')}, so it cannot identify a "
            "conversation. Name the column that its messages share with --conversation."
        )


def _read_outcomes(
    path: Path, messages: ExportTable, about: tuple[str, ...], named: Mapping[str, str], layout: Layout
) -> ExportTable:
    own = {name: column for name, column in named.items() if name in about}
    own["role"] = messages.title("role")

    def read(key: str | None) -> ExportTable:
        columns = own | ({"conversation": key} if key else {})
        wanted = WantedColumns(("conversation", "outcome"), about[1:], columns)
        return read_table(path, wanted, encoding=layout.encoding)

    try:
        table = read(layout.outcome_id or messages.title("conversation"))
    except BadInput as error:
        if layout.outcome_id:
            raise BadInput(str(error).replace("--conversation", "--outcome-id")) from None
        try:
            table = read(None)
        except BadInput as again:
            raise BadInput(str(again).replace("--conversation", "--outcome-id")) from None
    return _customers_only(table, layout)


def _customers_only(table: ExportTable, layout: Layout) -> ExportTable:
    """Where both sides of a conversation have a row, the outcome is the customer's."""
    names = table.column("conversation")
    if "role" not in table.fields or len(set(names)) == len(names):
        return table
    spoken = attrs.evolve(table, fields=table.fields | {"text": table.fields["conversation"]})
    sides = meanings.directions(spoken, layout.agent, layout.customer)
    return attrs.evolve(
        table, rows=[row for row, side in zip(table.rows, sides, strict=True) if side == meanings.INBOUND]
    )


def _add_details(
    by_id: Mapping[str, Conversation], table: ExportTable, layout: Layout, export: Export, *, is_sure: bool
) -> None:
    """Copy outcomes, attributes and anchors from `table` to the conversations. The first value wins."""
    owners = [by_id.get(name) for name in table.column("conversation")]
    if "outcome" in table.fields and _set_outcomes(owners, table, layout, is_sure=is_sure):
        export.columns["outcome"] = table.title("outcome")
    traits = _traits(layout)
    for name in [name for name in table.fields if name in (*traits, *AMOUNTS, "tenant")]:
        export.columns[name] = table.title(name)
        for index, (owner, cell) in enumerate(zip(owners, table.column(name), strict=True)):
            if owner is None or is_blank(cell):
                continue
            if name == "tenant":
                owner.tenant = owner.tenant or cell
            elif name in traits:
                owner.attributes.setdefault(traits[name], cell)
            elif name not in owner.anchors and (figure := meanings.amount(table, name, index)) is not None:
                owner.anchors[name] = figure


def _set_outcomes(
    owners: Sequence[Conversation | None], table: ExportTable, layout: Layout, *, is_sure: bool
) -> bool:
    """Sets the outcomes. False if the column turns out to be about something else."""
    is_vague = (
        not (is_sure or layout.won or layout.lost) and folded(table.title("outcome")) in VALUES["vague"]
    )
    ends: dict[str, str] = {}
    try:
        read = meanings.outcomes(table, layout.won, layout.lost, amounts="outcome" in layout.columns)
        for index, (owner, outcome) in enumerate(zip(owners, read, strict=True)):
            if owner and outcome and ends.setdefault(owner.id, outcome) != outcome:
                raise BadInput(
                    f"{table.where(index)}: conversation {owner.id[:40]!r} is {outcome} here and "
                    f"{ends[owner.id]} on an earlier row. Keep one outcome for it."
                )
    except BadInput:
        if is_vague:
            return False
        raise
    stated = {
        name for name, cell in zip(table.column("conversation"), table.column("outcome"), strict=True) if cell
    }
    for owner in filter(None, owners):
        owner.outcome = ends.get(owner.id) or (
            "lost" if layout.blank_is_lost and owner.id not in stated else None
        )
    return True
