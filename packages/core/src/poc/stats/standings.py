"""What a tournament shows: ratings, the order against each opponent, and where that order fails."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from statistics import fmean

import attrs

from poc.stats.comparison import Comparison, compare, compare_pairs
from poc.stats.metric import Episodes, Metric, by_scenario
from poc.stats.paired import Slot
from poc.stats.ratings import Rating, bradley_terry, paired_means
from poc.store.manifest import Match
from poc.store.result import Score


@attrs.frozen(eq=False)
class Standings:
    arms: Mapping[str, Episodes]
    """Each arm's episodes, keyed by `(scenario, repeat, index of the match)`."""
    matches: Sequence[Match]
    metric: Metric

    @cached_property
    def opponents(self) -> list[str]:
        return list(dict.fromkeys(match.opponent for match in self.matches))

    @cached_property
    def seats(self) -> list[str]:
        return list(dict.fromkeys(match.seat for match in self.matches))

    @cached_property
    def against(self) -> dict[str, dict[str, Episodes]]:
        """`{opponent: {arm: episodes}}`, with slots that pair by seat."""
        return self._split([(match.opponent, self.seats.index(match.seat)) for match in self.matches])

    @cached_property
    def seated(self) -> dict[str, dict[str, Episodes]]:
        """`{seat: {arm: episodes}}`."""
        return self._split([(match.seat, index) for index, match in enumerate(self.matches)])

    def mean(self, episodes: Episodes) -> float | None:
        means = by_scenario(self.metric.values(episodes).items())
        return fmean(means.values()) if means else None

    @property
    def by_games_won(self) -> bool:
        """Whether the ratings are Bradley-Terry's: the metric is wins, or the return of a contest."""
        metric, contest = self.metric, all(match.is_arm for match in self.matches)
        is_a_result = metric.name == "wins" or (metric.name == "return" and contest)
        return is_a_result and metric.winnable and metric.bounded and metric.bounds[0] < metric.bounds[1]

    @cached_property
    def ratings(self) -> dict[str, Rating]:
        """Best first."""
        values = self.metric.values
        if self.by_games_won:
            cells = {arm: [values(played[arm]) for played in self.against.values()] for arm in self.arms}
            found = bradley_terry(cells, self.metric)
        else:
            found = paired_means({arm: values(played) for arm, played in self.arms.items()}, self.metric)
        return dict(sorted(found.items(), key=lambda item: (item[1].value is None, -(item[1].value or 0))))

    @cached_property
    def overall(self) -> list[Comparison]:
        """Every pair of arms, over all seats and opponents."""
        return compare(self.arms, self.metric)

    @cached_property
    def by_opponent(self) -> list[tuple[str, Comparison]]:
        """Every pair of arms against each opponent, with Holm's correction over them all."""
        looks = list(itertools.product(self.opponents, itertools.combinations(self.arms, 2)))
        pairs = compare_pairs([(a, b, self.against[opponent]) for opponent, (a, b) in looks], self.metric)
        return [(opponent, pair) for (opponent, _), pair in zip(looks, pairs, strict=True)]

    @cached_property
    def head_to_head(self) -> list[Comparison]:
        """For arms that met: how each did against the other, from the same seats."""
        met = [arm for arm in self.arms if any(m.is_arm and m.opponent == arm for m in self.matches)]
        meetings = [
            (a, b, {a: self.against[b][a], b: self.against[a][b]}) for a, b in itertools.combinations(met, 2)
        ]
        return compare_pairs(meetings, self.metric)

    @cached_property
    def cycles(self) -> list[tuple[str, ...]]:
        """Arms that each beat the next significantly, with the last beating the first."""
        return find_cycles([(pair.winner, pair.loser) for pair in self.head_to_head if pair.winner])

    @cached_property
    def flips(self) -> list[tuple[str, Comparison]]:
        """The opponents against which an arm significantly beats one that it does not lead overall."""
        return [(opponent, pair) for opponent, pair in self._reversed if pair.winner]

    @cached_property
    def unconfirmed(self) -> list[tuple[str, Comparison]]:
        """The pairs with an overall winner, where one opponent's episodes alone are too few to show it."""
        return [(opponent, pair) for opponent, pair in self._of_decided if not pair.winner]

    @cached_property
    def unchecked(self) -> list[str]:
        """The opponents against which a pair could not be tested, or its flip is withheld."""
        untested = [opponent for opponent, pair in self._of_decided if not pair.sample]
        withheld = [opponent for opponent, pair in self._reversed if pair.withheld]
        return list(dict.fromkeys([*untested, *withheld]))

    @property
    def holds(self) -> bool:
        """Whether some arm beats another, and every opponent was tried without reversing any pair."""
        return bool(self._of_decided) and not (self.flips or self.cycles or self.unchecked)

    @cached_property
    def _of_decided(self) -> list[tuple[str, Comparison]]:
        decided = {(pair.a, pair.b) for pair in self.overall if pair.winner}
        return [(opponent, pair) for opponent, pair in self.by_opponent if (pair.a, pair.b) in decided]

    @cached_property
    def _reversed(self) -> list[tuple[str, Comparison]]:
        """The pairs in which an arm that does not lead overall is ahead, significantly or not."""

        def ahead(pair: Comparison) -> str | None:
            lead = round((pair.diff or 0) * self.metric.sign, 12)  # Equal means differ by rounding.
            return None if not lead else pair.b if lead > 0 else pair.a

        overall = {(pair.a, pair.b): ahead(pair) for pair in self.overall}
        return [(o, p) for o, p in self.by_opponent if ahead(p) not in (None, overall[p.a, p.b])]

    def _split(self, places: Sequence[tuple[str, int]]) -> dict[str, dict[str, Episodes]]:
        """Group the episodes, given each match's group and its new index."""
        groups = {name: {arm: dict[Slot, Score]() for arm in self.arms} for name, _ in places}
        for arm, episodes in self.arms.items():
            for (scenario, repeat, match), score in episodes.items():
                name, index = places[match]
                groups[name][arm][scenario, repeat, index] = score
        return {name: dict(arms) for name, arms in groups.items()}


def find_cycles(wins: Iterable[tuple[str, str]]) -> list[tuple[str, ...]]:
    """The shortest cycle through each `(winner, loser)` that lies on one. No cycle is listed twice."""
    beaten: dict[str, list[str]] = {}
    for winner, lost in wins:
        beaten.setdefault(winner, []).append(lost)
    found: dict[frozenset[str], tuple[str, ...]] = {}
    for start, second in ((winner, lost) for winner, losers in beaten.items() for lost in losers):
        paths, seen = deque[tuple[str, ...]]([(start, second)]), {start, second}
        while paths:
            path = paths.popleft()
            following = beaten.get(path[-1], [])
            if start in following:
                found.setdefault(frozenset(path), path)
                break
            paths.extend((*path, arm) for arm in following if arm not in seen)
            seen.update(following)
    return sorted(found.values(), key=len)
