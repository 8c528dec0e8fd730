"""The engine registry."""

from poc.agents.registry import EngineSpec, ParamSpec, all_specs, create, get, has, register

__all__ = ["EngineSpec", "ParamSpec", "all_specs", "create", "get", "has", "register"]
