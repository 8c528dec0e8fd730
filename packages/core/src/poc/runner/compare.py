"""`poc.compare`: run several arms on a target and return the report."""

from __future__ import annotations

import inspect
import shutil
import tempfile
import weakref
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from poc.agents.arms import Arm, ArmLike
from poc.errors import BadInput, PocError
from poc.providers import ModelSession
from poc.providers.session import current_session
from poc.runner.config import SESSION_SETTINGS, RunConfig
from poc.runner.plan import Plan, make_plan
from poc.scenarios.resolve import TargetLike, resolve_target
from poc.store.result import Score

if TYPE_CHECKING:
    from poc.report import Report
    from poc.runner.workers.pools import LocalPool

F = TypeVar("F", bound=Callable[..., Any])

_KEYWORDS = [name for name in RunConfig.model_fields if name not in ("options", *SESSION_SETTINGS)]
"""The settings that `compare` takes by name. In Python, the others are given as a `ModelSession`."""


class RunStopped(PocError):
    """A refused key, an empty quota or a cap ended the run early. `report` covers what was played."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def with_keywords(without: Collection[str] = ()) -> Callable[[F], F]:
    """Spell the settings out in a function's signature, for `help()` and for completion in notebooks."""

    def spelled_out(function: F) -> F:
        signature, only = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
        *own, options = signature.parameters.values()
        named = [
            inspect.Parameter(name, only, default=RunConfig.model_fields[name].default)
            for name in _KEYWORDS
            if name not in without
        ]
        function.__signature__ = signature.replace(parameters=[*own, *named, options])  # type: ignore[attr-defined]
        return function

    return spelled_out


@with_keywords()
async def compare(
    target: TargetLike, arms: Iterable[ArmLike] | Mapping[str, ArmLike], **options: Any
) -> Report:
    """Play every arm on the same scenarios with the same luck, and say which is better.

        report = await poc.compare("insurance-renewal", ["baseline", my_engine], out="results")

    `target` is a pack, a simulator, a scenario file or a list of scenarios. The first arm is the reference,
    and a dict gives the arms labels. With `out`, results are kept there and a second call resumes;
    without, they last as long as the report. The keywords are the flags of `poc run`, and `model` may
    also be a `ModelSession`. Any other keyword is an option of the simulator.
    """
    if isinstance(arms, str):
        raise BadInput(f"arms is a list, such as [{arms!r}].")
    with configured(options) as config:
        plan = make_plan(resolve_target(target, config.simulator, config.options), config)
        return await kept_in(config.out, partial(report_on, plan, plan.arms(arms)))


@contextmanager
def configured(keywords: Mapping[str, Any]) -> Iterator[RunConfig]:
    """The settings among a call's keywords, with their model session active. The rest are options."""
    options = dict(keywords)
    settings = {name: options.pop(name) for name in _KEYWORDS if name in options}
    session = settings.pop("model") if isinstance(settings.get("model"), ModelSession) else None
    config = RunConfig.of(**settings, options=options)
    session = config.session() if config.model else session
    with session.active() if session else nullcontext():
        yield config


async def kept_in(out: Path | None, play: Callable[[Path], Awaitable[Report]]) -> Report:
    """Play into `out`, or else into a temporary folder that lasts as long as the report."""
    directory = out or Path(tempfile.mkdtemp(prefix="poc-"))
    try:
        report = await play(directory)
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
    on_score: Callable[[Score], object] = lambda score: None,
    on_judged: Callable[[], object] = lambda: None,
    pool: LocalPool | None = None,
) -> Report:
    """Run the plan and build its report. Raises `RunStopped` if it ended early."""
    from poc.judges.checks import load_checks
    from poc.judges.judging import run_checks
    from poc.report import Report
    from poc.runner.batch import run_plan
    from poc.runner.early_checks import check_before_play

    metric, labels = plan.metric, [arm.label for arm in arms]
    config, session = plan.config, current_session()
    checks = [] if config.checks is None else load_checks(config.checks)
    doubtful = check_before_play(plan, len(arms), checks, directory)

    def check_metric(score: Score) -> None:
        doubtful.see(score)
        on_score(score)

    with session.active():
        run = await run_plan(plan, arms, directory, check_metric, pool)
        if checks:
            files = [score.path for score in run.scores if score.path]
            await run_checks(
                directory,
                checks,
                files,
                concurrency=config.concurrency,
                timeout_s=config.timeout,
                on_file=on_judged,
            )
    report = Report(
        run.scores,
        arms=labels,
        metric=metric,
        title=plan.title,
        directory=directory,
        planned=run.manifest.planned,
        notes=run.notes,
        anytime=plan.config.until_decided,
        design=plan.design,
    )
    if stopped := run.stopped or session.stopped:
        raise RunStopped(f"The run stopped: {stopped} What was played is kept in {directory}.", report)
    return report
