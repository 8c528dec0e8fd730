"""Runs a plan: plays the episodes that the results folder lacks, and stores each result as it arrives."""

from __future__ import annotations

import dataclasses
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from poc import providers
from poc.agents.arms import Arm
from poc.agents.outside.conversation import OutsideAgent
from poc.game.reading_simulator import load_reader, models_called
from poc.providers.session import bound, current_session
from poc.runner.jobs import EncodedResult, Halt, Job, all_jobs, encode_result
from poc.runner.local import Concurrency, play_locally
from poc.runner.plan import Plan
from poc.runner.resume import ArmRun, DifferentSetup
from poc.store.folder import arm_folders
from poc.store.manifest import Manifest, require_one_run
from poc.store.result import Score

if TYPE_CHECKING:
    from poc.runner.early_stop import EarlyStop
    from poc.runner.workers.pools import LocalPool

log = logging.getLogger(__name__)


@attrs.frozen
class Run:
    scores: list[Score]
    """In the plan's order. `Score.path` is the file with the full result."""
    notes: list[str]
    stopped: providers.ProviderError | None
    """Why the run ended early: a refused key, no quota or a cap."""
    manifest: Manifest


async def run_plan(
    plan: Plan,
    arms: Sequence[Arm],
    directory: Path,
    on_score: Callable[[Score], object] = lambda score: None,
    pool: LocalPool | None = None,
) -> Run:
    """Play and store the missing episodes. `on_score` gets each stored result, resumed ones first.

    A run with `workers` starts its own, unless it is lent a `pool`.
    """
    require_one_run(directory)
    session, models = current_session(), _checked_models(plan, arms)
    concurrency = Concurrency.of(plan.config.concurrency, [bound(name, session) for name in models])
    players = (*arms, *plan.others.values())
    warnings = [*session.warnings(), *dict.fromkeys(note for arm in players for note in arm.warnings)]
    manifest = Manifest(
        title=plan.title,
        metric=plan.metric,
        planned=plan.episodes,
        arms=[arm.label for arm in arms],
        notes=[*plan.notes, *warnings],
        design=plan.design,
    )
    early_stop = None
    if plan.config.until_decided:
        from poc.runner.early_stop import EarlyStop

        early_stop = EarlyStop(plan, len(arms))
    with ExitStack() as stack, suppress(Halt):
        stack.enter_context(session.active())
        parts = await _opened(plan, arms, directory, stack)
        notes = [note for part in parts for note in part.notes()]
        notes += _keep_design(manifest, Manifest.read(directory))
        for note in (*warnings, *notes):
            log.warning(note)
        if early_stop:
            manifest.counted = early_stop.counted
            stack.callback(_conclude, manifest, early_stop, plan, directory)
        manifest.save(directory)
        progress = _Progress(plan, parts, early_stop, on_score)
        progress.announce_stored()
        if plan.config.workers or plan.config.scheduler:
            from poc.runner.workers import play_in_workers

            await play_in_workers(plan, parts, models, progress.todo(), progress.keep, concurrency, pool)
        else:
            await play_locally(plan, arms, progress.todo(), concurrency, progress.keep_result)
    return Run(
        manifest.reported(progress.scores()), [*plan.notes, *warnings, *notes], session.stopped, manifest
    )


async def prepare_plan(plan: Plan, arms: Sequence[Arm], directory: Path) -> None:
    """Do what `run_plan` does before it plays: raise its refusals, and clear what it would overwrite."""
    _checked_models(plan, arms)
    with ExitStack() as stack:
        await _opened(plan, arms, directory, stack)


def _checked_models(plan: Plan, arms: Sequence[Arm]) -> set[str]:
    models = models_of(plan, arms, providers.default_model())
    # A cluster's workers hold the keys, and check them there.
    if not plan.config.scheduler:
        for name in models:
            current_session().check(name)
        load_reader(plan.simulator)
    return models


async def _opened(plan: Plan, arms: Sequence[Arm], directory: Path, stack: ExitStack) -> list[ArmRun]:
    """Lock and read the arms' folders."""
    labels, model = [arm.label for arm in arms], providers.default_model()
    folders = [stack.enter_context(folder.held()) for folder in arm_folders(directory, labels)]
    parts = [ArmRun(plan, arm, folder, model) for arm, folder in zip(arms, folders, strict=True)]
    if not plan.config.scheduler:
        await _check_agents(plan, parts)
    _clear_outdated(parts, plan.config.overwrite)
    return parts


def _keep_design(manifest: Manifest, earlier: Manifest) -> list[str]:
    """Keep the folder's grid and gates if the run only adds an arm. Returns a note if gates are lost."""
    if manifest.design.gates or manifest.design.grid:
        return []
    if len(manifest.arms) == 1 and earlier.arms != manifest.arms:
        manifest.design = earlier.design
    elif earlier.design.gates:
        return ["This run has no gates, so those of the folder's last run are no longer checked."]
    return []


def _conclude(manifest: Manifest, early_stop: EarlyStop, plan: Plan, directory: Path) -> None:
    if early_stop.decided:
        manifest.planned = len(early_stop.counted) * plan.config.repeats
    manifest.save(directory)


def models_of(plan: Plan, arms: Sequence[Arm], default: str | None) -> set[str]:
    """The models that the run will call, as far as they are known before it starts."""
    engines = [arm for arm in (*arms, *plan.others.values()) if arm.engine is not None]
    # A plugin's `model` parameter may mean something else, so only `models_used()` is trusted.
    named = {name for arm in engines for name in getattr(arm.engine, "models_used", tuple)()}
    return {*models_called(plan.simulator), *named, *([default] if default and engines else [])}


async def _check_agents(plan: Plan, parts: Sequence[ArmRun]) -> None:
    """Raise `BadInput` if a deployed agent that has episodes left to play cannot be reached."""
    due = [part.arm for part in parts if len(part.reused) < plan.episodes]
    for arm in [*due, *plan.others.values()] if due else ():
        if isinstance(arm.engine, OutsideAgent):
            await arm.engine.check_reachable()


def _clear_outdated(parts: Sequence[ArmRun], overwrite: bool) -> None:
    refusals = [part.refusal() for part in parts if part.outdated]
    if refusals and not overwrite:
        advice = (
            "Nothing was changed. Use another folder or label (as in v2=ARM), "
            "or --overwrite to replace those results."
        )
        raise DifferentSetup("\n".join([*refusals, advice]))
    for part in parts:
        for path in part.outdated:
            path.unlink()


@attrs.define
class _Progress:
    """Tracks which jobs are done, and stores results. Errors stored by an earlier run are played again."""

    _plan: Plan
    _parts: Sequence[ArmRun]
    _early_stop: EarlyStop | None
    _on_score: Callable[[Score], object]
    _settled: list[dict[tuple[str, int], Score]] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self._settled = [{k: s for k, s in p.stored.items() if s.outcome != "error"} for p in self._parts]

    def announce_stored(self) -> None:
        for score in self.scores():
            if score.outcome != "error":
                self._on_score(score)
        self._halt_if_decided()

    def scores(self) -> list[Score]:
        return [score for job in all_jobs(self._plan, len(self._parts)) if (score := self._stored(job))]

    def todo(self) -> Iterator[Job]:
        for job in all_jobs(self._plan, len(self._parts)):
            earlier = self._stored(job)
            if not earlier or earlier.outcome == "error":
                yield job._replace(attempt=earlier.attempts + 1) if earlier else job

    def keep_result(self, job: Job, result: dict[str, Any]) -> None:
        self.keep(job, encode_result(job, result, self._parts[job.arm].setup()))

    def keep(self, job: Job, encoded: EncodedResult) -> None:
        part, earlier, slot = self._parts[job.arm], self._stored(job), (job.unit.id, job.repeat)
        path = earlier.path if earlier and earlier.path else part.folder.place(*slot)
        part.folder.write(path, encoded.content)
        part.stored[slot] = self._settled[job.arm][slot] = dataclasses.replace(encoded.score, path=path)
        self._on_score(part.stored[slot])
        self._halt_if_decided()

    def _stored(self, job: Job) -> Score | None:
        return self._parts[job.arm].stored.get((job.unit.id, job.repeat))

    def _halt_if_decided(self) -> None:
        if self._early_stop and self._early_stop.look(self._settled):
            raise Halt
