"""A tournament's tables, and the plot of its ratings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import attrs

from poc.files.printable import line
from poc.report import check_tables, failures, plots, tables
from poc.report.settings import shared_and_own
from poc.report.tables import TextTable
from poc.report.text import Units, p_value
from poc.report.verdict import label
from poc.stats.comparison import Comparison
from poc.stats.metric import Episodes

if TYPE_CHECKING:
    from poc.report.tournament import Pooled

_WHOLE_POINTS = Units(False, 0)


def main(findings: Pooled) -> list[TextTable]:
    return [cross_table(findings), ratings(findings), flips(findings), tables.gates(findings)]


def details(findings: Pooled) -> list[TextTable]:
    return [
        players(findings),
        tables.usage(findings),
        *check_tables.tables(findings),
        *failures.slice_tables(findings),
        tables.errors(findings),
        tables.effects(findings),
        attrs.evolve(tables.comparisons(findings), title="Paired differences, over all seats and opponents"),
        by_seat(findings),
    ]


def who_played(findings: Pooled) -> dict[str, dict[str, list[str]]]:
    """What chose the moves of each arm and of each opponent, such as a model or a privileged policy."""
    found: dict[str, dict[str, dict[str, None]]] = {"arms": {}, "opponents": {}}
    for score in findings.scores:
        for seat, player in score.played_by.items():
            side, name = (
                ("arms", score.arm) if seat == score.seat else ("opponents", score.segments["opponent"])
            )
            found[side].setdefault(name, {})[player] = None
    return {side: {name: [*seen] for name, seen in names.items()} for side, names in found.items()}


def players(findings: Pooled) -> TextTable:
    arms, opponents = who_played(findings).values()
    _, own = shared_and_own(findings.match_settings)
    rows = [[line(name), line(", ".join(seen), 200), ""] for name, seen in arms.items()]
    rows += [
        [f"opponent {line(name)}", line(", ".join(opponents.get(name, ())), 200), line(own.get(name, ""))]
        for name in findings.standings.opponents
        if own.get(name) or opponents.get(name) not in (None, arms.get(name))
    ]
    header = ["name", "played by", "settings"][: 3 if any(own.values()) else 2]
    return TextTable("Who played", header, [row[: len(header)] for row in rows], words=(0, 1, 2))


def columns(findings: Pooled) -> list[str]:
    """The opponents. Those that are arms stand in the order of their ratings, as the rows do."""
    standings = findings.standings
    rated = [arm for arm in standings.ratings if arm in standings.against]
    return list(dict.fromkeys([*rated, *standings.opponents]))


def cross_table(findings: Pooled) -> TextTable:
    split = {name: findings.standings.against[name] for name in columns(findings)}
    return _means(findings, f"Cross table: {label(findings.metric)} against each opponent", split)


def shades(findings: Pooled) -> list[list[float]]:
    """For each cell of the cross table, from -1 for the worst in its column to 1 for the best."""
    standings = findings.standings
    means = [
        [standings.mean(standings.against[o][arm]) for arm in standings.ratings] for o in columns(findings)
    ]
    known = [[mean for mean in column if mean is not None] or [0.0] for column in means]
    middles = [(min(column) + max(column)) / 2 for column in known]
    # One scale for all columns, so that a small gap stays pale.
    reach = findings.metric.sign * (max((max(column) - min(column)) / 2 for column in known) or 1)
    return [
        [0 if mean is None else (mean - middle) / reach for mean, middle in zip(row, middles, strict=True)]
        for row in zip(*means, strict=True)
    ]


def by_seat(findings: Pooled) -> TextTable:
    table = _means(findings, f"Seats: {label(findings.metric)} in each", findings.standings.seated)
    return table if len(findings.standings.seats) > 1 else attrs.evolve(table, rows=[])


def ratings(findings: Pooled) -> TextTable:
    units, points, rows = Units.of(findings.metric), _rating_units(findings), []
    for name, rating in findings.standings.ratings.items():
        arm = findings.arms[name]
        figures = points.gap(rating.value), points.gaps(rating.ci), units.level(arm.mean)
        rows.append(
            [
                line(name),
                *figures,
                *(f"{n:,}" for n in (len(arm.values), arm.errors, arm.forfeits, arm.attempts)),
            ]
        )
    header = ["arm", "rating", "95% interval", label(findings.metric), "n", "errors", "forfeits", "attempts"]
    if not findings.standings.by_games_won:
        note = "The mean lead over the average arm on the same scenario, seat and opponent."
    elif findings.metric.rate:
        note = "Bradley-Terry points above the average arm: 400 are tenfold odds of winning."
    else:
        note = (
            "Bradley-Terry points above the average arm. The highest return is a win, and the lowest a loss."
        )
    note += " Intervals resample scenarios; the verdict tests each pair."
    if findings.standings.by_games_won and any(
        arm.mean in findings.metric.bounds for arm in findings.arms.values()
    ):
        note += " An arm that won or lost every game could be any distance away, so intervals are lopsided."
    return TextTable("Ratings", header, rows, note)


def rating_plot(findings: Pooled) -> plots.Forest:
    units, tones = _rating_units(findings), {arm: plots.arm_tone(i) for i, arm in enumerate(findings.arms)}
    rows = [
        plots.Estimate(arm, one.value, one.ci, tones[arm], units.gap(one.value), units.gaps(one.ci))
        for arm, one in findings.standings.ratings.items()
    ]
    return plots.Forest(rows, plots.axis_for(rows, units, 0), zero_line=True)


def flips(findings: Pooled) -> TextTable:
    units = Units.of(findings.metric)
    rows = [[line(opponent), *_lead(pair, units)] for opponent, pair in findings.standings.flips]
    header = ["against", "better", "worse", "points" if units.percent else "diff", "95% interval", "p"]
    note = "Adjusted by Holm's method for every pair and opponent."
    return TextTable("Where the order flips", header, rows, note, words=(0, 1, 2))


def _lead(pair: Comparison, units: Units) -> list[str]:
    """The pair as its winner's lead."""
    sign = 1 if pair.winner == pair.b else -1
    low, high = sorted(sign * end for end in pair.ci or (0, 0))
    figures = units.gap(sign * (pair.diff or 0)), units.gaps(pair.ci and (low, high)), p_value(pair.p)
    return [line(pair.winner), line(pair.loser), *figures]


def _rating_units(findings: Pooled) -> Units:
    return _WHOLE_POINTS if findings.standings.by_games_won else Units.of(findings.metric)


def _means(findings: Pooled, title: str, split: Mapping[str, Mapping[str, Episodes]]) -> TextTable:
    units, standings = Units.of(findings.metric), findings.standings
    rows: Sequence[Sequence[str]] = [
        [line(arm), *(units.level(standings.mean(arms[arm])) for arms in split.values())]
        for arm in standings.ratings
    ]
    return TextTable(title, ["arm", *map(line, split)], rows)
