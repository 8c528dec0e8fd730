"""A short search for the script that scores best. It never sees the seeds on which its find is scored."""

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

_ROUND = 6
"""Messages said in turn, each of one or two phrases."""
_FOLLOWED = 0.3
"""At the start, the share of messages with a second phrase."""
_GENERATIONS = 12
_GROUP = 6
"""Rounds that meet the same seed."""
_STEP = 0.6
"""How far the odds move towards a generation's winners."""
_FINALISTS = 12
_FINAL_SHARES = 2
"""The final race gets the episodes of this many generations."""
_BOLD = 2.0
"""The boldness that finalists are drawn with."""
_KEPT = 3
"""One in this many stays in a race after each heat."""
_LEAST_HEAT = 2
"""Episodes that each script in a race gets at least."""


@attrs.define
class Search:
    score: Callable[[Script, int], float]
    """A script's score in the search's episode of that number."""
    luck: Luck
    _played: int = 0

    def race(self, scripts: Sequence[Script], episodes: int, *, all_run: bool = False) -> list[Script]:
        """Best first, after about `episodes` in all. Each heat is on new seeds, and drops the weakest.

        A field too large for the episodes is cut from the end or, with `all_run`, takes more of them.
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

    def best_round(self, single: Script, pool: Sequence[Writer], episodes: int) -> Script:
        """The best phrases to say in turn, since a game may punish repeats and still reward a fixed script.

        It learns as a policy gradient does: a few rounds are drawn and meet the same seed, and the phrases
        of those that score above the rest are drawn more often.
        """
        odds = _Odds(pool)
        share = episodes // (_GENERATIONS + _FINAL_SHARES)
        for generation in range(_GENERATIONS):
            praised: list[tuple[_Picks, float]] = []
            for number in self._fresh(share // _GROUP):
                group = [odds.draw(self.luck.at(number, member)) for member in range(_GROUP)]
                scores = [self.score(odds.script(single.chooser, picks), number) for picks in group]
                leads = zip(group, (score - fmean(scores) for score in scores), strict=True)
                praised += [(picks, lead) for picks, lead in leads if lead > 0]
            odds.favour(praised, by_place=generation / _GENERATIONS)
        drawn = [odds.draw(self.luck.at("final", n), boldness=_BOLD) for n in range(_FINALISTS)]
        finalists = [single, *(odds.script(single.chooser, picks) for picks in dict.fromkeys(drawn))]
        return self.race(finalists, _FINAL_SHARES * share)[0]

    def _fresh(self, count: int) -> range:
        numbers = range(self._played, self._played + max(1, count))
        self._played = numbers.stop
        return numbers


class _Odds:
    """How likely each phrase is to open each message of a round, and to follow the one that opens it."""

    def __init__(self, pool: Sequence[Writer]) -> None:
        self._pool = pool
        even = [1 / len(pool)] * len(pool)
        # The last entry stands for no phrase.
        opening, following = [*even, 0.0], [*(_FOLLOWED * odds for odds in even), 1 - _FOLLOWED]
        self._odds = [opening, following] * _ROUND

    def draw(self, luck: Luck, boldness: float = 1.0) -> _Picks:
        """A higher `boldness` keeps closer to the favourites."""
        picks = []
        for place, odds in enumerate(self._odds):
            edges = list(accumulate(each**boldness for each in odds))
            picks.append(bisect_left(edges, luck.uniform(place) * edges[-1]))
        return tuple(picks)

    def favour(self, praised: Sequence[tuple[_Picks, float]], by_place: float) -> None:
        """Early on there are too few wins to tell places apart, so a phrase gains in all of them."""
        total = sum(lead for _, lead in praised)
        if not total:
            return
        shares = [[0.0] * len(odds) for odds in self._odds]
        for picks, lead in praised:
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
