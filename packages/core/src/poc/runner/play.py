"""Plays one arm on one unit and writes down what came of it. A failure is a result too."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from poc import providers
from poc.episode import Episode
from poc.errors import PlayerFailed, describe
from poc.luck import Luck
from poc.players.arms import Arm
from poc.players.seated import Player, PolicyPlayer
from poc.record import Record
from poc.results import RESULT_FORMAT
from poc.runner.plan import Plan, Unit
from poc.standing import bounded_return
from poc.start import seat_players
from poc.strict_json import strict_json

MAX_TURNS = 100_000
"""Ends an episode whose rules never would."""


async def play(plan: Plan, arm: Arm, unit: Unit, repeat: int) -> dict[str, Any]:
    started = time.perf_counter()
    players = seat_players(plan.simulator, {**plan.others, plan.seat: arm}, plan.timeout)
    head = _head(plan, arm, unit, repeat)
    with providers.cache_scope(f"{arm.label}/{unit.id}/{unit.seed}/{repeat}"), providers.recording() as calls:
        try:
            body = await _played(plan, unit, repeat, players, head)
        except Exception as error:  # noqa: BLE001 - a plugin's rules; the cause is stored
            body = _errored("simulator", strict_json(describe(error)), None)
    return {**head, **_effort(calls, time.perf_counter() - started), **body}


def unplayable(plan: Plan, arm: Arm, unit: Unit, repeat: int, message: str) -> dict[str, Any]:
    """The result of an episode that takes its process down with it."""
    return {**_head(plan, arm, unit, repeat), **_effort([], 0.0), **_errored("crash", message, None)}


def _head(plan: Plan, arm: Arm, unit: Unit, repeat: int) -> dict[str, Any]:
    return {
        "format_version": RESULT_FORMAT,
        "arm": arm.label,
        "scenario_id": unit.id,
        "repeat": repeat,
        "simulator": plan.simulator.id,
        "seat": plan.seat,
        "seed": unit.seed,
        "return_bounds": list(plan.simulator.return_bounds),
    }


def _effort(calls: Sequence[Mapping[str, Any]], elapsed_s: float) -> dict[str, Any]:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return {"usage": _usage(calls), "elapsed_s": round(elapsed_s, 4), "ts": now}


async def _played(
    plan: Plan, unit: Unit, repeat: int, players: Mapping[str, Player], head: Mapping[str, Any]
) -> dict[str, Any]:
    simulator = plan.simulator
    episode = Episode(simulator, unit.scenario, unit.seed, players)
    if repeat:
        episode = episode.fork(seed=Luck(unit.seed).seed("repeat", repeat))
    failed: Mapping[str, Mapping[str, Any]] = {}
    try:
        while not episode.done:
            if episode.turn >= MAX_TURNS:
                raise RuntimeError(f"the episode has not ended after {MAX_TURNS:,} turns")
            await episode.astep(turns=1)
        body = _finished(episode, plan.seat)
    except PlayerFailed as failure:
        failed = {failure.seat: failure.note}
        body = {**_unfinished(failure, plan), "failed_turn": failure.note}
    except providers.ProviderError as error:
        body = _errored(error.kind, str(error), None)
    record = episode.record()
    body["segments"] = dict(simulator.segments(unit.scenario))
    body["played_by"] = _played_by(players, record, failed)
    return {**body, **simulator.result_fields(record, {**head, **body}), "record": record}


def _finished(episode: Episode, seat: str) -> dict[str, Any]:
    outcome = episode.simulator.outcome(episode.state, seat)
    return {
        "outcome": "finished" if outcome.won is None else "won" if outcome.won else "lost",
        "end_reason": outcome.reason,
        "return": bounded_return(episode.simulator, episode.returns[seat]),
        "measures": dict(outcome.measures),
        "forfeit": False,
        "error": None,
    }


def _unfinished(failure: PlayerFailed, plan: Plan) -> dict[str, Any]:
    """Only the tested arm's own illegal moves count against it."""
    if (failure.kind, failure.seat) != ("forfeit", plan.seat):
        return _errored(failure.kind, failure.message, failure.seat)
    lowest = plan.simulator.return_bounds[0]
    return {"outcome": "lost", "end_reason": "forfeit", "return": lowest, "forfeit": True, "error": None}


def _errored(kind: str, message: str, seat: str | None) -> dict[str, Any]:
    error = {"kind": kind, "message": message, "seat": seat}
    return {"outcome": "error", "end_reason": "error", "return": None, "forfeit": False, "error": error}


def _played_by(
    players: Mapping[str, Player], record: Record, failed: Mapping[str, Mapping[str, Any]]
) -> dict[str, str]:
    """What really chose each seat's moves, judged by the calls it made."""
    played_by = {}
    for seat, player in players.items():
        notes = [turn[seat] for turn in (*(t.notes for t in record.turns), failed) if seat in turn]
        models = sorted({call["model"] for note in notes for call in note.get("calls", ())})
        if models:
            played_by[seat] = f"model {', '.join(models)}"
        elif isinstance(player, PolicyPlayer) and any(seat in turn.moves for turn in record.turns):
            played_by[seat] = f"policy {player.name}" + (" (privileged)" if player.policy.privileged else "")
        elif any(note.get("meta", {}).get("voice") == "templates" for note in notes):
            played_by[seat] = "templates"
        elif any("meta" in note for note in notes):
            played_by[seat] = "own code"
    return played_by


def _usage(calls: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    sent = [call for call in calls if not call["cached"] and call["attempts"]]
    costs = [call["cost"] for call in sent if call["input_tokens"] or call["output_tokens"]]
    return {
        "calls": len(sent),
        "cached_calls": sum(call["cached"] for call in calls),
        "retries": sum(len(call["attempts"]) - 1 for call in sent),
        "input_tokens": sum(call["input_tokens"] or 0 for call in sent),
        "output_tokens": sum(call["output_tokens"] or 0 for call in sent),
        "latency_s": round(sum(call["latency_s"] for call in sent), 4),
        "cost": None if None in costs or not costs else sum(costs),
    }
