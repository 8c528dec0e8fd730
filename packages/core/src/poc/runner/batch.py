"""Plays whatever a results folder still lacks, a bounded number of episodes at a time."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from poc import providers
from poc.players.arms import Arm
from poc.providers.session import current_session
from poc.results import Score
from poc.runner.plan import Plan, Unit, require_counts
from poc.runner.play import play
from poc.runner.resume import ArmRun, DifferentSetup
from poc.runner.stored_runs import Manifest, arm_folders

DEFAULT_CONCURRENCY = 32

log = logging.getLogger(__name__)


class _Job(NamedTuple):
    part: ArmRun
    unit: Unit
    repeat: int

    @property
    def stored(self) -> Score | None:
        return self.part.stored.get((self.unit.id, self.repeat))


@attrs.frozen
class Run:
    scores: list[Score]
    """In the plan's order. `Score.path` leads to the whole result."""
    notes: list[str]
    stopped: providers.ProviderError | None
    """Why the run ended early: a refused key, no quota or a cap."""


async def run_plan(
    plan: Plan,
    arms: Sequence[Arm],
    directory: Path,
    *,
    metric: str | None = None,
    concurrency: int | None = None,
    overwrite: bool = False,
    on_score: Callable[[Score], object] = lambda score: None,
) -> Run:
    """`on_score` hears of each result once it is on disk, and first of those that were there already."""
    require_counts(concurrency=concurrency)
    session, model = current_session(), providers.default_model()
    models = _models(plan, arms, model)
    for name in models:
        session.check(name)
    labels = [arm.label for arm in arms]
    with ExitStack() as stack:
        stack.enter_context(session.active())
        folders = [stack.enter_context(folder.held()) for folder in arm_folders(directory, labels)]
        parts = [ArmRun(plan, arm, folder, model) for arm, folder in zip(arms, folders, strict=True)]
        _clear_outdated(parts, overwrite)
        notes = [note for part in parts for note in part.notes()]
        for note in notes:
            log.warning(note)
        metric = metric or plan.simulator.metric
        Manifest(title=plan.title, metric=metric, planned=plan.episodes, arms=labels).save(directory)
        for job in _jobs(plan, parts):
            if job.stored and job.stored.outcome != "error":
                on_score(job.stored)
        todo = (job for job in _jobs(plan, parts) if not job.stored or job.stored.outcome == "error")
        workers = concurrency or min([DEFAULT_CONCURRENCY, *map(providers.suggested_concurrency, models)])
        await _play_all(plan, todo, min(workers, plan.episodes * len(arms)), on_score)
    return Run([job.stored for job in _jobs(plan, parts) if job.stored], notes, session.stopped)


def _models(plan: Plan, arms: Sequence[Arm], default: str | None) -> set[str]:
    """Those that the run will call, as far as can be known before it starts."""
    engines = [arm for arm in (*arms, *plan.others.values()) if arm.engine is not None]
    # A stranger's `model` parameter may name something else entirely, so only `models_used()` is trusted.
    named = {name for arm in engines for name in getattr(arm.engine, "models_used", tuple)()}
    return {*plan.simulator.models(), *named, *([default] if default and engines else [])}


def _clear_outdated(parts: Sequence[ArmRun], overwrite: bool) -> None:
    refusals = [part.refusal() for part in parts if part.outdated]
    if refusals and not overwrite:
        advice = "Nothing was changed. Use another folder or label, or --overwrite to replace those results."
        raise DifferentSetup("\n".join([*refusals, advice]))
    for part in parts:
        for path in part.outdated:
            path.unlink()


def _jobs(plan: Plan, parts: Sequence[ArmRun]) -> Iterator[_Job]:
    """Arms alternate, so a run that is cut short still has pairs, and a drifting model affects all alike."""
    return (
        _Job(part, unit, repeat) for repeat in range(plan.repeats) for unit in plan.units for part in parts
    )


async def _play_all(
    plan: Plan, todo: Iterator[_Job], workers: int, on_score: Callable[[Score], object]
) -> None:
    session = current_session()

    async def work() -> None:
        for job in todo:
            result = await play(plan, job.part.arm, job.unit, job.repeat)
            if session.stopped:
                # An engine may have swallowed the error and played on without its model.
                if result["outcome"] == "error" and session.stopped.kind != "cap":
                    on_score(_store(job, result))
                raise _Stop
            on_score(_store(job, result))
            # Built-in policies never wait, and would keep Ctrl-C and other tasks out.
            await asyncio.sleep(0)

    tasks = [asyncio.create_task(work()) for _ in range(workers)]
    try:
        await asyncio.gather(*tasks)
    except _Stop:
        pass
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class _Stop(Exception):
    """The model session has ended the run."""


def _store(job: _Job, result: dict[str, Any]) -> Score:
    earlier, folder = job.stored, job.part.folder
    record = result.pop("record", None)
    result |= {"attempts": earlier.attempts + 1 if earlier else 1, "config": job.part.config(job.unit)}
    path = earlier.path if earlier and earlier.path else folder.place(job.unit.id, job.repeat)
    score = job.part.stored[job.unit.id, job.repeat] = Score.of(result, path)
    folder.write(path, {**result, "record": record})
    return score
