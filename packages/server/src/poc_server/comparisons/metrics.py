"""The metrics and checks that a comparison may name."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from poc.errors import BadInput, PocError, Unknown
from poc.scenarios.resolve import Target
from poc.store.design import bare_metric
from poc_server.settings import Settings

if TYPE_CHECKING:
    from poc.judges.checks import Check


def checks_file(name: str, settings: Settings) -> Path:
    """The file that the operator offers under this name."""
    if name not in settings.checks:
        unknown = Unknown.among("set of checks", name, settings.checks)
        raise Unknown(f"{unknown} The operator names them in POC_CHECKS.")
    return Path(settings.checks[name]).expanduser()


def offered_checks(name: str | None, settings: Settings) -> list[Check]:
    from poc.judges.checks import load_checks

    if not name:
        return []
    path = checks_file(name, settings)
    try:
        return load_checks(path)
    except PocError as error:
        raise BadInput(str(error).replace(str(path), f"The checks {name!r}")) from None


def offered_metrics(target: Target, checks: Sequence[Check]) -> list[str]:
    """The simulator's default first. One that is better when lower has `min:` in front."""
    simulator = target.simulator
    judged = [check.info.name if check.info.sign > 0 else f"min:{check.info.name}" for check in checks]
    return list(
        dict.fromkeys([simulator.metric, "return", *simulator.known_metrics(target.scenarios()), *judged])
    )


def require_metric(metric: str, target: Target, checks: Sequence[Check]) -> None:
    """Raise `Unknown` for a metric that the episodes will lack. Only some simulators can tell before play."""
    known = [bare_metric(name) for name in offered_metrics(target, checks)]
    if bare_metric(metric) not in known and target.simulator.known_metrics(target.scenarios()):
        raise Unknown.among(f"{target.name} metric", bare_metric(metric), known)
