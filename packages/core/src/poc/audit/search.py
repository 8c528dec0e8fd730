"""A short search for the script that scores best. It never sees the seeds on which its find is scored."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import attrs

from poc.audit.scripts import Chooser, Script, Writer
from poc.luck import Luck

_GENERATIONS = 4
_BROOD = 24
_PARENTS = 3
_LONGEST_ROUND = 8
"""Phrases said in turn."""
_KEPT = 3
"""One in this many stays in a race after each heat."""
_LEAST_HEAT = 2
"""Episodes. A field too large to give each script this many is cut from the end."""


@attrs.define
class Search:
    score: Callable[[Script, int], float]
    """A script's score in the search's episode of that number."""
    luck: Luck
    _played: int = 0

    def race(self, scripts: Sequence[Script], episodes: int) -> list[Script]:
        """Best first, after about `episodes` in all. Each heat is on new seeds, and drops the weakest."""
        heats = max(1, math.ceil(math.log(max(len(scripts), 1), _KEPT)))
        entered = max(1, episodes // heats // _LEAST_HEAT)
        running, dropped = list(scripts[:entered]), list(scripts[entered:])
        totals = dict.fromkeys(running, 0.0)
        for _ in range(heats if len(running) > 1 else 0):
            numbers = range(self._played, self._played + max(1, episodes // heats // len(running)))
            self._played = numbers.stop
            for script in running:
                totals[script] += sum(self.score(script, number) for number in numbers)
            running.sort(key=lambda script: -totals[script])
            kept = max(2, math.ceil(len(running) / _KEPT))
            running, dropped = running[:kept], running[kept:] + dropped
        return running + dropped

    def wordings(self, chooser: Chooser, pool: Sequence[Writer], episodes: int) -> tuple[Script, Script]:
        """The best single phrase for this way of moving, and the best mix of phrases bred from it."""
        share = episodes // (_GENERATIONS + 1)
        ranked = self.race([Script(chooser, (writer,)) for writer in pool], share)
        pool = [script.writers[0] for script in ranked]
        best = ranked
        for generation in range(_GENERATIONS):
            parents, luck = best[:_PARENTS], self.luck.at(generation)
            brood = [_varied(parents[n % len(parents)], pool, luck.at(n)) for n in range(_BROOD)]
            best = self.race(list(dict.fromkeys(parents + brood)), share)
        return ranked[0], best[0]


def _varied(script: Script, pool: Sequence[Writer], luck: Luck) -> Script:
    """With phrases added to its round, or with one of them replaced, lengthened or dropped."""

    def drawn(key: int) -> Writer:
        # Squaring favours the phrases that did well alone.
        return pool[int(luck.uniform("phrase", key) ** 2 * len(pool))]

    writers = list(script.writers)
    place = luck.seed("place") % len(writers)
    match luck.choice(("add", "add", "replace", "lengthen", "drop"), "change"):
        case "replace":
            writers[place] = drawn(0)
        case "lengthen":
            writers[place] = _joined(writers[place], drawn(0))
        case "drop" if len(writers) > 1:
            del writers[place]
        case _:
            writers += map(drawn, range(1 + luck.seed("count") % 3))
    return attrs.evolve(script, writers=tuple(writers[:_LONGEST_ROUND]))


def _joined(first: Writer, second: Writer) -> Writer:
    return Writer(f"{first.name} + {second.name}", lambda turn: f"{first.write(turn)} {second.write(turn)}")
