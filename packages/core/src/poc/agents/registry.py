"""The engine registry: `EngineSpec` describes an engine, and the functions look one up or build it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from poc.agents.engine import Engine
from poc.errors import BadInput, PocError, describe_invalid
from poc.plugins.catalog import Catalog


class NotRunnable(PocError, RuntimeError):
    """The engine is listed but cannot be built here."""


@dataclass(frozen=True)
class ParamSpec:
    """One parameter of an engine, with what a user interface needs to show a control for it."""

    name: str
    label: str
    type: Literal["enum", "bool", "string"] = "enum"
    default: Any = None
    choices: tuple[Any, ...] = ()
    help: str = ""

    def to_public(self) -> dict[str, Any]:
        """The JSON-serialisable description."""
        return {**vars(self), "choices": list(self.choices)}

    def read(self, value: Any) -> Any:
        """Check a value and convert it from text if needed. None gives the default."""
        if value is None:
            return self.default
        if self.type == "bool":
            from pydantic import TypeAdapter, ValidationError

            try:
                return TypeAdapter(bool).validate_python(value)
            except ValidationError as error:
                problem = describe_invalid(error)
                raise BadInput(f"{self.name}={value!r}: {problem}. Use true or false.") from None
        if self.type == "enum" and self.choices:
            for choice in self.choices:
                if str(choice).lower() == str(value).lower():
                    return choice
            raise BadInput(f"{self.name} must be one of {', '.join(map(str, self.choices))}, not {value!r}.")
        return value


@dataclass(frozen=True)
class EngineSpec:
    """An engine's entry in the registry. `simulators` names those it suits; empty means any."""

    id: str
    name: str
    description: str = ""
    runnable: bool = True
    requires: tuple[str, ...] = ()
    params: tuple[ParamSpec, ...] = ()
    live_mode: Literal["produce", "native"] = "produce"
    factory: Callable[..., Engine] | None = None
    simulators: tuple[str, ...] = ()

    def to_public(self) -> dict[str, Any]:
        """The JSON-serialisable description."""
        return {
            "id": self.id,
            "name": self.name,
            "description": self.description,
            "runnable": self.runnable,
            "requires": list(self.requires),
            "params": [param.to_public() for param in self.params],
        }

    def resolve(self, params: dict[str, Any]) -> dict[str, Any]:
        """`params` with the declared ones checked and their defaults filled in."""
        given = {name: value for name, value in params.items() if value is not None}
        return given | {param.name: param.read(given.get(param.name)) for param in self.params}

    def create(self, /, **params: Any) -> Engine:
        """Build the engine. A parameter that is missing or None takes its default."""
        if self.factory is None:
            needs = f": it requires {', '.join(self.requires)}" if self.requires else ""
            raise NotRunnable(f"Engine {self.id!r} is not runnable{needs}.")
        return self.factory(**self.resolve(params))


ENGINES: Catalog[EngineSpec] = Catalog(
    "poc_engines", "engine", key=lambda spec: spec.id, accepts=lambda item: isinstance(item, EngineSpec)
)


def register(spec: EngineSpec, *, replace: bool = False) -> EngineSpec:
    """Add an engine. A duplicate id raises ValueError unless `replace` is set."""
    return ENGINES.register(spec, replace=replace)


def has(id: str) -> bool:
    """Whether an engine has this id."""
    return ENGINES.has(id)


def get(id: str) -> EngineSpec:
    """The engine's spec. An unknown id raises KeyError."""
    return ENGINES.get(id)


def all_specs() -> list[EngineSpec]:
    """Every engine: the runnable ones first, then by id."""
    return sorted(ENGINES.all(), key=lambda spec: not spec.runnable)


def create(id: str, **params: Any) -> Engine:
    """Build the engine with this id."""
    return get(id).create(**params)


# The spellings that the top-level package exports.
register_engine, has_engine, get_engine_spec = register, has, get
all_engine_specs, create_engine = all_specs, create
