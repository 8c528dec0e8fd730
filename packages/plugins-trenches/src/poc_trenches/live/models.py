"""Asks each entity's model for its move. If that fails, the heuristic plays and the metadata says why."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import attrs
from pydantic import BaseModel, Field

from poc import IllegalMove, providers
from poc.agents import Decision, model_move
from poc_trenches.live.bindings import SeatModel
from poc_trenches.moves import Move
from poc_trenches.simulator import TrenchesSimulator
from poc_trenches.state import TrenchesState
from poc_trenches.tools import EmitAction

BY_MODEL, FALLBACK, SEATED = "provider_inference", "heuristic_fallback", "seated_player"
_ERROR_CHARS = 300


@attrs.frozen
class ChosenMove:
    """A move with its metadata. It also acts as a player, so that its model calls are recorded."""

    move: Move
    metadata: dict[str, Any] = attrs.Factory(dict)
    calls: Sequence[dict[str, Any]] = ()
    latency_s: float | None = None
    """Set if a model was asked."""
    note: Mapping[str, Any] = attrs.Factory(dict)

    def decide(self, situation: object) -> Decision:
        return Decision(self.move, {**self.note, "calls": self.calls} if self.calls else {})


class Diagnostics(BaseModel):
    """Request counts, latency and errors of one entity's model in a session."""

    request_count: int = 0
    success_count: int = 0
    error_count: int = 0
    consecutive_failures: int = 0
    last_latency_ms: float | None = None
    avg_latency_ms: float | None = None
    last_success_at: datetime | None = None
    last_error_at: datetime | None = None
    last_error: str | None = None
    last_error_class: str | None = None
    errors_by_class: dict[str, int] = Field(default_factory=dict)
    last_attempts: list[dict[str, Any]] = Field(
        default_factory=list, description="The last request's retry trace."
    )

    def count(self, choice: ChosenMove) -> None:
        assert choice.latency_s is not None
        self.request_count += 1
        self.last_latency_ms = latency = round(1000 * choice.latency_s, 2)
        mean = self.avg_latency_ms or 0.0
        self.avg_latency_ms = round(mean + (latency - mean) / self.request_count, 2)
        self.last_attempts = [attempt for call in choice.calls for attempt in call["attempts"]]
        if kind := choice.metadata.get("error_class"):
            self.error_count += 1
            self.consecutive_failures += 1
            self.errors_by_class[kind] = self.errors_by_class.get(kind, 0) + 1
            self.last_error, self.last_error_class = choice.metadata["fallback_reason"], kind
            self.last_error_at = datetime.now(UTC)
        else:
            self.success_count += 1
            self.consecutive_failures, self.last_success_at = 0, datetime.now(UTC)


async def choose(
    simulator: TrenchesSimulator, state: TrenchesState, bindings: Mapping[str, SeatModel], timeout: float
) -> dict[str, ChosenMove]:
    """Choose a move for each entity in `bindings`. The models are called concurrently."""
    fallbacks = simulator.heuristic_moves(state)

    async def one(seat: str, binding: SeatModel) -> ChosenMove:
        if not binding.ready:
            why = {"mode": FALLBACK, "fallback_reason": binding.problem or "No model is configured."}
            unusable = {"error_class": "config"} if binding.problem else {}
            return ChosenMove(_explained(fallbacks[seat]), why | unusable)
        started, kind, reason = time.perf_counter(), "", ""
        with providers.recording() as calls:
            try:
                made = await asyncio.wait_for(_ask(simulator, state, seat, binding), timeout)
            except providers.ProviderError as error:
                kind, reason = error.kind, str(error)
            except IllegalMove as error:
                kind, reason = "invalid_action", str(error)
            except TimeoutError:
                kind, reason = "timeout", f"No move within {timeout:g} s."
        attempts = sum(len(call["attempts"]) for call in calls)
        metadata = {
            "mode": BY_MODEL,
            "provider": binding.provider,
            "model": binding.model_name,
            "provider_attempts": attempts,
        }
        if notes := [note for call in calls for note in call.get("notes", ())]:
            metadata["provider_notes"] = "; ".join(notes)
        if kind:
            made = Decision(fallbacks[seat])
            metadata |= {"mode": FALLBACK, "error_class": kind, "fallback_reason": reason[:_ERROR_CHARS]}
        move = _explained(Move.model_validate(made.move))
        return ChosenMove(move, metadata, calls, time.perf_counter() - started, made.note)

    return dict(zip(bindings, await asyncio.gather(*map(one, bindings, bindings.values())), strict=True))


async def _ask(simulator: TrenchesSimulator, state: TrenchesState, seat: str, binding: SeatModel) -> Decision:
    wants_json = binding.structured_output and not binding.tool_calls
    schema = EmitAction.parameters(simulator.view(state, seat)) if wants_json else None
    return await model_move(binding.model, simulator, state, seat, tools=binding.tool_calls, schema=schema)


def _explained(move: Move) -> Move:
    """Give the move a default `summary` if it has none, since clients display it."""
    words = move.type.replace("_", " ").capitalize() + (f": {move.target}." if move.target else ".")
    return move if move.summary else move.model_copy(update={"summary": words})
