"""Stops an `until_decided` run once every pair of arms has a winner."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from statistics import fmean

from poc.runner.plan import Plan
from poc.stats.inference import ALPHA
from poc.stats.sequence import Lead
from poc.store.result import Score


class EarlyStop:
    """A sequential test of every pair of arms.

    Units are counted in the plan's shuffled order. Finishing order would over-represent short episodes.
    """

    def __init__(self, plan: Plan, arms: int) -> None:
        self.counted: list[str] = []
        self.decided = False
        self._plan = plan
        self._wins = plan.metric == "wins"
        self._low, self._high = (0.0, 1.0) if self._wins else plan.simulator.return_bounds
        self._pairs = list(itertools.combinations(range(arms), 2))
        self._leads = {pair: Lead(self._high - self._low) for pair in itertools.permutations(range(arms), 2)}

    def look(self, results: Sequence[Mapping[tuple[str, int], Score]]) -> bool:
        """Count the units that every arm has finished, given each arm's results. True once decided."""
        units, alpha = self._plan.units, ALPHA / len(self._pairs)
        while not self.decided and len(self.counted) < len(units):
            slots = [(units[len(self.counted)].id, repeat) for repeat in range(self._plan.config.repeats)]
            if not all(slot in stored for stored in results for slot in slots):
                break
            for (ahead, behind), lead in self._leads.items():
                # An error counts against whichever lead is being claimed.
                ours = fmean(self._value(results[ahead][slot], self._low) for slot in slots)
                theirs = fmean(self._value(results[behind][slot], self._high) for slot in slots)
                lead.add(ours - theirs)
            self.counted.append(slots[0][0])
            self.decided = all(
                self._leads[a, b].shown(alpha) or self._leads[b, a].shown(alpha) for a, b in self._pairs
            )
        return self.decided

    def _value(self, score: Score, if_unknown: float) -> float:
        if self._wins:
            return {"won": 1.0, "lost": 0.0}.get(score.outcome, if_unknown)
        return if_unknown if score.total is None else score.total
