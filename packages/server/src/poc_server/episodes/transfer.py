"""Exports and imports episodes as JSON Lines."""

from __future__ import annotations

import codecs
from collections.abc import AsyncIterator, Mapping
from functools import partial
from typing import Any

import attrs
import sqlalchemy as sa
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json, to_json

import poc
from poc.episodes.jsonl import EXPORT_FORMAT, is_export, joined
from poc.errors import BadInput, describe_invalid
from poc.game.episode_state import SAVED_STATE, EpisodeState
from poc.game.packed import unpacked
from poc.game.record import Record
from poc_server.allowlist import Allowlist
from poc_server.episodes import rows
from poc_server.episodes.playing import SNAPSHOT_EVERY, Progress, crash_as_bad_input, new_episode
from poc_server.episodes.served import COMPARED, RECORD_FIELDS, EpisodeSetup
from poc_server.errors import TooLarge
from poc_server.settings import Settings
from poc_server.store.database import Database
from poc_server.store.tables import episodes
from poc_server.web.gate.strict import check_value

_MAX_UNPACKED_BYTES = 16 * 2**20
_TURNS_PER_READ = 200


async def exported(database: Database, id: str) -> AsyncIterator[bytes]:
    """The lines of an export. Raises `NotFound` before the first. The simulator need not be installed."""
    row, setup = await database.read(lambda connection: rows.with_setup(connection, id, episodes.c))

    async def lines() -> AsyncIterator[bytes]:
        header = {"type": "episode", "format_version": EXPORT_FORMAT, "simulator": row.simulator}
        header |= setup.model_dump(exclude={"format_version", "extra"})
        if COMPARED in setup.extra:
            header["seat"] = setup.extra[COMPARED]["seat"]
        yield _line(header | {"seed": int(row.seed), "label": row.label, "players": row.players})
        for after in range(0, row.turn, _TURNS_PER_READ):
            yield await database.read(partial(_turn_lines, id, after, min(after + _TURNS_PER_READ, row.turn)))
        yield _line(
            {"type": "end", "turns": row.turn, "reseed": row.head["reseed"], "outcomes": row.outcomes}
        )

    return lines()


def uploaded(content: bytes, allowlist: Allowlist, settings: Settings) -> Progress:
    """Rebuild an uploaded episode. Its options pass the allowlist before a simulator is built from them."""
    record, header = _read_upload(content)
    if len(record.turns) > settings.max_turns:
        raise TooLarge(f"The episode is over this server's limit of {settings.max_turns:,} turns.")
    seats = allowlist.uploaded(record.simulator, record.options).seats
    # An engine trusts its saved state, which may name a file or somebody else's remote session.
    for turn in record.turns:
        for note in turn.notes.values():
            note.pop(SAVED_STATE, None)
    try:
        described = _ExportHeader.model_validate(header)
    except ValidationError as error:
        raise BadInput(f"The export's first line is damaged: {describe_invalid(error)}") from None
    compared = {"seat": described.seat} if described.seat in seats else None
    progress = replayed(
        record, origin="import", label=described.label, pack=described.pack, compared=compared
    )
    return with_players(progress, described.players)


class _ExportHeader(BaseModel):
    label: str = Field("", max_length=200, pattern=r"^[^\x00]*$")
    pack: str | None = None
    seat: str | None = None
    players: dict[str, str | None] = {}


def _read_upload(content: bytes) -> tuple[Record, Mapping[str, Any]]:
    """The record in an export, a record or a result file, and the export's header if there is one."""
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        values = [from_json(content, allow_inf_nan=False)]
    except ValueError:
        values = [_parsed(line, n) for n, line in enumerate(content.splitlines(), 1) if line.strip()]
    # Unpacked here, so that no rules run before the allowlist has seen the record's options.
    values = [unpacked(value, _MAX_UNPACKED_BYTES) for value in values[:1]] + values[1:]
    for value in values:
        check_value(value)
    return Record.read(joined(values)), values[0] if is_export(values) else {}


def replayed(
    record: Record,
    *,
    origin: str,
    label: str,
    pack: str | None = None,
    compared: Mapping[str, Any] | None = None,
) -> Progress:
    """Replay a record, check that the result is the same, and return it as a new episode."""
    with crash_as_bad_input("record"):
        checked = poc.replay(record)
    simulator, snapshots = checked.simulator, []
    current = EpisodeState.opening(simulator, record.scenario, record.seed)
    for turn in record.turns[: len(record.turns) // SNAPSHOT_EVERY * SNAPSHOT_EVERY]:
        current, _ = current.after_recorded(simulator, turn)
        if current.turn % SNAPSHOT_EVERY == 0:
            snapshots.append(current)
    again = checked.record()
    extra = {COMPARED: dict(compared)} if compared else {}
    setup = EpisodeSetup(pack=pack, extra=extra, **again.model_dump(include=RECORD_FIELDS))
    episode = new_episode(simulator, checked.current, setup, record.seed, origin=origin, label=label)
    return Progress(episode, again.turns, snapshots)


def with_players(progress: Progress, players: Mapping[str, str | None], **fields: Any) -> Progress:
    """Name the players. They are checked only when they must move, so any finished episode can be read."""
    episode = progress.episode
    seats = {seat: players.get(seat, arm) for seat, arm in episode.players.items()}
    return progress._replace(episode=attrs.evolve(episode, players=seats, **fields))


def _turn_lines(id: str, after: int, up_to: int, connection: sa.Connection) -> bytes:
    return b"".join(
        _line({"type": "turn", "turn": number, "rules_version": version, **turn.model_dump()})
        for number, (version, turn) in enumerate(rows.turns_between(connection, id, after, up_to), after + 1)
    )


def _line(value: Mapping[str, Any]) -> bytes:
    return to_json(value) + b"\n"


def _parsed(line: bytes, number: int) -> Any:
    try:
        return from_json(line, allow_inf_nan=False)
    except ValueError as error:
        raise BadInput(f"Line {number} is not valid UTF-8 JSON: {error}.") from None
