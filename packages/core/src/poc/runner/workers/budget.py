"""Enforces a run's token and cost caps across workers, by lending each batch a share of what is left."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from poc.providers import ModelSession, ProviderError


class Budget:
    def __init__(self, session: ModelSession) -> None:
        self._session = session
        caps = {"max_tokens": session.max_tokens, "max_cost": session.max_cost}
        self._caps = {name: cap for name, cap in caps.items() if cap is not None}
        self._lent: list[Mapping[str, float]] = []
        self._written_off = dict.fromkeys(self._caps, 0.0)
        self._scarce = False
        self._returned = asyncio.Event()

    async def lend(self, slots: int) -> Mapping[str, float] | None:
        """Reserve a share of the budget for one batch. Returns its caps, or None if the run must stop.

        After a batch has run out of its share, one batch at a time gets all that is left. Otherwise the last
        of the budget would go to many episodes that cannot finish.
        """
        while self._scarce and self._lent:
            self._returned.clear()
            await self._returned.wait()
        left = self._left()
        for name in (name for name, amount in left.items() if amount <= 0 and not self._lent):
            self._stop(name)
        if self._session.stopped:
            return None
        free = {name: max(0, amount - sum(p[name] for p in self._lent)) for name, amount in left.items()}
        takers = 1 if self._scarce else max(1, slots - len(self._lent))
        self._lent.append({name: amount / takers for name, amount in free.items()})
        return self._lent[-1]

    def settle(self, part: Mapping[str, float], spend: Mapping[str, Any] | None, *, ran_out: bool) -> None:
        """Take back a batch's share. `spend` is None for a lost batch, which is charged its whole share."""
        self._lent.remove(part)
        self._scarce |= ran_out
        if spend is None:
            self._written_off = {name: lost + part[name] for name, lost in self._written_off.items()}
        else:
            self._session.absorb(spend)
        self._returned.set()

    def _left(self) -> dict[str, float]:
        spend = self._session.spend()
        used = {"max_tokens": spend["input_tokens"] + spend["output_tokens"], "max_cost": spend["cost"] or 0}
        return {name: cap - used[name] - self._written_off[name] for name, cap in self._caps.items()}

    def _stop(self, name: str) -> None:
        kind = "token" if name == "max_tokens" else "cost"
        lost = ", counting all that was lent to a lost worker" if self._written_off[name] else ""
        message = f"The run reached its {kind} cap of {self._caps[name]:,.10g}{lost}."
        self._session.stop(ProviderError("cap", message))
