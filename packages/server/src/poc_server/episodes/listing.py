"""Lists episodes with what was run in each: the pack, the seat under test, the settings and the repeat."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from poc.errors import PocError
from poc.game.simulator import SIMULATORS
from poc.store.config_diff import short_form
from poc_server.episodes.rows import missing
from poc_server.episodes.served import COMPARED
from poc_server.store.tables import episodes, setups

_MOST_WORDS = 12
_parents = episodes.alias()
_LISTED = sa.select(
    *(column for column in episodes.c if column.name not in ("head", "pending", "version")),
    *(setups.c.data[name].label(name) for name in ("pack", "options")),
    setups.c.data["extra", COMPARED].label(COMPARED),
    _parents.c.id.is_not(None).label("has_parent"),
).select_from(episodes.join(setups).outerjoin(_parents, _parents.c.id == episodes.c.parent_id))
_PLAYERS, _OUTCOMES = sa.cast(episodes.c.players, sa.Text), sa.cast(episodes.c.outcomes, sa.Text)
_SEARCHED = (
    *(episodes.c[name] for name in ("id", "simulator", "scenario_id", "label", "halted")),
    _PLAYERS,
    *(setups.c.data[name].as_string() for name in ("pack", "scenario")),
)
_STATUSES = {
    "finished": episodes.c.done,
    "unfinished": ~episodes.c.done,
    "in play": ~episodes.c.done & episodes.c.halted.is_(None) & _PLAYERS.contains('":null'),
    "last turn played": _OUTCOMES.contains('"reason":"max_turns"', autoescape=True),
}
"""The statuses that the web app shows or filters by, besides `halted` and the reason for the ending."""


def listed(
    connection: sa.Connection, equal: Mapping[str, object], text: str, limit: int, offset: int
) -> tuple[list[dict[str, Any]], int]:
    """One page of the episodes that have every word of `text`, newest first, and the total.

    A filter of None matches anything.
    """
    wanted = [episodes.c[name] == value for name, value in equal.items() if value is not None]
    words = text.split()[:_MOST_WORDS]
    wanted += map(_mentions, words)
    source = episodes.join(setups) if words else episodes
    total = connection.scalar(sa.select(sa.func.count()).select_from(source).where(*wanted))
    newest = (episodes.c.created_at.desc(), episodes.c.id)
    # The ids come first, so that only this page's setups are parsed.
    ids = sa.select(episodes.c.id).select_from(source).where(*wanted).order_by(*newest)
    page = _LISTED.where(episodes.c.id.in_(connection.scalars(ids.limit(limit).offset(offset)).all()))
    return [_described(row) for row in connection.execute(page.order_by(*newest)).mappings()], total or 0


def _mentions(word: str) -> sa.ColumnElement[bool]:
    return sa.or_(
        *(column.icontains(word, autoescape=True) for column in _SEARCHED),
        *(holds for status, holds in _STATUSES.items() if word.lower() in status.split()),
        # Only the reason, since every outcome has the key `won`.
        _OUTCOMES.regexp_match(f'(?i)"reason":"[^"]*{re.escape(word)}'),
    )


def summary(connection: sa.Connection, id: str) -> dict[str, Any]:
    if not (row := connection.execute(_LISTED.where(episodes.c.id == id)).mappings().first()):
        raise missing(id)
    return _described(row)


def _described(row: sa.RowMapping) -> dict[str, Any]:
    compared = row[COMPARED] or {}
    # A fork inherits `extra`, but is no part of the comparison.
    return dict(row) | {
        **({} if row["parent_id"] else compared),
        "seat": _main_seat(row["players"], compared.get("seat") or None, row["label"]),
        "settings": _changed_options(row["simulator"], row["options"]),
    }


def _main_seat(players: Mapping[str, str | None], compared: str | None, label: str) -> str:
    """A person's seat, else the one under test. Release 0.1.0 stored only its player, as the label."""

    def rank(seat: str) -> tuple[bool, ...]:
        player = players[seat]
        return player is None, seat == compared, player == label, player != "house"

    return max(players, key=rank)


def _changed_options(simulator: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are not the simulator's defaults. All of them, if it is not installed."""
    try:
        fields = SIMULATORS.get(simulator).options_model.model_fields
    except PocError:
        fields = {}
    defaults = {name: field.get_default(call_default_factory=True) for name, field in fields.items()}
    usual = to_jsonable_python(defaults, fallback=str)
    return {name: short_form(value) for name, value in options.items() if value != usual.get(name)}
