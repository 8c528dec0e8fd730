"""Turns a run request's engine and parameters into an arm. Invalid values fall back to defaults."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from poc import BadInput, EngineSpec
from poc_server import Services

DEFAULTS = {"left": "baseline", "right": "strategist"}


class Panel(NamedTuple):
    engine: str
    params: dict[str, Any]
    arm: str
    warnings: list[str]


def offered_engines(services: Services) -> list[EngineSpec]:
    """The sales engines, without operator-only parameters, followed by the operator's named arms."""
    own = [EngineSpec(name, name, "Offered by this server's operator.") for name in services.settings.arms]
    return [*services.allowlist.engines("sales"), *own]


def panel_for(side: str, engine: str | None, given: Mapping[str, Any], services: Services) -> Panel:
    specs = {spec.id: spec for spec in offered_engines(services)}
    spec, warnings = specs.get(engine or DEFAULTS[side]), []
    if spec is None or not spec.runnable:
        fault = "is unknown" if spec is None else "is not runnable"
        warnings.append(
            f"The engine {str(engine)[:80]!r} {fault}, so the {side} panel plays {DEFAULTS[side]}."
        )
        spec = specs[DEFAULTS[side]]
    params = {}
    for param in spec.params:
        try:
            params[param.name] = param.read(given.get(param.name))
        except BadInput as error:
            params[param.name] = param.default
            warnings.append(f"{str(error)[:200]} The {side} panel uses {param.default!r}.")
    changed = [f"{p.name}={params[p.name]}" for p in spec.params if params[p.name] != p.default]
    return Panel(spec.id, params, f"{spec.id}[{','.join(changed)}]" if changed else spec.id, warnings)
