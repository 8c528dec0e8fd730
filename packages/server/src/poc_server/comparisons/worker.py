"""The process that plays one comparison. It reads the job from stdin and writes progress to stdout."""

from __future__ import annotations

import asyncio
import json
import logging.config
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from poc.errors import PocError, describe
from poc.game.record import Record
from poc.providers import ModelSession
from poc.report import Report
from poc.report.report import findings_of
from poc.report.transcripts import lead_counts, leader
from poc.runner.compare import RunStopped, report_on
from poc.runner.plan import Plan
from poc.runner.tournaments import play_tournament
from poc.store.result import Score, read_result
from poc_server.comparisons.request import (
    DISAGREEMENTS,
    FORMAT,
    ComparisonRequest,
    plan_comparison,
    plan_requested_tournament,
)
from poc_server.episodes import transfer
from poc_server.plugin_api.services import Services
from poc_server.redact import LOGGING, redacted
from poc_server.results.folders import comparison_path
from poc_server.settings import Settings

KEPT_DISAGREEMENTS = 20
_NICENESS = 10


def main() -> None:
    job = json.loads(sys.stdin.readline())
    # Whatever an engine prints goes to the log, not among the progress.
    progress = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    logging.config.dictConfig(LOGGING)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    settings = Settings(**job["settings"])
    folder = comparison_path(settings, job["id"])
    threading.Thread(target=_exit_with_the_server, daemon=True).start()

    def send(**fields: Any) -> None:
        print(json.dumps(fields), file=progress)

    try:
        services = Services(settings)
        asyncio.new_event_loop().run_until_complete(
            _play(job["id"], ComparisonRequest(**job["order"]), folder, services, send)
        )
    except Exception as error:  # noqa: BLE001 - third-party code; the cause is the job's error
        send(error=redacted(describe(error)).replace(str(folder), folder.name)[:2000])
    _exit()


async def _play(
    id: str, request: ComparisonRequest, folder: Path, services: Services, send: Callable[..., None]
) -> None:
    counts = {"played": 0, "errors": 0}

    def count(score: Score) -> None:
        counts["played"] += 1
        counts["errors"] += score.outcome == "error"
        send(**counts)

    stopped, plan = None, None
    with ModelSession(request.model).active():
        try:
            if request.tournament:
                report = await play_tournament(plan_requested_tournament(request, services), folder, count)
            else:
                plan, arms = plan_comparison(request, services)
                report = await report_on(plan, arms, folder, count)
        except RunStopped as error:
            report, stopped = error.report, error
    await _store_disagreements(id, request, plan, report, services)
    if stopped:
        raise stopped
    send(verdict=report.verdict)


async def _store_disagreements(
    id: str, request: ComparisonRequest, plan: Plan | None, report: Report, services: Services
) -> None:
    """Store the counts, and the widest gaps' episodes. A tournament has no `plan`, and keeps only counts."""
    findings, cases, kept = findings_of(report), report.disagreements(), []
    for case in cases[:KEPT_DISAGREEMENTS] if plan else ():
        assert plan
        sides = {
            arm: {"value": value, "episode_id": await _store_episode(id, score, request, plan, services)}
            for arm, (score, value) in case.items()
        }
        best = leader({arm: value for arm, (_, value) in case.items()}, findings.metric.sign)
        first, _ = next(iter(case.values()))
        kept.append({"scenario_id": first.scenario_id, "repeat": first.repeat, "arms": sides, "leader": best})
    stored = {"format_version": FORMAT, "disagreements": kept, "disagreed": len(cases)}
    await services.documents(DISAGREEMENTS).put(id, stored | {"leads": lead_counts(findings)})


async def _store_episode(
    id: str, score: Score, request: ComparisonRequest, plan: Plan, services: Services
) -> str | None:
    """Store a copy of the episode and return its id, or None if it does not replay identically."""
    assert score.path
    record = Record.read(read_result(score.path))
    # An arm that is named twice is labelled `ARM#2` the second time.
    arm = score.arm if score.arm in request.arms else score.arm.rpartition("#")[0]
    players = {**dict.fromkeys(plan.others, request.others or "heuristic"), plan.seat: arm}
    compared = {
        "seat": plan.seat,
        "comparison_id": id,
        "repeat": score.repeat if request.repeats > 1 else None,
    }
    try:
        progress = transfer.replayed(
            record, origin="comparison", label=score.arm[:200], pack=request.pack, compared=compared
        )
    except PocError:
        return None
    progress = transfer.with_players(progress, players, scenario_id=score.scenario_id)
    return (await services.episodes.add(lambda _: progress)).id


def _exit_with_the_server() -> None:
    """Exit once stdin closes, which happens when the job is cancelled or the server stops or dies."""
    while os.read(0, 1024):
        pass
    _exit()


def _exit() -> None:
    """Exit without waiting for threads, since an engine that hangs may have left one behind."""
    os._exit(0)


if __name__ == "__main__":
    main()
