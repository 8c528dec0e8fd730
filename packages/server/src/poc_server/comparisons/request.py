"""The request for a comparison, and the document collections that go with its results folder."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import attrs
from pydantic import Field

from poc.agents.arms import Arm
from poc.errors import BadInput
from poc.providers import ModelSession
from poc.runner.config import RemoteConfig, RunConfig
from poc.runner.matches import Tournament, plan_tournament
from poc.runner.plan import Plan, make_plan
from poc.scenarios.resolve import Target
from poc_server.comparisons.metrics import checks_file, offered_checks, require_metric
from poc_server.errors import TooLarge
from poc_server.plugin_api.services import Services

JOBS, DISAGREEMENTS, SAVED_REPORTS = "server.comparison", "server.disagreements", "server.saved report"
FORMAT = 1


class ComparisonRequest(RemoteConfig):
    """The settings of `poc run`. Name a simulator, a pack or both. /api/providers lists the models."""

    pack: str | None = None
    arms: list[str] = Field(min_length=1, max_length=8, description="The first is the reference.")
    seed: int = Field(0, ge=0, lt=2**53)
    repeats: int = Field(1, ge=1, le=1000)
    tournament: bool = Field(False, description="Play every seat and opponent, as `poc tournament` does.")
    against: list[str] = Field([], max_length=8, description="A tournament's opponents, as in `--against`.")
    checks: str | None = Field(None, description="A name from POC_CHECKS, to judge each episode with.")


def plan_comparison(request: ComparisonRequest, services: Services) -> tuple[Plan, list[Arm]]:
    """Check a request against the allowlist and the limits, and return its plan and arms."""
    if request.against:
        raise BadInput("against is for a tournament. Set tournament to true, or name one opponent in others.")
    allowlist, target = services.allowlist, _checked_target(request, services, request.options)
    simulator = target.simulator
    seat = request.seat or simulator.seats[0]
    other = next((name for name in simulator.seats if name != seat), seat)
    others = request.others and allowlist.checked_arm(request.others, simulator, other)
    plan = make_plan(target, _config(request, services, others))
    # Label an arm from POC_ARMS with its name, since its definition may hold a URL.
    return plan, plan.arms(
        [attrs.evolve(allowlist.arm(arm, simulator, seat), label=arm) for arm in request.arms]
    )


def plan_requested_tournament(request: ComparisonRequest, services: Services) -> Tournament:
    """Like `plan_comparison`. Every arm, opponent and option goes through the allowlist."""
    target_with = partial(_checked_target, request, services)
    config = _config(request, services, request.others)
    planned = plan_tournament(
        target_with, request.arms, request.against, config, services.allowlist.checked_arm
    )
    _check_size(planned.episodes * len(planned.labels), services)
    return planned


def checked_size(request: ComparisonRequest, services: Services) -> tuple[str, int]:
    """Check a request, and return its simulator's id and how many episodes it will play."""
    if request.tournament:
        planned = plan_requested_tournament(request, services)
        return planned.plan.simulator.id, planned.episodes * len(planned.labels)
    plan, arms = plan_comparison(request, services)
    return plan.simulator.id, plan.episodes * len(arms)


def _checked_target(request: ComparisonRequest, services: Services, options: Mapping[str, Any]) -> Target:
    target = services.allowlist.target(request.simulator, request.pack, options)
    worlds, scenarios = target.simulator.worlds, len(target.scenarios())
    units = request.limit or max(scenarios, worlds)
    _check_size((units if worlds else min(units, scenarios)) * request.repeats * len(request.arms), services)
    if request.model:
        services.allowlist.model(request.model)
    with ModelSession(request.model).active():
        checks = offered_checks(request.checks, services.settings)
    if request.metric:
        require_metric(request.metric, target, checks)
    return target


def _check_size(episodes: int, services: Services) -> None:
    if episodes > (limit := services.settings.max_comparison_episodes):
        raise TooLarge(f"That is {episodes:,} episodes. The server's limit is {limit:,}; `poc run` has none.")


def _config(request: ComparisonRequest, services: Services, others: str | None) -> RunConfig:
    settings = request.model_dump(include=set(RemoteConfig.model_fields)) | {"others": others}
    checks = checks_file(request.checks, services.settings) if request.checks else None
    return RunConfig.of(**settings, checks=checks, timeout=services.settings.move_timeout)
