"""A tournament's sentences: who beats whom, and whether that holds against every opponent."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import attrs

from poc.files.printable import line
from poc.report import advice, check_notes
from poc.report import verdict as run_verdict
from poc.report import warnings as run_warnings
from poc.report.settings import shared_and_own
from poc.report.text import count, listed
from poc.report.wording import Wording
from poc.stats.comparison import Comparison

if TYPE_CHECKING:
    from poc.report.tournament import Pooled

MOST_CYCLES = 5
MOST_FLIPS = 3


def holds(findings: Pooled) -> bool:
    return findings.standings.holds and not findings.unplayed


def scope(findings: Pooled) -> str:
    standings = findings.standings
    sizes = count(len(standings.seats), "seat"), count(len(standings.opponents), "opponent")
    return f"Tournament: {run_verdict.scope(findings)}, {', '.join(sizes)}"


def settings(findings: Pooled, say: Wording | None = None) -> str:
    """The settings that all matches share. The table of players has each opponent's own."""
    shared, _ = shared_and_own(findings.match_settings, say)
    return line(f"Settings: {shared}.") if shared else ""


def verdict(findings: Pooled) -> tuple[str, str]:
    """A headline that names the metric and says whether the order holds, and the evidence for it."""
    standings, on = findings.standings, f"on {line(findings.metric.name)}"
    headline, evidence = run_verdict.verdict(findings)
    flips = f"The order flips against {_names(o for o, _ in standings.flips)}." if standings.flips else ""
    average = f"Averaged over the opponents: {headline} {evidence}"
    if standings.cycles:
        first, *more = map(_cycle, standings.cycles[:MOST_CYCLES])
        said = [f"Another cycle: {cycle}." for cycle in more]
        if hidden := len(standings.cycles[MOST_CYCLES:]):
            said.append(f"The JSON has {count(hidden, 'more cycle')}.")
        said += ["A rating therefore depends on who else takes part.", flips, average]
        return f"No single order {on}, but a cycle: {first}.", " ".join(filter(None, said))
    if flips:
        return (
            f"Which arm is better {on} depends on the opponent. {flips}",
            f"{_flips(standings.flips)} {average}",
        )
    if not any(pair.winner for pair in findings.comparisons):
        return headline, evidence
    holding, why = _without_flips(findings)
    return f"{headline} {holding}".strip(), f"{evidence} {why}".strip()


def _without_flips(findings: Pooled) -> tuple[str, str]:
    """How far an order that no opponent reversed is shown to hold, and why."""
    standings, opponents = findings.standings, len(findings.standings.opponents)
    if findings.unplayed:
        return "Whether the order holds is not known yet.", ""
    if standings.unchecked:
        unknown = f"Whether the order holds against {_names(standings.unchecked)} is not known."
        return unknown, "Too few episodes there have a score to confirm or rule out a flip."
    if opponents == 1:
        return "", f"There was one opponent. {advice.ADD_OPPONENTS}"
    whole = all(pair.winner for pair in findings.comparisons)
    holding = "The order holds" if whole else "Where one arm beats another, that holds"
    holding += f" against {'both' if opponents == 2 else f'all {opponents}'} opponents"
    if unsure := _names(opponent for opponent, _ in standings.unconfirmed):
        why = f"None is shown to reverse a pair, but not every lead is significant against {unsure} alone."
        return f"{holding}, as far as this run can tell.", why
    return f"{holding}.", "Each lead is also significant against each opponent alone."


def instruments(findings: Pooled) -> list[str]:
    """The exam score of each reader, and how far the judges can be trusted."""
    readers: dict[str, None] = {}
    for arms in findings.standings.against.values():
        episodes = {name: attrs.evolve(findings.arms[name], episodes=played) for name, played in arms.items()}
        readers[run_verdict.reading(attrs.evolve(findings, arms=episodes))] = None
    return [text for text in (*readers, check_notes.judging(findings)) if text]


def warnings(findings: Pooled) -> list[str]:
    found = run_warnings.warnings(findings)
    if walkovers := sum(score.end_reason == "opponent_forfeit" for score in findings.scores):
        found.append(f"Won because the opponent forfeited: {count(walkovers, 'episode')}.")
    if findings.metric.labelled:
        found.append("Ratings and the cross table are the judge's alone, not corrected by labels.")
    return found


def _names(names: Iterable[str]) -> str:
    return listed([line(name) for name in dict.fromkeys(names)])


def _cycle(arms: Sequence[str]) -> str:
    return listed([f"{line(a)} beats {line(b)}" for a, b in itertools.pairwise([*arms, arms[0]])])


def _flips(flips: Sequence[tuple[str, Comparison]]) -> str:
    said = [
        f"Against {line(opponent)}, {line(pair.winner)} does better than {line(pair.loser)}."
        for opponent, pair in flips[:MOST_FLIPS]
    ]
    hidden = len(flips) - len(said)
    return " ".join([*said, f"The table has {count(hidden, 'more flip')}."] if hidden else said)
