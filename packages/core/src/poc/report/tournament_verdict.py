"""A tournament's sentences: who beats whom, and whether that holds against every opponent."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import attrs

from poc.files.printable import line
from poc.report import check_notes
from poc.report import verdict as run_verdict
from poc.report.settings import sentence, settings_of, stored_config
from poc.report.text import count, listed
from poc.stats.comparison import Comparison
from poc.stats.standings import loser

if TYPE_CHECKING:
    from poc.report.tournament import Pooled

MOST_CYCLES = 5


def holds(findings: Pooled) -> bool:
    return findings.standings.holds and not findings.unplayed


def scope(findings: Pooled) -> str:
    standings = findings.standings
    sizes = count(len(standings.seats), "seat"), count(len(standings.opponents), "opponent")
    return f"Tournament: {run_verdict.scope(findings)}, {', '.join(sizes)}"


def settings(findings: Pooled) -> str:
    """The seed and the options, and how they differ from one opponent to another."""
    by_opponent = {}
    for opponent, arms in findings.standings.against.items():
        if scores := [score for played in arms.values() for score in played.values()]:
            found = settings_of(scores, stored_config(scores))
            by_opponent[opponent] = found | {"seat": None, "others": {}, "repeats": findings.repeats}
    return sentence(by_opponent)


def verdict(findings: Pooled) -> tuple[str, str]:
    """A headline that names the metric and says whether the order holds, and the evidence for it."""
    standings = findings.standings
    headline, evidence = run_verdict.verdict(findings)
    decided = any(pair.winner for pair in findings.comparisons)
    flipped = _names(opponent for opponent, _ in standings.flips)
    if standings.cycles:
        first, *more = map(_cycle, standings.cycles[:MOST_CYCLES])
        others = [f"Another cycle: {cycle}." for cycle in more]
        if hidden := len(standings.cycles[MOST_CYCLES:]):
            others.append(f"The JSON has {count(hidden, 'more cycle')}.")
        average = (
            f"Averaged over these opponents: {headline} {evidence}" if decided or findings.unplayed else ""
        )
        said = [
            *others,
            "A rating therefore depends on who else takes part.",
            *_flips(standings.flips),
            average,
        ]
        return f"No single order on {line(findings.metric.name)}. A cycle: {first}.", " ".join(said).strip()
    if flipped:
        lead = f"On average, {headline}" if decided and headline.startswith(_arms(findings)) else headline
        if not decided:
            lead = f"Which arm is better on {line(findings.metric.name)} depends on the opponent."
            evidence = f"Averaged over the opponents: {evidence}"
        return f"{lead} The order flips against {flipped}.", " ".join([evidence, *_flips(standings.flips)])
    if not decided:
        return headline, evidence
    if not holds(findings):
        where = f"against {_names(standings.unchecked)}" if standings.unchecked else "against every opponent"
        why = "the tournament is unfinished" if findings.unplayed else "too few episodes count"
        return f"{headline} Whether the order holds {where} is not known: {why}.", evidence
    if len(standings.opponents) == 1:
        return headline, f"{evidence} There was one opponent. Name more with --against to test the order."
    every = "both" if len(standings.opponents) == 2 else f"all {len(standings.opponents)}"
    if unsure := _names(opponent for opponent, _ in standings.unconfirmed):
        return f"{headline} The order holds against {every} opponents, as far as this run can tell.", (
            f"{evidence} No opponent is shown to reverse a pair, but not every lead is significant against "
            f"{unsure} alone."
        )
    evidence += " Each lead is also significant against each opponent alone."
    return f"{headline} The order holds against {every} opponents.", evidence


def instruments(findings: Pooled) -> list[str]:
    """The exam score of each reader, and how far the judges can be trusted."""
    readers = {}
    for arms in findings.standings.against.values():
        episodes = {name: attrs.evolve(findings.arms[name], episodes=played) for name, played in arms.items()}
        readers[run_verdict.reading(attrs.evolve(findings, arms=episodes))] = None
    return [text for text in (*readers, check_notes.judging(findings)) if text]


def warnings(findings: Pooled) -> list[str]:
    found = run_verdict.warnings(findings)
    if walkovers := sum(score.end_reason == "opponent_forfeit" for score in findings.scores):
        found.append(f"Won because the opponent forfeited: {count(walkovers, 'episode')}.")
    if findings.metric.labelled:
        found.append("Ratings and the cross table are the judge's alone, not corrected by labels.")
    return found


def _arms(findings: Pooled) -> tuple[str, ...]:
    return tuple(f"{line(arm)} beats" for arm in findings.arms)


def _names(names: Iterable[str]) -> str:
    return listed([line(name) for name in dict.fromkeys(names)])


def _cycle(arms: Sequence[str]) -> str:
    return listed([f"{line(a)} beats {line(b)}" for a, b in itertools.pairwise([*arms, arms[0]])])


def _flips(flips: Sequence[tuple[str, Comparison]]) -> list[str]:
    return [
        f"Against {line(opponent)}, "
        f"{listed([f'{line(pair.winner)} does better than {line(loser(pair))}' for _, pair in found])}."
        for opponent, found in itertools.groupby(flips, lambda flip: flip[0])
    ]
