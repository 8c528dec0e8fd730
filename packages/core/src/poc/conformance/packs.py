"""Checks of a benchmark pack or a scenario file."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

import attrs

from poc.conformance.checks import CheckOptions, Failed, Warned, located
from poc.errors import BadInput
from poc.scenarios.files import fault_in, scenario_id
from poc.scenarios.resolve import Target, resolve_target
from poc.scenarios.warnings import play_warnings

_LISTED = 10


@attrs.define(slots=False)
class PackCase:
    given: str | Path
    settings: CheckOptions

    @cached_property
    def target(self) -> Target:
        return resolve_target(self.given, self.settings.simulator, self.settings.options)


def reads(case: PackCase) -> str:
    """Its files can be read, and hold scenarios for an installed simulator."""
    try:
        return f"{len(case.target.scenarios()):,} scenarios for {case.target.simulator.id}"
    except BadInput as error:
        raise Failed(str(error)) from None


def scenarios(case: PackCase) -> None:
    """Every scenario is valid, has its own id and opens an episode."""
    require_playable(case.target)


def advice(case: PackCase) -> None:
    """Its keys are checked for misspellings, and the simulator is asked for warnings."""
    target, rows = case.target, case.target.scenarios()
    if warnings := [*play_warnings(target, rows), *target.simulator.pack_warnings(rows)]:
        raise Warned(*warnings)


def require_playable(target: Target) -> None:
    """Raise `Failed`, listing all the faulty scenarios. A run reports only the first."""
    simulator = target.simulator
    faults: list[str] = []
    first_use: dict[str, int] = {}
    for index, scenario in enumerate(target.scenarios()):
        name = scenario_id(scenario, index)
        where = f"Record {index + 1} ({name[:80]!r})"
        if first_use.setdefault(name, index) != index:
            faults.append(f"{where}: scenario_id is a duplicate of record {first_use[name] + 1}'s.")
        if (fault := fault_in(simulator, scenario)) is not None:
            faults.append(f"{where}: {fault}")
            continue
        try:
            if not simulator.to_move(simulator.reset(scenario, 0)):
                faults.append(f"{where}: the episode is over before anyone moves.")
        except Exception as error:  # noqa: BLE001 - a plugin's rules; the cause is reported
            faults.append(f"{where}: it passes check_scenario(), but reset() gave {located(error)}")
    if faults:
        more = [f"And {len(faults) - _LISTED:,} more."] if len(faults) > _LISTED else []
        raise Failed("\n".join(faults[:_LISTED] + more))


GATES = (reads, scenarios)
CHECKS = (advice,)
