"""A run's episodes and turns as pandas frames."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pandas import DataFrame

from poc.game.packed import unpacked
from poc.game.record import Record
from poc.report.export import episode_rows
from poc.report.findings import Findings
from poc.store.result import legacy_lines, read_result

_EPISODE = ["arm", "scenario_id", "repeat", "outcome"]
_TURN = ["turn", "seat", "text", "move", "reward", "meta"]


def episodes(findings: Findings) -> DataFrame:
    header, rows = episode_rows(findings)
    numbers = [name for name in header if name in ("return", "cost") or name.startswith("measure.")]
    frame = DataFrame(list(rows), columns=header).astype({"forfeit": bool, **dict.fromkeys(numbers, float)})
    won = {"won": 1.0, "lost": 0.0} if findings.metric.winnable else {}
    frame.insert(header.index("outcome") + 1, "won", frame["outcome"].map(won).astype(float))
    frame["path"] = [str(score.path) if score.path else None for score in findings.scores]
    return frame


def turns(findings: Findings) -> DataFrame:
    rows = (
        [score.arm, score.scenario_id, score.repeat, score.outcome, *turn]
        for score in findings.scores
        if score.path
        for turn in _turns(read_result(score.path))
    )
    return DataFrame(list(rows), columns=_EPISODE + _TURN).astype({"reward": float})


def _turns(result: Mapping[str, Any]) -> Iterator[Sequence[object]]:
    """The `_TURN` columns. A seat that is paid without moving gets a row too, so rewards add up."""
    if result.get("record"):
        for number, turn in enumerate(Record.read(unpacked(result)).turns, 1):
            for seat in dict.fromkeys([*turn.said, *turn.moves, *turn.rewards]):
                reward = sum(turn.rewards.get(seat, {}).values())
                if reward or seat in turn.said or seat in turn.moves:
                    meta = turn.notes.get(seat, {}).get("meta")
                    yield number, seat, turn.said.get(seat), turn.moves.get(seat), reward, meta
    elif "messages" in result:
        for number, message in enumerate(result["messages"], 1):
            meta = {key: value for key, value in message.items() if key not in ("role", "content")}
            yield number, message["role"], message.get("content"), None, None, meta or None
    else:
        for index, seat, text in legacy_lines(result):
            yield index + 1, seat, text, None, None, None
