"""Arms: the policies and engines being compared. Resolves a name or an object to an `Arm`."""

from __future__ import annotations

import inspect
import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import attrs

from poc.agents.engine import Engine
from poc.agents.llm import LlmEngine
from poc.agents.outside.function import FunctionAgent, is_produce, takes_messages
from poc.agents.players import DEFAULT_TIMEOUT_S, EnginePlayer, Player, PolicyPlayer
from poc.agents.registry import ENGINES, EngineSpec
from poc.agents.tools.toolbox import mapping_of
from poc.errors import BadInput, PocError, Unknown, describe
from poc.files.keys import stored_key_warnings, without_keys
from poc.files.pairs import parse_list
from poc.files.python_files import file_of, load_named, module_of, names_python_file
from poc.game.simulator import AnySimulator, Policy, known_seat
from poc.plugins import manager

ArmLike = Any
"""An id or `file.py:Name`, with optional `[name=value]`; or an engine, a function or a Policy."""

_TYPED = re.compile(r"(?P<name>[^\[]+?)\s*(?:\[(?P<params>.*)\])?", re.DOTALL)
_LABELLED = re.compile(r"(?P<label>[^=\[\]]*)=(?P<arm>.*)", re.DOTALL)


@attrs.frozen
class Arm:
    """A policy or an engine, and how to build a player from it for each episode.

    Exactly one of `policy` and `engine` is set. With `build`, `engine` is only a sample for inspection.
    """

    label: str
    id: str
    policy: Policy | None = None
    engine: Engine | None = None
    build: Callable[[], Engine] | None = None
    params: Mapping[str, Any] = attrs.field(factory=dict)
    module: str | None = None
    """The name that a `file.py:Name` arm's file was loaded under."""
    built_in: bool = False
    """Whether it is one of the simulator's own policies, whose code `rules_version` covers."""

    @property
    def warnings(self) -> list[str]:
        """What looks wrong in its parameters, and in the files that its engine was given."""
        of_files = self.engine.warnings if isinstance(self.engine, LlmEngine) else []
        return [*stored_key_warnings(self.params), *of_files]

    def player(self, timeout: float = DEFAULT_TIMEOUT_S) -> Player:
        if self.policy:
            return PolicyPlayer(self.policy, self.id, timeout)
        return EnginePlayer(self.build, None if self.build else self.engine, timeout)


def resolve_arm(given: ArmLike, simulator: AnySimulator, seat: str) -> Arm:
    """Turn a name or an object into an `Arm`. Raises `BadInput` if it cannot take this seat."""
    if isinstance(given, Arm):
        return given
    arm = _from_name(given, simulator, seat) if isinstance(given, str) else _from_object(given, {}, simulator)
    try:
        mapping_of(arm.engine, simulator, seat)
    except BadInput as error:
        raise BadInput(f"{arm.label}: {error}") from None
    return arm


def _from_name(given: str, simulator: AnySimulator, seat: str) -> Arm:
    name, params = parse_arm(given)
    if name in simulator.policies:
        arm = _from_policy(name, simulator.policies[name], params, seat)
    elif names_python_file(name):
        arm = _from_object(load_named(name), params, simulator)
        arm = attrs.evolve(arm, module=module_of(name))
    elif ENGINES.has(name):
        arm = _from_object(ENGINES.get(name), params, simulator)
    else:
        suited = [spec.id for spec in ENGINES.all() if simulator.id in (spec.simulators or [simulator.id])]
        policies = [id for id, policy in simulator.policies.items() if may_sit(policy, seat)]
        raise manager.unknown("engine or policy", name, suited + policies)
    return attrs.evolve(arm, label=without_keys(given.strip()))


def opponents(simulator: AnySimulator, taken: Collection[str], given: ArmLike | None) -> dict[str, Arm]:
    """Arms for the seats that are not `taken`: `given`, or else `heuristic`.

    House players keep their seats, unless an arm is given and there is no other seat for it.
    """
    rest = [seat for seat in simulator.seats if seat not in taken]
    house = simulator.house_players()
    free = [seat for seat in rest if seat not in house]
    if given is None:
        return {seat: resolve_arm("heuristic", simulator, seat) for seat in free}
    if not rest:
        why = "has one seat" if len(simulator.seats) == 1 else "has no seat left"
        raise BadInput(f"{simulator.id} {why}, so there are no others to choose.")
    return {seat: resolve_arm(given, simulator, seat) for seat in free or rest}


def players_for(
    simulator: AnySimulator, arms: Mapping[str, ArmLike | None], timeout: float = DEFAULT_TIMEOUT_S
) -> dict[str, Player]:
    """A new player for each seat in `arms`. A seat given None gets no player."""
    for seat in arms:
        known_seat(simulator, seat)
    return {s: resolve_arm(arm, simulator, s).player(timeout) for s, arm in arms.items() if arm is not None}


def registry_arm(spec: EngineSpec, params: Mapping[str, Any]) -> Arm:
    """An arm whose engine is built anew for each episode."""
    build = partial(spec.create, **params)
    try:
        engine = build()
    except PocError:
        raise
    except (Exception, SystemExit) as error:
        raise BadInput(f"Engine {spec.id!r} could not be built: {describe(error)}") from error
    if not isinstance(engine, Engine):
        raise BadInput(f"{spec.id} is not an engine: {type(engine).__name__} has no produce() method.")
    return Arm(spec.id, spec.id, engine=engine, build=build, params=spec.resolve(dict(params)))


def may_sit(policy: Policy, seat: str) -> bool:
    return not policy.seats or seat in policy.seats


def split_label(given: ArmLike) -> tuple[str | None, ArmLike]:
    """Split `v1=ARM` into the label and the arm. A file whose path holds `=` has no label."""
    labelled = _LABELLED.fullmatch(given) if isinstance(given, str) else None
    if not labelled:
        return None, given
    name = given.partition("[")[0].strip()
    if ".py:" in name and os.path.isfile(file_of(name)):  # noqa: PTH113 - never raises for an odd name
        return None, given
    if not labelled["label"].strip() or not labelled["arm"].strip():
        raise BadInput(f"Cannot read the arm {given!r}. Label one as LABEL=ARM, such as v1=planner.")
    return labelled["label"].strip(), labelled["arm"].strip()


def parse_arm(text: str) -> tuple[str, dict[str, str]]:
    typed = _TYPED.fullmatch(text.strip())
    if not typed:
        raise BadInput(f"Cannot read the arm {text!r}. Write it as NAME or NAME[param=value,other=value].")
    return typed["name"], parse_list(typed["params"] or "")


def literal(text: str) -> Any:
    """Parse the text as a JSON value, such as a number or a list. Other text is returned unchanged."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text, parse_constant=str)
    except ValueError:
        return text


def _from_policy(name: str, policy: Policy, params: Mapping[str, str], seat: str) -> Arm:
    if params:
        raise BadInput(f"The policy {name!r} takes no parameters.")
    if not may_sit(policy, seat):
        raise BadInput(f"The policy {name!r} cannot take the seat {seat!r}, only {', '.join(policy.seats)}.")
    return Arm(name, name, policy=policy, built_in=True)


def _from_object(given: Any, typed: Mapping[str, str], simulator: AnySimulator) -> Arm:
    if isinstance(given, EngineSpec):
        if given.simulators and simulator.id not in given.simulators:
            raise BadInput(f"Engine {given.id!r} plays {', '.join(given.simulators)}, not {simulator.id}.")
        return registry_arm(given, _typed_params(given, typed))
    name = getattr(given.play if isinstance(given, Policy) else given, "__name__", type(given).__name__)
    name = name.strip("<>")
    if callable(given) and not isinstance(given, Policy | Engine) and takes_messages(given, typed):
        return _from_function(name, given, typed)
    if inspect.iscoroutinefunction(given) or (inspect.isroutine(given) and is_produce(given)):
        given = FunctionEngine(given)
    if isinstance(given, Policy | Engine) and not isinstance(given, type):
        if typed:
            raise BadInput(f"{name} is already built, so it takes no parameters.")
        return Arm(name, name, policy=given) if isinstance(given, Policy) else Arm(name, name, engine=given)
    if callable(given):
        return _from_object(EngineSpec(name, name, factory=given), typed, simulator)
    raise BadInput(
        f"{repr(given)[:80]} is not an engine: it has no produce() method. "
        "For an agent from a framework, name a function that takes the messages and calls it."
    )


def _from_function(name: str, function: Callable[..., Any], typed: Mapping[str, str]) -> Arm:
    signature = inspect.signature(function).parameters
    params = {param: _value_for(signature.get(param), text) for param, text in typed.items()}
    build = partial(FunctionAgent, function, **params)
    return Arm(name, name, engine=build(), build=build, params=params)


def _typed_params(spec: EngineSpec, typed: Mapping[str, str]) -> dict[str, Any]:
    """Convert `[name=value]` parameters. An unknown name is an error, since ignoring it would hide a typo."""
    if not typed or spec.factory is None:
        return {}
    declared = {param.name for param in spec.params}
    signature = inspect.signature(spec.factory).parameters
    named = {name for name, p in signature.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = not declared and not named and bool(signature)
    if not takes_any and (unknown := typed.keys() - declared - named):
        raise Unknown.among(f"{spec.id} parameter", min(unknown), declared | named)
    return {
        name: text if name in declared else _value_for(signature.get(name), text)
        for name, text in typed.items()
    }


def _value_for(parameter: inspect.Parameter | None, text: str) -> Any:
    """The value that typed text gives a parameter of the user's own code."""
    if parameter and parameter.annotation in (str, "str"):
        return text
    is_switch = parameter and (parameter.annotation in (bool, "bool") or isinstance(parameter.default, bool))
    # Left as text, these words would count as true.
    return False if is_switch and text.lower() in ("off", "no", "false") else literal(text)


@attrs.frozen
class FunctionEngine:
    """An engine whose `produce` is a plain function."""

    produce: Callable[..., Any]
