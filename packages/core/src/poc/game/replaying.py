"""Plays recorded turns again, and checks that they come out as recorded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from poc.errors import BadInput
from poc.game.episode_state import EpisodeState
from poc.game.record import RecordedEvent, Turn
from poc.game.simulator import AnySimulator
from poc.game.step import PlayedTurn


class Diverged(BadInput):
    """A replay differs from its record: the record was edited, or the rules are not deterministic."""


def played_again(
    simulator: AnySimulator, current: EpisodeState, turns: Sequence[Turn], *, data_optional: bool
) -> Iterator[tuple[EpisodeState, PlayedTurn, list[RecordedEvent]]]:
    """For each turn: the state after it, the turn as played, and its events. Raises `Diverged`.

    With `data_optional`, the recorded events may lack their `data`, as those of a packed record do.
    """
    for recorded in turns:
        current, played = current.after_recorded(simulator, recorded)
        again = played.stored(simulator)
        if again.rewards != recorded.rewards:
            raise Diverged(f"Turn {current.turn} replays with different rewards from those in the record.")
        if again.events != recorded.events and not (
            data_optional and _no_data(again.events) == recorded.events
        ):
            raise Diverged(f"Turn {current.turn} replays with different events from those in the record.")
        yield current, played, again.events


def _no_data(events: list[RecordedEvent]) -> list[RecordedEvent]:
    return [event.model_copy(update={"data": {}}) for event in events]
