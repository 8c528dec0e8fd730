"""`poc.tournament`: play every arm in every seat against every opponent."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poc.errors import BadInput
from poc.runner.compare import RunStopped, configured, kept_in, report_on, with_keywords
from poc.runner.matches import Entrants, Tournament, plan_tournament
from poc.scenarios.resolve import TargetLike, resolve_target
from poc.store.manifest import Manifest
from poc.store.result import Score

if TYPE_CHECKING:
    from poc.report import Report
    from poc.runner.workers.pools import LocalPool


@with_keywords(without=("others", "until_decided"))
async def tournament(
    target: TargetLike, arms: Entrants, against: Entrants | None = None, **options: Any
) -> Report:
    """Play every arm in every seat against every opponent with the same luck, and rate the arms.

        report = await poc.tournament("trenches", ["random", "heuristic", my_engine], limit=20)

    An opponent is an arm for the other seats, or a dict of the simulator's options, such as a customer's
    `{"profile": "craigslist"}`. By default the arms meet each other or, in sales, the bundled customers.
    Everything else is as in `poc.compare`. `report.to_dict()` has `ratings` and `holds`.
    """
    for name, given in (("arms", arms), ("against", against)):
        if isinstance(given, str):
            raise BadInput(f"{name} is a list, such as [{given!r}].")
    with configured(options) as config:
        planned = plan_tournament(partial(resolve_target, target, config.simulator), arms, against, config)
        return await kept_in(config.out, partial(play_tournament, planned))


async def play_tournament(
    planned: Tournament,
    directory: Path,
    on_score: Callable[[Score], object] = lambda score: None,
    on_judged: Callable[[], object] = lambda: None,
) -> Report:
    """Run each match in a folder of its own, and build the report. Raises `RunStopped` if it ended early."""
    from poc.providers.session import current_session
    from poc.report.report import findings_of
    from poc.report.tournament import TournamentReport
    from poc.runner.load import load_report, stored_arms

    if not Manifest.read(directory).matches and stored_arms(directory):
        raise BadInput(f"{directory} holds a run that is not a tournament. Use another folder.")
    manifest = Manifest(
        title=planned.plan.title,
        metric=planned.plan.metric,
        planned=planned.episodes,
        arms=planned.labels,
        notes=list(dict.fromkeys(note for one in planned.matches for note in one.plan.notes)),
        design=planned.design,
        matches=[one.match for one in planned.matches],
    )
    scores: list[list[Score]] = [[] for _ in planned.matches]
    notes: list[str] = []
    # One session for all matches, so that they share its caps.
    with (session := current_session()).active():
        async with _shared_pool(planned.plan.config.workers) as pool:
            await _prepare(planned, directory)
            manifest.save(directory)
            for one, kept in zip(planned.matches, scores, strict=True):
                folder = directory / one.match.folder
                try:
                    played = await report_on(one.plan, one.arms, folder, on_score, on_judged, pool)
                except RunStopped:
                    break
                kept += findings_of(played).scores
                notes += findings_of(played).notes
    if session.stopped:
        # Matches that were not reached may hold results from an earlier start.
        message = f"The tournament stopped: {session.stopped} What was played is kept in {directory}."
        raise RunStopped(message, load_report(directory))
    return TournamentReport(scores, manifest, directory, notes)


async def _prepare(planned: Tournament, directory: Path) -> None:
    """Raise any match's refusal, such as a missing key or a changed setup, before the first is paid for."""
    from poc.judges.checks import load_checks
    from poc.runner.batch import prepare_plan
    from poc.runner.early_checks import check_before_play

    checks = [] if planned.plan.config.checks is None else load_checks(planned.plan.config.checks)
    for one in planned.matches:
        check_before_play(planned.gated(one), len(one.arms), checks, directory / one.match.folder)
    # Only now, since this clears the results that are to be overwritten.
    for one in planned.matches:
        await prepare_plan(one.plan, one.arms, directory / one.match.folder)


@asynccontextmanager
async def _shared_pool(workers: int | None) -> AsyncIterator[LocalPool | None]:
    if not workers:
        yield None
        return
    from poc.runner.workers.pools import LocalPool

    pool = LocalPool(workers)
    try:
        yield pool
    finally:
        await pool.close()
