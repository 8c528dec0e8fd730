"""`poc.compare`: from names to a report in one call."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poc.errors import BadInput, PocError
from poc.players.arms import Arm, ArmLike
from poc.players.seated import DEFAULT_TIMEOUT_S
from poc.providers import ModelSession
from poc.results import Score
from poc.runner.batch import run_plan
from poc.runner.plan import Plan, make_plan
from poc.target import TargetLike, resolve_target

if TYPE_CHECKING:
    from poc.report import Report

_METRIC_SAMPLE = 10
"""Measures are known only from results, and not every episode need have each. A mistyped one should not
cost a whole run, so it is looked for in this many."""


class RunStopped(PocError):
    """A refused key, an empty quota or a cap ended the run early. `report` covers what was played."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


async def compare(
    target: TargetLike,
    arms: Iterable[ArmLike] | Mapping[str, ArmLike],
    *,
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    repeats: int = 1,
    limit: int | None = None,
    model: str | ModelSession | None = None,
    seat: str | None = None,
    others: ArmLike | None = None,
    metric: str | None = None,
    concurrency: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    until_decided: bool = False,
    timeout: float = DEFAULT_TIMEOUT_S,
    overwrite: bool = False,
    simulator: str | None = None,
    **options: Any,
) -> Report:
    """Play every arm on the same scenarios with the same luck, and say which is better.

        report = await poc.compare("insurance-renewal", ["baseline", my_engine], out="results")

    `target` is a pack, a simulator, a scenario file or a list of scenarios. The first arm is the reference,
    and a dict gives the arms labels. With `out`, results are kept there and a second call resumes;
    without, they last as long as the report. Other keywords are the simulator's options.
    """
    if isinstance(arms, str):
        raise BadInput(f"arms is a list, such as [{arms!r}].")
    session = ModelSession(model) if isinstance(model, str) else model
    with session.active() if session else nullcontext():
        plan = make_plan(
            resolve_target(target, simulator, options),
            seed=seed,
            repeats=repeats,
            limit=limit,
            seat=seat,
            others=others,
            timeout=timeout,
            until_decided=until_decided,
        )
        seated = plan.arms(arms)
        directory = Path(tempfile.mkdtemp(prefix="poc-") if out is None else out)
        where: dict[str, Any] = {"concurrency": concurrency, "workers": workers, "scheduler": scheduler}
        try:
            report = await report_on(plan, seated, directory, metric, overwrite=overwrite, **where)
        except BaseException as error:
            # A stopped run's message points to its folder.
            if out is None and not isinstance(error, RunStopped):
                shutil.rmtree(directory, ignore_errors=True)
            raise
    if out is None:
        weakref.finalize(report, shutil.rmtree, directory, ignore_errors=True)
    return report


async def report_on(
    plan: Plan,
    arms: list[Arm],
    directory: Path,
    metric: str | None,
    *,
    on_score: Callable[[Score], object] = lambda score: None,
    **how: Any,
) -> Report:
    """`run_plan`, which takes the other keywords, then the report. Raises `RunStopped` if it ended early."""
    from poc.report import Report

    metric, labels = metric or plan.simulator.metric, [arm.label for arm in arms]
    checked, sample = metric == plan.simulator.metric, list[Score]()

    def heard(score: Score) -> None:
        nonlocal checked
        if not checked and score.outcome != "error" and not score.forfeit:
            sample.append(score)
            if len(sample) >= _METRIC_SAMPLE:
                Report(sample, arms=labels, metric=metric)  # Raises for a metric that none of them has.
                checked = True
        on_score(score)

    run = await run_plan(plan, arms, directory, metric=metric, on_score=heard, **how)
    report = Report(
        run.scores,
        arms=labels,
        metric=metric,
        title=plan.title,
        directory=directory,
        planned=run.manifest.planned,
        notes=run.notes,
        anytime=plan.until_decided,
    )
    if run.stopped:
        raise RunStopped(f"The run stopped: {run.stopped} What was played is kept in {directory}.", report)
    return report
