"""The request for a comparison, and the document collections that go with its results folder."""

from __future__ import annotations

import attrs
from pydantic import Field

from poc.agents.arms import Arm
from poc.runner.config import RemoteConfig, RunConfig
from poc.runner.plan import Plan, make_plan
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


def plan_comparison(request: ComparisonRequest, services: Services) -> tuple[Plan, list[Arm]]:
    """Check a request against the allowlist and the limits, and return its plan and arms."""
    allowlist, limit = services.allowlist, services.settings.max_comparison_episodes
    target = allowlist.target(request.simulator, request.pack, request.options)
    simulator, scenarios = target.simulator, len(target.scenarios())
    units = request.limit or max(scenarios, simulator.worlds)
    episodes = (units if simulator.worlds else min(units, scenarios)) * request.repeats * len(request.arms)
    if episodes > limit:
        raise TooLarge(f"That is {episodes:,} episodes. The server's limit is {limit:,}; `poc run` has none.")
    if request.model:
        allowlist.model(request.model)
    seat = request.seat or simulator.seats[0]
    other = next((name for name in simulator.seats if name != seat), seat)
    others = request.others and allowlist.checked_arm(request.others, simulator, other)
    settings = request.model_dump(exclude={"pack", "arms"}) | {"others": others}
    plan = make_plan(target, RunConfig.of(**settings, timeout=services.settings.move_timeout))
    # Label an arm from POC_ARMS with its name, since its definition may hold a URL.
    return plan, plan.arms(
        [attrs.evolve(allowlist.arm(arm, simulator, seat), label=arm) for arm in request.arms]
    )
