"""Finds finished episodes in results folders, files and objects, for export."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from poc.episodes.episode import Episode
from poc.episodes.jsonl import is_export, joined
from poc.errors import BadInput, Unknown
from poc.files.load import read_json_values
from poc.game.record import Record
from poc.game.simulator import SIMULATORS
from poc.store.manifest import Manifest, require_one_run
from poc.store.result import read_result
from poc.training.rollouts import Rollout

Sources = Any
"""A results folder, a JSON or JSON Lines file, a report, record, result, episode or rollout, or many."""


@attrs.frozen
class FinishedEpisode:
    """One seat's finished episode. `fetch` loads the record again, so that many episodes fit in memory."""

    where: str
    fetch: Callable[[], Record]
    seat: str
    arm: str
    total: float
    won: bool | None
    start: int
    """The turn at which the arm took over the seat."""


def _as_collection(arms: Collection[str]) -> Collection[str]:
    return [arms] if isinstance(arms, str) else arms


@attrs.define
class EpisodeLoader:
    """Loads the finished episodes of `arms` (empty: all), and counts those that it leaves out."""

    seat: str | None = None
    arms: Collection[str] = attrs.field(default=(), converter=_as_collection)
    left_out: Counter[str] = attrs.field(factory=Counter)
    """How many episodes were left out, keyed by reason."""
    _arms_met: set[str] = attrs.field(factory=set, init=False)
    _paths_met: set[Path] = attrs.field(factory=set, init=False)

    def games(self, sources: Sources) -> Iterator[tuple[FinishedEpisode, Record]]:
        yield from self._of(sources)
        for arm in sorted(set(self.arms) - self._arms_met):
            raise Unknown.among("arm", arm, self._arms_met)

    def _of(self, source: Sources) -> Iterator[tuple[FinishedEpisode, Record]]:
        if isinstance(source, str | os.PathLike):
            yield from self._stored(Path(source).expanduser())
        elif isinstance(source, Rollout):
            yield from self._game(source.episode.record(), "A rollout", source.seat, start=source.start)
        elif isinstance(source, Episode | Record):
            yield from self._game(source.record() if isinstance(source, Episode) else source, "A record")
        elif isinstance(source, Mapping):
            yield from self._parsed(dict(source), "A result")
        elif getattr(source, "directory", None):
            yield from self._stored(Path(source.directory))
        elif isinstance(source, Iterable):
            for part in source:
                yield from self._of(part)
        else:
            raise BadInput(f"Cannot export {source!r:.80}. Give a results folder, a file or records.")

    def _stored(self, path: Path) -> Iterator[tuple[FinishedEpisode, Record]]:
        if not path.is_dir():
            if self._is_repeat(path):
                return
            values = read_json_values(path)
            values = [joined(values)] if is_export(values) else values
            rows = values[0] if len(values) == 1 and isinstance(values[0], list) else values
            for number, row in enumerate(rows, 1):
                yield from self._parsed(row, f"{path}, record {number}" if len(rows) > 1 else str(path))
            return
        files = sorted([*path.glob("[!.]*.json"), *path.glob("[!.]*/[!.]*.json")])
        if not files:
            require_one_run(path)
            raise BadInput(f"{path} holds no results. Expected files at ARM/SCENARIO.json inside it.")
        counted = {folder: _counted(folder.parent) for folder in {file.parent for file in files}}
        for file in files:
            if self._is_repeat(file):
                continue
            try:
                data = read_result(file)
            except BadInput:
                data = {}
            if not data.keys() & {"outcome", "rules_version"}:
                self.left_out["not a result"] += 1
            elif (units := counted[file.parent]) is not None and data.get("scenario_id") not in units:
                self.left_out["beyond where the run stopped counting"] += 1
            else:
                yield from self._parsed(data, str(file), partial(_record_in, file))

    def _is_repeat(self, file: Path) -> bool:
        place = file.resolve()
        if place in self._paths_met:
            self.left_out["named twice"] += 1
            return True
        self._paths_met.add(place)
        return False

    def _parsed(
        self, data: Any, where: str, fetch: Callable[[], Record] | None = None
    ) -> Iterator[tuple[FinishedEpisode, Record]]:
        result = data if isinstance(data, dict) and "outcome" in data else {}
        arm = str(result.get("arm", ""))
        self._arms_met.update(filter(None, [arm]))
        if self.arms and arm not in self.arms:
            return
        if result and (result["outcome"] == "error" or result.get("forfeit") or not result.get("record")):
            reason = "forfeited" if result.get("forfeit") else "without a record"
            self.left_out["errored" if result["outcome"] == "error" else reason] += 1
            return
        try:
            record = Record.read(data)
        except BadInput as error:
            raise BadInput(f"{where}: {error}") from None
        yield from self._game(record, where, result.get("seat"), arm, fetch)

    def _game(
        self,
        record: Record,
        where: str,
        own_seat: str | None = None,
        arm: str = "",
        fetch: Callable[[], Record] | None = None,
        start: int = 0,
    ) -> Iterator[tuple[FinishedEpisode, Record]]:
        if not record.outcomes:
            self.left_out["unfinished"] += 1
            return
        seat = self.seat or own_seat or SIMULATORS.get(record.simulator)(**record.options).seats[0]
        if seat not in record.outcomes:
            raise Unknown.among("seat", seat, record.outcomes)
        total = float(sum(sum(turn.rewards.get(seat, {}).values()) for turn in record.turns))
        won = record.outcomes[seat].won
        yield FinishedEpisode(where, fetch or (lambda: record), seat, arm, total, won, start), record


def _counted(results: Path) -> set[str] | None:
    """The units that count in an `until_decided` run, else None. Any others finished only by chance."""
    counted = Manifest.read(results).counted
    return None if counted is None else set(counted)


def _record_in(file: Path) -> Record:
    return Record.read(read_result(file))
