"""Plays one arm on one unit and builds the result. A failure becomes a result with outcome `error`."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from poc import providers
from poc.agents.arms import Arm
from poc.agents.players import EnginePlayer, Player, PolicyPlayer, unshared
from poc.agents.tools.recorded import unmapped_warnings
from poc.episodes.create import seat_players
from poc.episodes.episode import Episode
from poc.episodes.playout import Playout, play_out
from poc.errors import PlayerFailed, describe
from poc.files.json_values import clean_text
from poc.game.luck import Luck
from poc.game.packed import packed
from poc.game.record import Record
from poc.game.simulator import bounded_return
from poc.reading import ReaderFailed
from poc.runner.plan import Plan, Unit
from poc.store.result import NO_USAGE, Failure, Score, Usage

Notes = Sequence[Mapping[str, Mapping[str, Any]]]
"""Each turn's notes, by seat."""


async def play(plan: Plan, arm: Arm, unit: Unit, repeat: int) -> dict[str, Any]:
    """The result: the fields of `Score`, the simulator's own keys and the record."""
    started = time.perf_counter()
    players = seat_players(plan.simulator, {**plan.others, plan.seat: arm}, plan.config.timeout)
    players = {seat: unshared(player) for seat, player in players.items()}
    with providers.cache_scope(f"{arm.label}/{unit.id}/{unit.seed}/{repeat}"), providers.recording() as calls:

        def scored(notes: Notes = (), **fields: Any) -> dict[str, Any]:
            elapsed_s = round(time.perf_counter() - started, 4)
            adapted = {f"{call['model']}: {note}" for call in calls for note in call.get("notes", ())}
            fields["model_notes"] = tuple(sorted(adapted))
            return _scored(
                plan, arm, unit, repeat, **_used(calls, players, notes), elapsed_s=elapsed_s, **fields
            )

        try:
            episode = Episode(plan.simulator, unit.scenario, unit.seed, players)
            episode.reseed(Luck(unit.seed).seed("repeat", repeat) if repeat else None)
            played = await play_out(episode)
            ending, record = ending_of(episode, played, plan.seat), episode.record()
            failed = {played.error.seat: played.error.note} if isinstance(played.error, PlayerFailed) else {}
            segments = dict(plan.simulator.segments(unit.scenario))
            notes = [*(turn.notes for turn in record.turns), failed]
            result = scored(notes, **ending, segments=segments, played_by=_played_by(players, record, failed))
            if isinstance(played.error, PlayerFailed):
                result["failed_turn"] = played.error.note
            result |= plan.simulator.result_fields(record, result)
            own = [turn.get(plan.seat) for turn in notes] if plan.simulator.tools(plan.seat) else []
            if unmapped := unmapped_warnings(own, arm.label):
                result["caveats"] = [*unmapped, *result.get("caveats", ())]
            return {**result, "record": packed(record) if plan.simulator.packs_records else record}
        except Exception as error:  # noqa: BLE001 - a plugin's rules; the cause is stored
            return scored(**errored("simulator", clean_text(describe(error))))


def unplayable(plan: Plan, arm: Arm, unit: Unit, repeat: int, message: str) -> dict[str, Any]:
    """The result of an episode that kills its worker process."""
    return _scored(plan, arm, unit, repeat, elapsed_s=0.0, **errored("crash", message))


def _scored(plan: Plan, arm: Arm, unit: Unit, repeat: int, **fields: Any) -> dict[str, Any]:
    return Score(
        arm=arm.label,
        scenario_id=unit.id,
        repeat=repeat,
        simulator=plan.simulator.id,
        seat=plan.seat,
        seed=unit.seed,
        return_bounds=plan.simulator.return_bounds,
        read_by=plan.read_by,
        ts=datetime.now(UTC).isoformat(timespec="seconds"),
        **fields,
    ).to_json()


def ending_of(episode: Episode, played: Playout, seat: str) -> dict[str, Any]:
    """The outcome fields of `Score`. An error in the rules is raised."""
    simulator, error = episode.simulator, played.error
    if played.forfeited_by(seat):
        lowest = simulator.return_bounds[0]
        return {"outcome": "lost", "end_reason": "forfeit", "total": lowest, "forfeit": True}
    if isinstance(error, PlayerFailed):
        return errored(error.kind, error.message, error.seat)
    if isinstance(error, providers.ProviderError):
        return errored(error.kind, str(error))
    if isinstance(error, ReaderFailed):
        return errored("reader", clean_text(str(error)))
    if error:
        raise error
    outcome = simulator.outcome(episode.state, seat)
    return {
        "outcome": "finished" if outcome.won is None else "won" if outcome.won else "lost",
        "end_reason": outcome.reason,
        "total": bounded_return(simulator, episode.returns[seat]),
        "measures": dict(outcome.measures),
        "causes": tuple(simulator.loss_causes(episode.state, seat)) if outcome.won is False else (),
    }


def errored(kind: str, message: str, seat: str | None = None) -> dict[str, Any]:
    error = Failure(kind=kind, message=message, seat=seat)
    return {"outcome": "error", "end_reason": "error", "error": error}


def _played_by(
    players: Mapping[str, Player], record: Record, failed: Mapping[str, Mapping[str, Any]]
) -> dict[str, str]:
    """What chose each seat's moves (a model, a policy, templates or code), going by the recorded calls."""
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


def _used(calls: Sequence[Mapping[str, Any]], players: Mapping[str, Player], notes: Notes) -> dict[str, Any]:
    """The usage fields of `Score`: the recorded calls, and what the agents reported of their own."""
    own, by_seat = [], {}
    for seat, player in players.items():
        made = [call for turn in notes for call in turn.get(seat, {}).get("calls", ())] if calls else []
        replies = player.own_usage if isinstance(player, EnginePlayer) else []
        parts = [Usage(**reply._asdict()) for reply in replies if reply]
        # An engine that calls its models through `poc.providers` hides nothing on a turn without a call.
        if None in replies and (parts or not made):
            parts.append(Usage(unreported=replies.count(None)))
        own += parts
        if made or parts:
            by_seat[seat] = Usage.total([_usage(made), *parts])
    return {"usage": Usage.total([_usage(calls), *own]) if own else _usage(calls), "usage_by_seat": by_seat}


def _usage(calls: Sequence[Mapping[str, Any]]) -> Usage:
    if not calls:
        return NO_USAGE
    sent = [call for call in calls if not call["cached"] and call["attempts"]]
    costs = [call["cost"] for call in sent if call["input_tokens"] or call["output_tokens"]]
    return Usage(
        calls=len(sent),
        cached_calls=sum(call["cached"] for call in calls),
        retries=sum(len(call["attempts"]) - 1 for call in sent),
        input_tokens=sum(call["input_tokens"] or 0 for call in sent),
        output_tokens=sum(call["output_tokens"] or 0 for call in sent),
        latency_s=round(sum(call["latency_s"] for call in sent), 4),
        cost=None if None in costs or not costs else sum(costs),
    )
