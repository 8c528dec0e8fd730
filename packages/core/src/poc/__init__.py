"""Strategist: is this agent better than that one at multi-turn strategy?

report = await poc.compare("insurance-renewal", ["baseline", my_engine])
episode = poc.make("sales", seed=42)
"""

from __future__ import annotations

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from poc.benchmark import Benchmark as Benchmark
    from poc.benchmark import load_scenarios as load_scenarios
    from poc.benchmark import paired_summary as paired_summary
    from poc.benchmark_packs import all_benchmark_packs as all_benchmark_packs
    from poc.benchmark_packs import get_benchmark_pack as get_benchmark_pack
    from poc.benchmark_packs import has_benchmark_pack as has_benchmark_pack
    from poc.benchmark_packs import load_pack_scenarios as load_pack_scenarios
    from poc.customer_simulator import CustomerSimulator as CustomerSimulator
    from poc.domain import DomainPack as DomainPack
    from poc.domain import SalesDomainPack as SalesDomainPack
    from poc.domain import active_domain as active_domain
    from poc.domain import all_domains as all_domains
    from poc.domain import get_domain as get_domain
    from poc.domain import register_domain as register_domain
    from poc.domain import set_active_domain as set_active_domain
    from poc.engine import BaselineEngine as BaselineEngine
    from poc.engine import Engine as Engine
    from poc.engine import PlannerEngine as PlannerEngine
    from poc.engine import StrategistEngine as StrategistEngine
    from poc.episode import Episode as Episode
    from poc.errors import BadInput as BadInput
    from poc.errors import EpisodeOver as EpisodeOver
    from poc.errors import IllegalMove as IllegalMove
    from poc.errors import PlayerFailed as PlayerFailed
    from poc.errors import PocError as PocError
    from poc.hookspecs import hookimpl as hookimpl
    from poc.luck import Luck as Luck
    from poc.record import Record as Record
    from poc.registry import EngineSpec as EngineSpec
    from poc.registry import ParamSpec as ParamSpec
    from poc.registry import all_engine_specs as all_engine_specs
    from poc.registry import create_engine as create_engine
    from poc.registry import get_engine_spec as get_engine_spec
    from poc.registry import has_engine as has_engine
    from poc.registry import register_engine as register_engine
    from poc.report import Report as Report
    from poc.runner import compare as compare
    from poc.runner import load_report as load_report
    from poc.scenario_source import JsonScenarioSource as JsonScenarioSource
    from poc.scenario_source import ScenarioSource as ScenarioSource
    from poc.scenario_source import get_scenario_source as get_scenario_source
    from poc.scenario_source import set_scenario_source as set_scenario_source
    from poc.simulator import Event as Event
    from poc.simulator import Options as Options
    from poc.simulator import Outcome as Outcome
    from poc.simulator import Policy as Policy
    from poc.simulator import Prompt as Prompt
    from poc.simulator import Simulator as Simulator
    from poc.simulator import Transition as Transition
    from poc.start import make as make
    from poc.start import replay as replay

__version__ = "0.1.0"

_EXPORTS = {
    "benchmark": "Benchmark load_scenarios paired_summary",
    "benchmark_packs": "all_benchmark_packs get_benchmark_pack has_benchmark_pack load_pack_scenarios",
    "customer_simulator": "CustomerSimulator",
    "domain": "DomainPack SalesDomainPack active_domain all_domains get_domain register_domain "
    "set_active_domain",
    "engine": "BaselineEngine Engine PlannerEngine StrategistEngine",
    "episode": "Episode",
    "errors": "BadInput EpisodeOver IllegalMove PlayerFailed PocError",
    "hookspecs": "hookimpl",
    "luck": "Luck",
    "record": "Record",
    "registry": "EngineSpec ParamSpec all_engine_specs create_engine get_engine_spec has_engine "
    "register_engine",
    "report": "Report",
    "runner": "compare load_report",
    "scenario_source": "JsonScenarioSource ScenarioSource get_scenario_source set_scenario_source",
    "simulator": "Event Options Outcome Policy Prompt Simulator Transition",
    "start": "make replay",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Names and submodules load on first use, which keeps `import poc` instant."""
    if name in _MODULE_OF:
        return getattr(importlib.import_module(f"poc.{_MODULE_OF[name]}"), name)
    if name.isidentifier() and importlib.util.find_spec(f"poc.{name}"):
        return importlib.import_module(f"poc.{name}")
    raise AttributeError(f"module 'poc' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
