"""What an export's values mean: who spoke, how it ended, how much it cost."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from poc import BadInput
from poc_sales.importing.columns import VALUES, folded
from poc_sales.importing.tables import ExportTable
from poc_sales.reading.figures import THOUSANDS_OR_DECIMALS, read_sum
from poc_sales.scenario import CAP_ANCHOR, is_blank

OUTBOUND, INBOUND = "outbound", "inbound"
_AMOUNT = re.compile(
    r"(?P<minus>[-−(])?\s*(?:[^\w\s.,]|[A-Z]{3})?\s*(?P<digits>[.,]?\d[\d.,'’\s]*)(?:\W|[A-Z]{3})*"
)
_ZEROS = re.compile(r"(?<=\d)\.0+$")
_TRUE, _FALSE = ("1", "true", "yes", "y"), ("0", "false", "no", "n")
_ABOUT_PRIVACY = re.compile(r"priva|internal|publi|visib|hidden|draft|confiden", re.IGNORECASE)
_VALUES_OF_A_FLAG = 3
_LISTED = 8


def _key(value: str) -> str:
    """Normalise a cell for comparison. A spreadsheet may have turned 1 into 1.0."""
    return _ZEROS.sub("", value) if _AMOUNT.fullmatch(value) else folded(value) or value


def directions(table: ExportTable, agent: Collection[str], customer: Collection[str]) -> list[str | None]:
    """Each row's direction, or None for one that neither side wrote or that has no text.

    With only one of `agent` and `customer` given, every unusual value is the other side.
    """
    ours, theirs = set(map(_key, agent)), set(map(_key, customer))
    title = folded(table.title("role"))
    is_flag = title in VALUES["agent_if_true"] or title in VALUES["customer_if_true"]
    agent_value = title not in VALUES["customer_if_true"]
    spoken = [
        role if text else None for role, text in zip(table.column("role"), table.column("text"), strict=True)
    ]
    present = {_key(role) for role in set(spoken) if role}
    _check_flags({"--agent": ours, "--customer": theirs}, table.title("role"), present)

    def direction(value: str) -> str | None:
        key = _key(value)
        if key in ours or key in theirs:
            return OUTBOUND if key in ours else INBOUND
        if key in VALUES["neither"]:
            return None
        if key in VALUES["agent"] or key in VALUES["customer"]:
            return OUTBOUND if key in VALUES["agent"] else INBOUND
        if is_flag and key in _TRUE + _FALSE:
            return OUTBOUND if (key in _TRUE) == agent_value else INBOUND
        if key and bool(ours) != bool(theirs):
            return INBOUND if ours else OUTBOUND
        raise LookupError

    advice = f"Say which side is which with --agent VALUE or --customer VALUE. It has {_listed(present)}."
    return _each(table, "role", spoken, direction, advice)


def private_notes(table: ExportTable) -> set[int]:
    """The rows that some column marks as a note for colleagues. One that marks all says something else."""
    notes: set[int] = set()
    for place, title in enumerate(map(folded, table.header)):
        if any(title in VALUES[kind] for kind in ("note_if_true", "note_if_false", "kind")):
            cells = [cells[place] for _, cells in table.rows]
            marks = {cell for cell in set(cells) if _marks_a_note(title, cell)}
            if len(marks) < len(set(cells)):
                notes.update(index for index, cell in enumerate(cells) if cell in marks)
    return notes


def unread_note_columns(table: ExportTable) -> list[str]:
    """A warning for each unread column of few values that is named as if it marked private notes."""
    read = {*VALUES["note_if_true"], *VALUES["note_if_false"], *VALUES["kind"]}
    return [
        f"The column {title!r} may mark private notes, but is not read. "
        "If it does, rename it to private or public."
        for place, title in enumerate(table.header)
        if _ABOUT_PRIVACY.search(title) and folded(title) not in read and place not in table.fields.values()
        if 1 < len({cells[place] for _, cells in table.rows}) <= _VALUES_OF_A_FLAG
    ]


def _marks_a_note(title: str, cell: str) -> bool:
    if title not in VALUES["kind"]:
        if title in VALUES["note_if_false"]:
            return _key(cell) in (*_FALSE, "f")
        # Any single character is a tick, such as x or a check mark.
        return _key(cell) in _TRUE or (len(cell) == 1 and _key(cell) not in (*_FALSE, "f", "-"))
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", cell)}
    return not words.isdisjoint(VALUES["note"]) or (title == "visibility" and "private" in words)


def outcomes(
    table: ExportTable, won: Collection[str], lost: Collection[str], *, amounts: bool
) -> list[str | None]:
    """Each row's `won`, `lost` or None. With `amounts`, any number above 0 is a win; without, only 1 is.

    With only one of `won` and `lost` given, every value that is not a usual one is the other outcome.
    """
    wins, losses = set(map(_key, won)), set(map(_key, lost))

    def outcome(value: str) -> str | None:
        key = _key(value)
        if key in wins or key in losses:
            return "won" if key in wins else "lost"
        if not folded(value) or key in VALUES["open"]:
            return None
        if key in VALUES["won"] or key in VALUES["lost"]:
            return "won" if key in VALUES["won"] else "lost"
        if bool(wins) != bool(losses):
            return "lost" if wins else "won"
        if (number := _AMOUNT.fullmatch(value)) and not wins and (amounts or key in ("0", "1")):
            return "won" if not number["minus"] and re.search("[1-9]", number["digits"]) else "lost"
        raise LookupError

    cells = table.column("outcome")
    present = set(map(_key, set(cells)))
    _check_flags({"--won": wins, "--lost": losses}, table.title("outcome"), present)
    advice = "Say what it means with --won or --lost. If it is an amount, name the column with --outcome."
    return _each(table, "outcome", list(cells), outcome, advice)


def amount(table: ExportTable, name: str, index: int) -> float | None:
    """The figure in a row's field, or None if the cell is blank."""
    cell = table.rows[index][1][table.fields[name]]
    if is_blank(cell) or not folded(cell):
        return None
    return read_amount(cell, f"{table.where(index)}: {table.title(name)}", is_percent=name == CAP_ANCHOR)


def read_amount(text: str, place: str, *, is_percent: bool) -> float:
    """A sum of money or a percentage, with the usual signs and separators. `place` starts an error."""
    problem = f"{place} is {text[:40]!r}, which"
    number, figure = _AMOUNT.fullmatch(text), read_sum(text)
    digits = " ".join(number["digits"].split()).rstrip(",.") if number and not number["minus"] else ""
    if not is_percent and (either := THOUSANDS_OR_DECIMALS.search(text)):
        raise BadInput(
            f"{problem} may be {either[0]} or {either[0].replace('.', '')}. "
            "Write it with two decimals or none."
        )
    value = figure.value if figure else None
    if re.fullmatch(r"\d*\.?\d+|0,\d+", digits) and not text.count(f"{digits},"):
        value = float(digits.replace(",", "."))
    elif value is None and (grouped := read_sum(f"${digits}")):  # "1 200" is one figure only beside a sign
        value = grouped.value
    is_other_unit = bool(figure and figure.unit not in ("", "%")) if is_percent else "%" in text
    if value is None or is_other_unit:
        wanted = "a percentage, such as 15" if is_percent else "an amount, such as 1200.50"
        raise BadInput(f"{problem} is not {wanted}.")
    return value


def _check_flags(flags: dict[str, set[str]], column: str, present: set[str]) -> None:
    for flag, given in flags.items():
        if given and given.isdisjoint(present):
            raise BadInput(f"{flag} matches nothing in {column!r}, which has {_listed(present)}.")
    if both := set.intersection(*flags.values()):
        raise BadInput(f"{' and '.join(flags)} both name {_listed(both)}. Give each value to one of them.")


def _each(
    table: ExportTable, name: str, cells: list[str | None], read: Callable[[str], str | None], advice: str
) -> list[str | None]:
    meaning: dict[str | None, str | None] = {None: None}
    for cell in dict.fromkeys(cells):
        if cell is not None:
            try:
                meaning[cell] = read(cell)
            except LookupError:
                said = f"{cell[:40]!r}, which is not a known {name}" if cell else "empty"
                where = table.where(cells.index(cell))
                raise BadInput(f"{where}: {table.title(name)} is {said}. {advice}") from None
    return list(map(meaning.__getitem__, cells))


def _listed(values: Collection[str]) -> str:
    shown = sorted(filter(None, values))
    more = ", ..." if len(shown) > _LISTED else ""
    return ", ".join(repr(value[:30]) for value in shown[:_LISTED]) + more
