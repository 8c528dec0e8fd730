"""Searches for the best-scoring script. It uses other seeds than the final scoring does."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from statistics import fmean

import attrs

from poc.audit.scripts import Chooser, Script, Writer
from poc.game.luck import Luck

_Picks = tuple[int, ...]

_CYCLE = 6
"""The number of messages in a cycle. Each has one or two phrases."""
_FOLLOWED = 0.3
"""The initial share of messages that have a second phrase."""
_GENERATIONS = 12
_GROUP = 6
"""How many cycles are compared on the same seed."""
_STEP = 0.6
"""The learning rate: how far the probabilities move towards a generation's winners."""
_FINALISTS = 12
_FINAL_SHARES = 2
"""The final race gets the episodes of this many generations."""
_FINAL_SHARPNESS = 2.0
"""The `sharpness` that finalists are drawn with."""
_KEPT = 3
"""One script in this many survives each heat of a race."""
_LEAST_HEAT = 2
"""The fewest episodes that a script plays in a heat."""


@attrs.define
class Search:
    score: Callable[[Script, int], float]
    """Plays a script in the episode with the given number, and returns its score."""
    luck: Luck
    _played: int = 0

    def race(self, scripts: Sequence[Script], episodes: int, *, all_run: bool = False) -> list[Script]:
        """Rank scripts by successive halving, best first, using about `episodes` in all.

        Each heat uses new seeds and drops the weakest. If there are too many scripts for the budget, the last
        ones do not run, unless `all_run` allows going over it.
        """
        heats = max(1, math.ceil(math.log(max(len(scripts), 1), _KEPT)))
        entered = len(scripts) if all_run else max(1, episodes // heats // _LEAST_HEAT)
        running, dropped = list(scripts[:entered]), list(scripts[entered:])
        totals = dict.fromkeys(running, 0.0)
        for _ in range(heats if len(running) > 1 else 0):
            numbers = self._fresh(max(_LEAST_HEAT, episodes // heats // len(running)))
            for script in running:
                totals[script] += sum(self.score(script, number) for number in numbers)
            running.sort(key=lambda script: -totals[script])
            kept = max(2, math.ceil(len(running) / _KEPT))
            running, dropped = running[:kept], running[kept:] + dropped
        return running + dropped

    def best_cycle(self, single: Script, pool: Sequence[Writer], episodes: int) -> Script:
        """Find the best cycle of phrases, since a game may punish repeats yet reward a fixed script.

        It works like a policy gradient: a few cycles are sampled and played on the same seed, and the phrases
        of those that beat the group's mean become more likely.
        """
        odds = _PhraseOdds(pool)
        share = episodes // (_GENERATIONS + _FINAL_SHARES)
        for generation in range(_GENERATIONS):
            winners: list[tuple[_Picks, float]] = []
            for number in self._fresh(share // _GROUP):
                group = [odds.draw(self.luck.at(number, member)) for member in range(_GROUP)]
                scores = [self.score(odds.script(single.chooser, picks), number) for picks in group]
                leads = zip(group, (score - fmean(scores) for score in scores), strict=True)
                winners += [(picks, lead) for picks, lead in leads if lead > 0]
            odds.favour(winners, by_place=generation / _GENERATIONS)
        drawn = [odds.draw(self.luck.at("final", n), sharpness=_FINAL_SHARPNESS) for n in range(_FINALISTS)]
        finalists = [single, *(odds.script(single.chooser, picks) for picks in dict.fromkeys(drawn))]
        return self.race(finalists, _FINAL_SHARES * share)[0]

    def _fresh(self, count: int) -> range:
        numbers = range(self._played, self._played + max(1, count))
        self._played = numbers.stop
        return numbers


class _PhraseOdds:
    """The probability of each phrase being the first, and the second, in each message of a cycle."""

    def __init__(self, pool: Sequence[Writer]) -> None:
        self._pool = pool
        even = [1 / len(pool)] * len(pool)
        # The last entry stands for no phrase.
        opening, following = [*even, 0.0], [*(_FOLLOWED * odds for odds in even), 1 - _FOLLOWED]
        self._odds = [opening, following] * _CYCLE

    def draw(self, luck: Luck, sharpness: float = 1.0) -> _Picks:
        """Sample a cycle. A higher `sharpness` favours the likeliest phrases more."""
        picks = []
        for place, odds in enumerate(self._odds):
            edges = list(accumulate(each**sharpness for each in odds))
            picks.append(bisect_left(edges, luck.uniform(place) * edges[-1]))
        return tuple(picks)

    def favour(self, winners: Sequence[tuple[_Picks, float]], by_place: float) -> None:
        """Move towards the winners. `by_place`, from 0 to 1, is how much a phrase's position counts."""
        total = sum(lead for _, lead in winners)
        if not total:
            return
        shares = [[0.0] * len(odds) for odds in self._odds]
        for picks, lead in winners:
            for place, pick in enumerate(picks):
                shares[place][pick] += lead / total
        anywhere = [[fmean(column) for column in zip(*shares[kind::2], strict=True)] for kind in (0, 1)]
        self._odds = [
            [
                (1 - _STEP) * old + _STEP * (by_place * here + (1 - by_place) * overall)
                for old, here, overall in zip(odds, shares[place], anywhere[place % 2], strict=True)
            ]
            for place, odds in enumerate(self._odds)
        ]

    def script(self, chooser: Chooser, picks: _Picks) -> Script:
        pairs = zip(picks[::2], picks[1::2], strict=True)
        phrases = ([self._pool[pick] for pick in pair if pick < len(self._pool)] for pair in pairs)
        return Script(chooser, tuple(map(_joined, phrases)))


def _joined(writers: Sequence[Writer]) -> Writer:
    name = " + ".join(writer.name for writer in writers)
    return Writer(name, lambda turn: " ".join(writer.write(turn) for writer in writers))
