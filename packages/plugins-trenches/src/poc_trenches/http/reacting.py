"""A player for the heuristic's seats in a turn with news, which waits for the reader before it moves."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from poc.agents import Decision
from poc_trenches.moves import Move, Prediction, Signal
from poc_trenches.simulator import TrenchesSimulator
from poc_trenches.state import TrenchesState


class NewsReaction:
    """One instance takes all the seats in `predictions`, and has the news read once for them."""

    def __init__(
        self,
        simulator: TrenchesSimulator,
        signals: Sequence[Signal],
        predictions: Mapping[str, Prediction | None],
    ) -> None:
        self._simulator = simulator
        self._signals = signals
        self._predictions = predictions
        self._moves: asyncio.Future[dict[str, Move]] | None = None

    async def decide(self, situation: Any) -> Decision:
        self._moves = self._moves or asyncio.ensure_future(self._choose(situation.state))
        move = (await self._moves)[situation.seat]
        return Decision(move.model_copy(update={"prediction": self._predictions[situation.seat]}))

    async def _choose(self, state: TrenchesState) -> dict[str, Move]:
        readings = await self._simulator.read_signals(self._signals)
        return self._simulator.heuristic_moves(state, self._signals, readings)
