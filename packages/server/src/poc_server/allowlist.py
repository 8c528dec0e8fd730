"""Limits what a request may name. Only the operator may choose files, URLs, variables, code and models."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Any

from pydantic import BaseModel

from poc import providers
from poc.agents.arms import Arm, may_sit, parse_arm, resolve_arm
from poc.agents.registry import ENGINES, EngineSpec, ParamSpec, all_specs
from poc.errors import BadInput, Unknown
from poc.files.python_files import names_python_file
from poc.game.reading_simulator import models_called, reader_of
from poc.game.simulator import SIMULATORS, AnySimulator
from poc.providers.settings import ModelSettings, bare_name, settings_of
from poc.reading.reader import readers_for
from poc.scenarios import packs
from poc.scenarios.resolve import Target, build_simulator
from poc.settings import env_value
from poc_server.errors import Forbidden
from poc_server.settings import Settings

_RESERVED_FORMATS = ("path", "file-path", "directory-path", "uri", "uri-reference", "url", "password")
_RESERVED_NAME = re.compile(
    r"path|file|folder|prompt|template|ur[il]|host|server|endpoint|address|proxy|dsn|secret|password|module"
    r"|command|(^|_)(dir|directory|env|var|variable|key|token|cmd|script|code|class|db|database|config)($|_)"
)
_PATH_OR_URL = re.compile(r"[/\\~$]|[^\W\d]\w*[.:]\w|\d\.\d+\.\d|^\.|localhost", re.IGNORECASE)
_ALWAYS_ALLOWED = ("model", "temperature")
_ADVICE = "The operator can offer it under a name in POC_ARMS."


class Allowlist:
    """Turns the names in a request into simulators and players, or raises `Forbidden`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._built = lru_cache(maxsize=256)(_build)

    @property
    def models(self) -> list[str]:
        """The model names and glob patterns that a request may choose from."""
        default = providers.default_model()
        return list(dict.fromkeys([*([default] if default else []), *self._settings.models]))

    def model(self, name: str) -> str:
        """Check a model. Its settings must be those of the entry that it matches: no pattern covers them."""
        if not any(name == allowed or _matches(name, allowed) for allowed in self.models):
            raise Forbidden(
                f"This server does not offer the model {name[:80]!r}. "
                f"On offer: {', '.join(self.models) or 'none'}. "
                "The operator lists them in POC_MODELS, with any settings."
            )
        return name

    def target(
        self,
        simulator: str | None,
        pack: str | None = None,
        options: Mapping[str, Any] | None = None,
        trusted: Mapping[str, Any] | None = None,
    ) -> Target:
        """Build a simulator with a request's `options`, and the scenarios of `pack` if one is named.

        `trusted` options come from the operator or from a plugin's code, and are not checked.
        """
        if names_python_file(simulator):
            raise Forbidden("A request cannot name a file as a simulator. The operator can install it.")
        manifest = packs.get_pack(pack) if pack else {}
        if manifest and simulator not in (None, manifest["simulator"]):
            raise BadInput(f"The pack {pack!r} is played on {manifest['simulator']}, not on {simulator!r}.")
        id = manifest.get("simulator", simulator)
        if id is None:
            raise BadInput(
                f"Name a simulator or a pack. Simulators: {', '.join(SIMULATORS.registrations())}."
            )
        named = self._settings.choices.get(id, {})
        chosen = {
            name: named[name][value]
            for name, value in (options or {}).items()
            if isinstance(value, str) and value in named.get(name, {})
        }
        options = {name: value for name, value in (options or {}).items() if name not in chosen}
        operator_options = {**self._settings.options.get(id, {}), **chosen, **(trusted or {})}
        rules = self._configured(id, operator_options, manifest)
        if options:
            rules = self._with_options(rules, options, operator_options, manifest)
        return Target(pack or id, rules, packs.scenarios_of(manifest) if manifest else None, manifest)

    def uploaded(self, id: str, options: Mapping[str, Any]) -> AnySimulator:
        """Build an uploaded episode's simulator. Its options hold what was read from files, not their names.

        So besides what a request may set, it may have any value that a pack or a name in POC_CHOICES gives.
        """
        usual, named = self._settings.options.get(id, {}), self._settings.choices.get(id, {})
        setups: list[tuple[Mapping[str, Any], Mapping[str, Any]]] = [
            *((usual, manifest) for manifest in packs.all_packs(id)),
            *((usual | {name: value}, {}) for name, values in named.items() for value in values.values()),
        ]
        offered: dict[str, Any] = {}
        for operator_options, manifest in setups:
            with suppress(BadInput):  # A broken pack or choice offers nothing.
                values = self._configured(id, operator_options, manifest).options.model_dump(mode="json")
                offered |= {name: value for name, value in options.items() if (name, value) in values.items()}
        others = {name: value for name, value in options.items() if name not in offered}
        return self.target(id, options=others, trusted=offered).simulator

    def simulator(self, id: str, stored_options: Mapping[str, Any]) -> AnySimulator:
        """Build a stored episode's simulator. Its options were checked when they were stored."""
        return self._built(SIMULATORS.get(id), json.dumps(stored_options, sort_keys=True, default=str))

    def engines(self, simulator: str) -> list[EngineSpec]:
        """The engines that can play the simulator, each with only the parameters that a request may set."""
        return [
            replace(spec, params=tuple(param for param in spec.params if not _is_reserved(param)))
            for spec in all_specs()
            # These engines need a URL, so only POC_ARMS can offer them.
            if simulator in (spec.simulators or [simulator]) and spec.id not in ("chat", "http")
        ]

    def readers(self, simulator: AnySimulator) -> dict[str, str]:
        """The readers that a request may pick, with descriptions. Model patterns cannot be listed."""
        if not (default := reader_of(simulator)):
            return {}
        named = [
            name for name in (default.model, *self.models) if name and not set(bare_name(name)) & set("*?[")
        ]
        installed = {spec.id: spec.description for spec in readers_for(simulator.id)}
        return installed | dict.fromkeys(named, "A language model.")

    def arm(self, text: str, simulator: AnySimulator, seat: str) -> Arm:
        """Resolve `id` or `id[name=value]` to a policy, an engine or an arm from POC_ARMS."""
        return resolve_arm(self.checked_arm(text, simulator, seat), simulator, seat)

    def checked_arm(self, text: str, simulator: AnySimulator, seat: str) -> str:
        """Check an arm without building it. A name from POC_ARMS is replaced by its definition."""
        if text in self._settings.arms:
            return self._settings.arms[text]
        name, params = parse_arm(text)
        if name in simulator.policies:
            return text
        if ".py" in name:
            raise Forbidden(f"A request cannot name a file as a player. {_ADVICE}")
        if not ENGINES.has(name):
            if name in self._settings.arms:
                raise Forbidden(
                    f"The operator defines {name!r} in POC_ARMS, so a request cannot give it parameters. "
                    f"Name it alone, as {name}."
                )
            policies = [id for id, policy in simulator.policies.items() if may_sit(policy, seat)]
            known = [*policies, *(spec.id for spec in self.engines(simulator.id)), *self._settings.arms]
            raise Unknown.among("engine or policy", name, known)
        for param, value in params.items():
            self._check_param(ENGINES.get(name), param, value)
        return text

    def _check_param(self, spec: EngineSpec, name: str, value: str) -> None:
        declared = {param.name: param for param in spec.params}
        if name in ModelSettings.model_fields and name not in (*declared, *_ALWAYS_ALLOWED):
            raise Forbidden(f"A request cannot set {spec.id}[{name}=...]. {_ADVICE}")
        if name not in declared and name not in _ALWAYS_ALLOWED:
            raise Unknown.among(f"{spec.id} parameter", name, declared)
        if name in declared and not _is_free_text(declared[name]):
            return
        if name == "model" or name.endswith("_model"):
            self.model(value)
        elif (name in declared and _is_reserved(declared[name])) or _names_a_resource(value):
            raise Forbidden(f"{spec.id}[{name}=...] looks like a file, a URL or a variable. {_ADVICE}")

    def _with_options(
        self,
        base: AnySimulator,
        options: Mapping[str, Any],
        operator_options: Mapping[str, Any],
        manifest: Mapping[str, Any],
    ) -> AnySimulator:
        # Repeating the operator's own value changes nothing, and so is allowed.
        current = base.options.model_dump(mode="json")
        files = {
            name for name in _names_or_paths(base.options_model) if not _is_plain_name(options.get(name))
        }
        for name in sorted((reserved_options(base.options_model) | files) & options.keys()):
            if options[name] not in (None, current.get(name)):
                raise Forbidden(f"Only the operator can set the {base.id} option {name!r}, in POC_OPTIONS.")
        for name, value in options.items():
            if value != current.get(name) and _names_code(value):
                raise Forbidden(f"Only the operator can set {name[:80]!r} to a Python file, in POC_OPTIONS.")
        rules = self._configured(base.id, {**operator_options, **options}, manifest)
        for model in set(models_called(rules)) - set(models_called(base)):
            self.model(model)
        if reader := reader_of(rules):
            reader.check_name()
        return rules

    def _configured(self, id: str, options: Mapping[str, Any], manifest: Mapping[str, Any]) -> AnySimulator:
        known = SIMULATORS.get(id).options_model.model_fields
        if unknown := options.keys() - known.keys():
            raise Unknown.among(f"{id} option", min(unknown), known)
        return build_simulator(id, options, manifest)


def _matches(name: str, allowed: str) -> bool:
    return fnmatchcase(bare_name(name), bare_name(allowed)) and settings_of(name) == settings_of(allowed)


def _is_reserved(param: ParamSpec) -> bool:
    """Whether the parameter is free text whose name or label suggests a file, an address or a key."""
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

    shown = schema.get("properties", {})  # An option that the schema leaves out is reserved too.
    return frozenset(
        name for name in model.model_fields if name not in shown or marked(shown[name], frozenset())
    )


@cache
def _names_or_paths(model: type[BaseModel]) -> list[str]:
    """The options that take a name, which a request may give, or a file, which it may not."""
    shown = model.model_json_schema(by_alias=False).get("properties", {})
    return [name for name, part in shown.items() if part.get("format") == "name-or-path"]


def _is_plain_name(value: object) -> bool:
    return isinstance(value, str) and not _PATH_OR_URL.search(value)


def _build(rules: type[AnySimulator], options: str) -> AnySimulator:
    return rules(**json.loads(options))


def _is_free_text(param: ParamSpec) -> bool:
    return param.type != "bool" and not (param.type == "enum" and param.choices)


def _names_code(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(map(_names_code, value.values()))
    return any(map(_names_code, value)) if isinstance(value, list | tuple) else names_python_file(value)


def _names_a_resource(value: str) -> bool:
    return bool(_PATH_OR_URL.search(value) or env_value(value) or os.path.lexists(value))
