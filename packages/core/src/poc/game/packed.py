"""Format 2 of a record, for the result files of a simulator that sets `packs_records`.

It is format 1 with `turns` replaced by `packed_turns`: their JSON without the events' `data`, compressed with
Zstandard and written in base64. Moves, inputs, rewards, notes and the events' text open without the rules.
The events' `data` is most of such a record, and playing the moves again gives it back.
"""

from __future__ import annotations

import base64
import logging
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic_core import from_json, to_json

from poc.errors import BadInput, describe
from poc.game.episode_state import EpisodeState
from poc.game.record import PACKED_FORMAT, Record, Turn
from poc.game.replaying import played_again
from poc.game.simulator import SIMULATORS

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

log = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 256 * 2**20
_EVENT_DATA: Any = {"__all__": {"events": {"__all__": {"data"}}}}


def packed(record: Record) -> dict[str, Any]:
    """The record in format 2, or in format 1 if `unpacked` would refuse it as too large."""
    turns = to_json(record.turns, exclude=_EVENT_DATA, inf_nan_mode="null")
    if len(turns) > MAX_UNPACKED_BYTES:
        return dict(record)
    fields = {name: value for name, value in record if name != "turns"}
    text = base64.b64encode(zstd.compress(turns, level=6)).decode()
    return fields | {"format_version": PACKED_FORMAT, "packed_turns": text}


def unpacked(data: Any, max_bytes: int = MAX_UNPACKED_BYTES) -> Any:
    """A parsed record or result, with any packed turns as plain JSON. Their events have no `data`."""
    if isinstance(data, Mapping) and isinstance(data.get("record"), Mapping):
        return {**data, "record": unpacked(data["record"], max_bytes)}
    if (
        not isinstance(data, Mapping)
        or data.get("format_version") != PACKED_FORMAT
        or "packed_turns" not in data
    ):
        return data
    fields = dict(data)
    try:
        content = zstd.ZstdDecompressor().decompress(
            base64.b64decode(fields.pop("packed_turns")), max_bytes + 1
        )
        turns = from_json(content) if len(content) <= max_bytes else None
    except (TypeError, ValueError, zstd.ZstdError) as error:
        raise BadInput(
            f"The record is damaged: its packed_turns cannot be read ({describe(error)})."
        ) from None
    if len(content) > max_bytes:
        raise BadInput(f"The record's turns unpack to over the limit of {max_bytes / 2**20:g} MiB.")
    return fields | {"format_version": 1, "turns": turns}


def with_event_data(record: Record) -> Record:
    """Play an unpacked record again for its events' `data`. Without its rules, the data stays empty."""
    try:
        return record.model_copy(update={"turns": _turns_with_data(record)})
    except Exception as error:  # noqa: BLE001 - a plugin's rules; the rest of the record is still good
        _warn_once(
            f"The events of a {record.simulator} record are shown without their data. {describe(error)}"
        )
        return record


def _turns_with_data(record: Record) -> list[Turn]:
    rules = SIMULATORS.get(record.simulator)
    if rules.rules_version != record.rules_version:
        raise BadInput(f"That needs rules {record.rules_version}, and {rules.rules_version} are installed.")
    game = rules(**record.options)
    opening = EpisodeState.opening(game, record.scenario, record.seed)
    again = played_again(game, opening, record.turns, data_optional=True)
    return [
        turn.model_copy(update={"events": events})
        for turn, (*_, events) in zip(record.turns, again, strict=True)
    ]


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
