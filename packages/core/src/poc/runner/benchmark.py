"""`Benchmark`: one arm at a time on a list of sales scenarios, with the results as dicts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from poc.agents import registry
from poc.agents.arms import Arm, registry_arm
from poc.agents.engine import Engine
from poc.agents.players import DEFAULT_TIMEOUT_S
from poc.facades import sales_package
from poc.runner.batch import run_plan
from poc.runner.config import RunConfig
from poc.runner.plan import make_plan
from poc.scenarios.domains import active_domain
from poc.scenarios.resolve import resolve_target
from poc.store.result import Score, read_result

Scenarios = Iterable[Mapping[str, Any]]
Result = dict[str, Any]


class Benchmark:
    """Results go to `{results_dir}/{arm}/{scenario_id}.json`, and a second run resumes from them.

        bench = Benchmark(load_scenarios(), "results")
        summary = paired_summary({arm: await bench.run_engine(arm) for arm in ("baseline", "planner")})

    The keywords are those of `poc.compare`. Any others are options of the sales simulator.
    """

    def __init__(
        self,
        scenarios: Scenarios,
        results_dir: str | Path = "./benchmark_results",
        max_turns: int = 12,
        *,
        seed: int = 0,
        concurrency: int | None = None,
        timeout: float = DEFAULT_TIMEOUT_S,
        overwrite: bool = False,
        **options: Any,
    ) -> None:
        sales_package("Benchmark")
        self.scenarios = _listed(scenarios)
        self.results_dir = Path(results_dir)
        self.max_turns = max_turns
        self._config = RunConfig.of(seed=seed, concurrency=concurrency, timeout=timeout, overwrite=overwrite)
        self._options = options
        self._registry_arms: dict[int, Arm] = {}

    async def run_arm(
        self,
        arm_name: str,
        engine: Engine,
        scenarios: Scenarios | None = None,
        on_scenario_done: Callable[[Result], object] | None = None,
    ) -> list[Result]:
        """One result for each scenario, in their order. The engine serves several conversations at once.

        `on_scenario_done` gets each result as it is stored, resumed ones first. If a refused key or an
        empty quota ends the run, that `ProviderError` is raised, and what was played is kept.
        """
        scenarios = self.scenarios if scenarios is None else _listed(scenarios)
        if not scenarios:
            return []
        target = resolve_target(scenarios, "sales", {**self._options, "max_turns": self.max_turns})
        plan = make_plan(target, self._config)
        arms = plan.arms({arm_name: self._registry_arms.get(id(engine), engine)})
        run = await run_plan(
            plan,
            arms,
            self.results_dir,
            on_score=lambda score: on_scenario_done(_stored(score)) if on_scenario_done else None,
        )
        if run.stopped:
            raise run.stopped
        return [_stored(score) for score in run.scores]

    async def run_engine(
        self,
        engine_id: str,
        scenarios: Scenarios | None = None,
        on_scenario_done: Callable[[Result], object] | None = None,
        arm_name: str | None = None,
        **engine_params: Any,
    ) -> list[Result]:
        """`run_arm` for an engine of the registry, which is built anew for each scenario."""
        arm = registry_arm(registry.get(engine_id), engine_params)
        assert arm.engine is not None
        # Subclasses override `run_arm` and expect an engine, so pass the arm to it on the side.
        self._registry_arms[id(arm.engine)] = arm
        try:
            return await self.run_arm(
                arm_name or engine_id, arm.engine, scenarios=scenarios, on_scenario_done=on_scenario_done
            )
        finally:
            self._registry_arms.pop(id(arm.engine), None)

    @staticmethod
    def _check_customer_outcome(text: str) -> str | None:
        """`won`, `lost` or None, as the active domain reads a customer's message."""
        domain = active_domain()
        if domain.detect_close(text):
            return "won"
        return "lost" if domain.detect_decline(text) else None


def _listed(scenarios: Scenarios) -> list[Mapping[str, Any]]:
    if isinstance(scenarios, str | Path | Mapping):
        raise TypeError(
            f"Benchmark takes a list of scenarios, not a {type(scenarios).__name__}. "
            "Get one from load_scenarios(path) or load_pack_scenarios(id)."
        )
    return list(scenarios)


def _stored(score: Score) -> Result:
    assert score.path is not None
    return {"scenario_id": score.scenario_id, **read_result(score.path)}
