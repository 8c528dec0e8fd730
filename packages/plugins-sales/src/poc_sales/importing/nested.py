"""Flattens a JSON export into one record a message, however deep its conversations keep them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from poc_sales.importing.columns import VALUES, WantedColumns, folded

_DEEPEST = 6

Record = dict[str, Any]


def conversations_in(record: Record, spoken: WantedColumns) -> list[Record]:
    """The conversations that a page such as `{"conversations": [...]}` holds, or else the record itself."""
    for items in _lists(record):
        if any(_messages(item, spoken) for item in items):
            return items
    return [record]


def messages_in(record: Record, number: int, spoken: WantedColumns) -> list[Record]:
    """A record is a message or a whole conversation. `spoken` has the columns that make a message."""
    shared = _flat(record)
    openers = [
        _flat(value)
        for key, value in record.items()
        if isinstance(value, dict) and folded(key) in VALUES["opener"]
    ]
    openers = [opener for opener in openers if not spoken.missing(list(opener))]
    messages = _messages(record, spoken)
    for opener in openers[:1]:
        text = list(opener.values())[spoken.find(list(opener))["text"]]
        if not messages or text not in messages[0].values():
            messages.insert(0, opener)
    if not messages:
        return [shared]
    key = WantedColumns(("conversation",)).find(list(shared)).get("conversation")
    name = number if key is None else list(shared.values())[key]
    # A conversation's own direction, text or privacy is not that of each message in it.
    own = list(dict.fromkeys(key for message in messages for key in message))
    rivals = spoken.outranking(own) | VALUES["note_if_true"] | VALUES["note_if_false"]
    shared = {key: value for key, value in shared.items() if folded(key) not in rivals}
    return [{**shared, **message, "conversation_id": name} for message in messages]


def _messages(record: Record, spoken: WantedColumns) -> list[Record]:
    for items in _lists(record):
        flat = list(map(_flat, items))
        if any(not spoken.missing(list(message)) for message in flat):
            return flat
    return []


def _lists(record: Mapping[str, Any], depth: int = _DEEPEST) -> Iterator[list[Record]]:
    """Each list of objects in the record, or in an object inside it."""
    for value in record.values():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield value
        elif isinstance(value, dict) and depth:
            yield from _lists(value, depth - 1)


def _flat(record: Mapping[str, Any], depth: int = _DEEPEST) -> Record:
    """`{"author": {"type": ...}}` becomes the column `author.type`."""
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth:
            flat |= {f"{key}.{inner}": cell for inner, cell in _flat(value, depth - 1).items()}
        elif not isinstance(value, list):
            flat[key] = value
        elif parts := [part["text"] for part in value if isinstance(part, dict) and "text" in part]:
            flat[key] = "\n".join(map(str, parts))
    return flat
