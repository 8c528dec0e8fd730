"""What a request may name. Files, URLs, key variables, code and models are the operator's to choose."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Any

from pydantic import BaseModel

from poc import providers
from poc.agents.arms import Arm, may_sit, parse_arm, resolve_arm
from poc.agents.registry import ENGINES, EngineSpec, ParamSpec, all_specs
from poc.errors import BadInput, Unknown
from poc.game.simulator import SIMULATORS, AnySimulator
from poc.scenarios import packs as packs
from poc.scenarios.resolve import Target, build_simulator
from poc_server.errors import Forbidden
from poc_server.settings import Settings

_RESERVED_FORMATS = ("path", "file-path", "directory-path", "uri", "uri-reference", "url", "password")
_RESERVED_NAME = re.compile(
    r"path|file|folder|prompt|template|ur[il]|host|server|endpoint|address|proxy|dsn|secret|password|module"
    r"|command|(^|_)(dir|directory|env|var|variable|key|token|cmd|script|code|class|db|database|config)($|_)"
)
_LOOKS_LIKE_A_PLACE = re.compile(r"[/\\~$]|[^\W\d]\w*[.:]\w|\d\.\d+\.\d|^\.|localhost", re.IGNORECASE)
_ALWAYS_OPEN = ("model", "temperature")
_ADVICE = "The operator can offer it under a name in POC_ARMS."


class Vetting:
    """Turns the names in a request into simulators and players, or raises `Forbidden`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._built = lru_cache(maxsize=256)(_build)

    @property
    def models(self) -> list[str]:
        """The names and patterns that a request may choose from."""
        default = providers.default_model()
        return list(dict.fromkeys([*([default] if default else []), *self._settings.models]))

    def model(self, name: str) -> str:
        if not any(name == allowed or fnmatchcase(name, allowed) for allowed in self.models):
            raise Forbidden(
                f"This server does not offer the model {name[:80]!r}. "
                f"On offer: {', '.join(self.models) or 'none'}. The operator lists them in POC_MODELS."
            )
        return name

    def target(
        self,
        simulator: str | None,
        pack: str | None = None,
        options: Mapping[str, Any] | None = None,
        trusted: Mapping[str, Any] | None = None,
    ) -> Target:
        """A simulator with a request's `options`, and the scenarios of the pack or else its own.

        `trusted` options come from the operator or from a plugin's code, and are not checked.
        """
        manifest = packs.get_pack(pack) if pack else {}
        if manifest and simulator not in (None, manifest["simulator"]):
            raise BadInput(f"The pack {pack!r} is played on {manifest['simulator']}, not on {simulator!r}.")
        id = manifest.get("simulator", simulator)
        if id is None:
            raise BadInput(
                f"Name a simulator or a pack. Simulators: {', '.join(SIMULATORS.registrations())}."
            )
        granted = {**self._settings.options.get(id, {}), **(trusted or {})}
        rules = self._resolved(id, granted, manifest)
        if options:
            rules = self._with_options(rules, options, granted, manifest)
        return Target(pack or id, rules, packs.scenarios_of(manifest) if manifest else None, manifest)

    def simulator(self, id: str, stored_options: Mapping[str, Any]) -> AnySimulator:
        """The simulator with exactly these options, which were vetted when they were stored."""
        return self._built(SIMULATORS.get(id), json.dumps(stored_options, sort_keys=True, default=str))

    def engines(self, simulator: str) -> list[EngineSpec]:
        """Those that suit the simulator, each with only the parameters that a request may set."""
        return [
            replace(spec, params=tuple(param for param in spec.params if not _is_reserved(param)))
            for spec in all_specs()
            # `http` is nothing without a URL, so only POC_ARMS can offer it.
            if simulator in (spec.simulators or [simulator]) and spec.id != "http"
        ]

    def arm(self, text: str, simulator: AnySimulator, seat: str) -> Arm:
        """The policy, engine or operator's arm that `id` or `id[name=value]` stands for."""
        return resolve_arm(self.spelled_out(text, simulator, seat), simulator, seat)

    def spelled_out(self, text: str, simulator: AnySimulator, seat: str) -> str:
        """The arm as core reads it, with nothing built yet."""
        if text in self._settings.arms:
            return self._settings.arms[text]
        name, params = parse_arm(text)
        if name in simulator.policies:
            return text
        if ".py" in name:
            raise Forbidden(f"A request cannot name a file as a player. {_ADVICE}")
        if not ENGINES.has(name):
            policies = [id for id, policy in simulator.policies.items() if may_sit(policy, seat)]
            known = [*policies, *(spec.id for spec in self.engines(simulator.id)), *self._settings.arms]
            raise Unknown.among("engine or policy", name, known)
        for param, value in params.items():
            self._check_param(ENGINES.get(name), param, value)
        return text

    def _check_param(self, spec: EngineSpec, name: str, value: str) -> None:
        declared = {param.name: param for param in spec.params}
        if name not in declared and name not in _ALWAYS_OPEN:
            raise Unknown.among(f"{spec.id} parameter", name, declared)
        if name in declared and not _is_free_text(declared[name]):
            return
        if name == "model" or name.endswith("_model"):
            self.model(value)
        elif (name in declared and _is_reserved(declared[name])) or _names_a_place(value):
            raise Forbidden(f"{spec.id}[{name}=...] may name a file, a URL or a variable. {_ADVICE}")

    def _with_options(
        self,
        plain: AnySimulator,
        options: Mapping[str, Any],
        granted: Mapping[str, Any],
        manifest: Mapping[str, Any],
    ) -> AnySimulator:
        # Repeating the operator's own value is allowed, so that an exported episode can be imported.
        current = plain.options.model_dump(mode="json")
        for name in sorted(reserved_options(plain.options_model) & options.keys()):
            if options[name] not in (None, current.get(name)):
                raise Forbidden(f"Only the operator can set the {plain.id} option {name!r}, in POC_OPTIONS.")
        rules = self._resolved(plain.id, {**granted, **options}, manifest)
        for model in set(rules.models()) - set(plain.models()):
            self.model(model)
        return rules

    def _resolved(self, id: str, options: Mapping[str, Any], manifest: Mapping[str, Any]) -> AnySimulator:
        rules = SIMULATORS.get(id)
        for name in sorted(options.keys() - rules.options_model.model_fields.keys()):
            raise Unknown.among(f"{id} option", name, rules.options_model.model_fields)
        return build_simulator(id, options, manifest)


def _is_reserved(param: ParamSpec) -> bool:
    """Whether the parameter is free text whose name or label speaks of a file, an address or a key."""
    words = re.sub(r"\W+", "_", f"{param.name} {param.label}".lower())
    return _is_free_text(param) and param.name != "model" and bool(_RESERVED_NAME.search(words))


@cache
def reserved_options(model: type[BaseModel]) -> frozenset[str]:
    """The options whose schema, at any depth, has a path or URL format or says `operator_only`."""
    schema = model.model_json_schema(by_alias=False)

    def marked(part: object, followed: frozenset[str]) -> bool:
        if not isinstance(part, dict):
            return isinstance(part, list) and any(marked(item, followed) for item in part)
        if part.get("operator_only") is True or part.get("format") in _RESERVED_FORMATS:
            return True
        name = str(part.get("$ref", "")).rpartition("/")[2]
        if name and name not in followed and marked(schema.get("$defs", {}).get(name), followed | {name}):
            return True
        return any(marked(item, followed) for item in part.values())

    shown = schema.get("properties", {})
    return frozenset(
        name for name in model.model_fields if name not in shown or marked(shown[name], frozenset())
    )


def _build(rules: type[AnySimulator], options: str) -> AnySimulator:
    return rules(**json.loads(options))


def _is_free_text(param: ParamSpec) -> bool:
    return param.type != "bool" and not (param.type == "enum" and param.choices)


def _names_a_place(value: str) -> bool:
    return bool(_LOOKS_LIKE_A_PLACE.search(value)) or value in os.environ or os.path.lexists(value)
