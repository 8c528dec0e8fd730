"""The report of a tournament. It pools the matches, so that it shares a run's tests, tables and exports."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from poc.files.printable import line
from poc.report import export, failures, tournament_tables, tournament_verdict, verdict
from poc.report.findings import ArmSummary, Findings
from poc.report.report import Report
from poc.report.settings import settings_of, stored_config
from poc.report.text import limits
from poc.stats.comparison import Comparison
from poc.stats.inference import ALPHA
from poc.stats.metric import Episodes, Metric
from poc.stats.paired import Slot, has_winning
from poc.stats.standings import Standings
from poc.store.judgements import with_judgements
from poc.store.manifest import Manifest, Match
from poc.store.result import Score

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult


@attrs.frozen(eq=False)
class Pooled(Findings):
    """All matches as one run. The last part of a slot is the index of its match."""

    matches: Sequence[Match] = attrs.field(kw_only=True)

    @cached_property
    def standings(self) -> Standings:
        return Standings(self.episodes, self.matches, self.metric)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return self.standings.overall

    @cached_property
    def repeats(self) -> int:
        return max((score.repeat + 1 for score in self.scores), default=0)

    @cached_property
    def match_settings(self) -> dict[str, dict[str, Any]]:
        """The settings of the matches against each opponent."""
        by_opponent: dict[str, dict[str, Any]] = {}
        for opponent, arms in self.standings.against.items():
            if scores := [score for played in arms.values() for score in played.values()]:
                found = settings_of(scores, stored_config(scores))
                by_opponent[opponent] = found | {"seat": None, "others": {}, "repeats": self.repeats}
        return by_opponent

    def on(self, metric: str) -> Pooled:
        other = Metric.of(metric, self.scores)
        arms = {name: attrs.evolve(arm, metric=other) for name, arm in self.arms.items()}
        return attrs.evolve(self, arms=arms, metric=other)


class TournamentReport(Report):
    """A `Report` with ratings and a cross table. `scores` has a list for each of the manifest's matches."""

    _findings: Pooled

    def __init__(
        self,
        scores: Sequence[Sequence[Score]],
        manifest: Manifest,
        directory: Path | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        self.directory = directory
        places = [index for index, played in enumerate(scores) for _ in played]
        every = with_judgements(score for played in scores for score in played)
        winnable = has_winning((score.outcome, score.forfeit) for score in every)
        arms: dict[str, dict[Slot, Score]] = {arm: {} for arm in manifest.arms}
        for index, score in zip(places, every, strict=True):
            slot = (score.scenario_id, score.repeat, index)
            arms[score.arm][slot] = _in_match(score, manifest.matches[index], winnable=winnable)
        metric = Metric.of(manifest.metric, [score for arm in arms.values() for score in arm.values()])
        self._findings = Pooled(
            {name: ArmSummary(name, dict(sorted(played.items())), metric) for name, played in arms.items()},
            metric,
            manifest.title,
            directory,
            manifest.planned,
            tuple(dict.fromkeys([*manifest.notes, *notes])),
            design=manifest.design,
            matches=manifest.matches,
        )

    @property
    def verdict(self) -> str:
        caveats = (line(caveat, 1000) for caveat in self._findings.caveats)
        return " ".join([*tournament_verdict.verdict(self._findings), *caveats])

    def to_dict(self) -> dict[str, Any]:
        """The findings as strict JSON values, as docs/tournaments.md lists them."""
        findings, standings = self._findings, self._findings.standings

        def cell(episodes: Episodes) -> dict[str, Any]:
            errors = sum(score.outcome == "error" for score in episodes.values())
            n = len(findings.metric.values(episodes))
            return {"mean": standings.mean(episodes), "n": n, "errors": errors}

        def compared(pair: Comparison) -> dict[str, Any]:
            return export.comparison(pair, findings)

        return {
            "format_version": export.REPORT_FORMAT,
            "title": findings.title,
            "directory": str(self.directory) if self.directory else None,
            "metric": findings.metric.name,
            "higher_is_better": findings.metric.sign > 0,
            "alpha": ALPHA,
            "verdict": self.verdict,
            "holds": tournament_verdict.holds(findings),
            "rating_method": "bradley_terry" if standings.by_games_won else "paired_means",
            "ratings": {
                arm: {"rating": rating.value, "ci": limits(rating.ci)}
                for arm, rating in standings.ratings.items()
            },
            "flips": [
                {"opponent": opponent, "winner": pair.winner, "loser": pair.loser}
                for opponent, pair in standings.flips
            ],
            "cycles": [list(cycle) for cycle in standings.cycles],
            "notes": tournament_verdict.warnings(findings),
            "caveats": list(findings.caveats),
            "errors": findings.errors,
            "planned": findings.planned,
            "unplayed": findings.unplayed,
            "n_scenarios": findings.scenarios,
            "seats": standings.seats,
            "opponents": standings.opponents,
            "scores": export.scores(findings),
            **{
                key: {arm: {name: cell(arms[arm]) for name, arms in split.items()} for arm in findings.arms}
                for key, split in (("cross_table", standings.against), ("by_seat", standings.seated))
            },
            "comparisons": [*map(compared, findings.comparisons)],
            "by_opponent": [{"opponent": name, **compared(pair)} for name, pair in standings.by_opponent],
            "head_to_head": [*map(compared, standings.head_to_head)],
            **export.experiment_parts(findings),
            **failures.as_dict(findings),
            "played_by": tournament_tables.who_played(findings),
            "usage": {name: arm.usage.model_dump() for name, arm in findings.arms.items()},
            "matches": [match.model_dump() for match in findings.matches],
        }

    def to_markdown(self) -> str:
        from poc.report.markdown import escaped, table

        findings = self._findings
        headline, evidence = tournament_verdict.verdict(findings)
        parts = [
            f"### {escaped(f'{verdict.gates(findings)} {headline}')}",
            escaped(evidence),
            *map(table, tournament_tables.main(findings)),
            "\n".join(f"- Note: {escaped(note)}" for note in tournament_verdict.warnings(findings)),
            "<details><summary>Details</summary>",
            *map(table, tournament_tables.details(findings)),
            escaped(f"Played: {findings.title} ({tournament_verdict.scope(findings)})."),
            escaped(tournament_verdict.settings(findings)),
            *map(escaped, tournament_verdict.instruments(findings)),
            "</details>",
        ]
        return "\n\n".join(part for part in parts if part)

    def to_html(self) -> str:
        from poc.report import page

        return page.tournament(self._findings, whole=True)

    def _repr_html_(self) -> str:
        from poc.report import page

        return page.tournament(self._findings, whole=False)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        from poc.report import terminal

        findings = self._findings
        return terminal.laid_out(
            findings,
            options.max_width,
            about=(tournament_verdict.scope(findings), tournament_verdict.settings(findings)),
            shown=[*tournament_tables.details(findings), *tournament_tables.main(findings)],
            conclusion=tournament_verdict.verdict(findings),
            remarks=tournament_verdict.instruments(findings),
            notes=tournament_verdict.warnings(findings),
            decided=tournament_verdict.holds(findings),
        )

    def __repr__(self) -> str:
        return f"<Report: {tournament_verdict.verdict(self._findings)[0]}>"


def _in_match(score: Score, match: Match, *, winnable: bool) -> Score:
    """The score with its seat and opponent as segments, and an opponent's failure put down to it."""
    changes: dict[str, Any] = {"segments": {**score.segments, "seat": match.seat, "opponent": match.opponent}}
    if (error := score.error) and error.seat not in (None, match.seat):
        if error.kind == "forfeit" and match.is_arm and winnable and score.return_bounds:
            # A run counts this as an error. Here the opponent is a contestant, and the fault is its own.
            won = {"outcome": "won", "end_reason": "opponent_forfeit", "total": score.return_bounds[1]}
            changes |= {**won, "error": None}
        else:
            changes["error"] = error.model_copy(update={"seat": f"opponent {match.opponent}"})
    return dataclasses.replace(score, **changes)
