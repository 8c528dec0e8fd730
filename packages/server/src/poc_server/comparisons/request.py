"""What a comparison is asked to play, and where its parts are stored."""

from __future__ import annotations

import attrs
from pydantic import Field

from poc.agents.arms import Arm
from poc.runner.config import RemoteConfig, RunConfig
from poc.runner.plan import Plan, make_plan
from poc_server.errors import TooLarge
from poc_server.plugin_api.services import Services

JOBS, REPORTS, FILES = "server.comparison", "server.report", "server.report file"
FORMAT = 1


class ComparisonRequest(RemoteConfig):
    """The settings of `poc run`. Name a simulator, a pack or both. /api/providers lists the models."""

    pack: str | None = None
    arms: list[str] = Field(min_length=1, max_length=8, description="The first is the reference.")
    seed: int = Field(0, ge=0, lt=2**53)
    repeats: int = Field(1, ge=1, le=1000)


def planned(order: ComparisonRequest, services: Services) -> tuple[Plan, list[Arm]]:
    """Raises for whatever a request may not name, or could not be played."""
    vetting, most = services.vetting, services.settings.max_comparison_episodes
    target = vetting.target(order.simulator, order.pack, order.options)
    simulator, scenarios = target.simulator, len(target.scenarios())
    units = order.limit or max(scenarios, simulator.worlds)
    episodes = (units if simulator.worlds else min(units, scenarios)) * order.repeats * len(order.arms)
    if episodes > most:
        raise TooLarge(f"That is {episodes:,} episodes. This server's limit is {most:,}; `poc run` has none.")
    if order.model:
        vetting.model(order.model)
    seat = order.seat or simulator.seats[0]
    other = next((name for name in simulator.seats if name != seat), seat)
    others = order.others and vetting.spelled_out(order.others, simulator, other)
    settings = order.model_dump(exclude={"pack", "arms"}) | {"others": others}
    plan = make_plan(target, RunConfig.of(**settings, timeout=services.settings.move_timeout))
    # An operator's arm goes by its name, since what it stands for may hold a URL.
    return plan, plan.arms([attrs.evolve(vetting.arm(arm, simulator, seat), label=arm) for arm in order.arms])
