"""The routes that list what this server offers: plugins, simulators, scenarios and models."""

import logging
from typing import Any

import attrs
from fastapi import APIRouter
from pydantic import BaseModel, Field, TypeAdapter

from poc import providers
from poc.errors import Unknown, describe
from poc.game.simulator import SIMULATORS, AnySimulator
from poc.inventory import inventory
from poc.providers.models import all_providers
from poc.scenarios import packs
from poc.scenarios.files import scenario_id
from poc_server.allowlist import reserved_options
from poc_server.comparisons.metrics import offered_checks, offered_metrics
from poc_server.errors import NotFound
from poc_server.plugin_api.routes import PAGES
from poc_server.plugin_api.services import Services, WithServices
from poc_server.redact import redacted
from poc_server.web.replies import documented_errors

router = APIRouter(prefix="/api", tags=["server"], responses=documented_errors())
log = logging.getLogger(__name__)

_COPIED = ("id", "description", "rules_version", "metric", "worlds")


class Plugin(BaseModel):
    name: str
    version: str
    simulators: list[str]
    engines: list[str]
    packs: list[str]
    domains: list[str]
    sources: list[str]
    providers: list[str]
    readers: list[str]


class Problem(BaseModel):
    plugin: str
    message: str


class PageEntry(BaseModel):
    id: str
    title: str
    description: str
    simulator: str | None
    module: str = Field(description="Relative to the web app.")
    names: dict[str, str] = Field(description="How to write words of ids for people.")


class Installed(BaseModel):
    plugins: list[Plugin]
    problems: list[Problem] = Field(description="What was skipped, and why.")
    routes: list[str] = Field(description="Each is served at `/<name>/`.")
    pages: list[PageEntry]


class PlayerEntry(BaseModel):
    id: str
    kind: str = Field(description="`policy`, `engine`, or `operator` for a name from POC_ARMS.")
    description: str = ""
    seats: list[str] = Field([], description="The seats that it can play. Empty means any.")
    privileged: bool = False
    params: list[dict[str, Any]] = []


class PackEntry(BaseModel):
    id: str
    name: str
    description: str


class ReaderEntry(BaseModel):
    id: str
    description: str


class SimulatorEntry(BaseModel):
    id: str
    description: str
    rules_version: str
    metric: str
    worlds: int = Field(description="The default number of worlds to compare on. 0: each scenario once.")
    seats: list[str]
    house_seats: list[str] = Field(description="The seats that the simulator plays by default.")
    players: list[PlayerEntry]
    packs: list[PackEntry]
    readers: list[ReaderEntry] = Field(description="For the option `reader`. Empty if no text is read.")
    options_schema: dict[str, Any] = Field(description="The options that a request may set.")
    move_schema: dict[str, Any]
    view_schema: dict[str, Any]


class Simulators(BaseModel):
    simulators: list[SimulatorEntry]
    checks: list[str] = Field(description="The names in POC_CHECKS.")


class Metrics(BaseModel):
    metrics: list[str] = Field(description="The default is first. `min:` says that lower is better.")


class Scenarios(BaseModel):
    scenarios: list[str]


class ProviderEntry(BaseModel):
    id: str
    description: str
    configured: bool
    missing: list[str] = Field(description="The variables to set.")


class Providers(BaseModel):
    providers: list[ProviderEntry]
    default_model: str | None
    models: list[str] = Field(description="The names and patterns that a request may choose from.")


@router.get("/plugins")
def list_plugins(services: WithServices) -> Installed:
    pages = [
        PageEntry.model_validate(attrs.asdict(page) | {"module": f"pages/{page.id}/{page.module}"})
        for page in PAGES.all()
    ]
    found = inventory()
    problems = [Problem(plugin=p["plugin"], message=redacted(p["message"])) for p in found["problems"]]
    return Installed(plugins=found["plugins"], problems=problems, routes=list(services.mounted), pages=pages)


@router.get("/simulators")
def list_simulators(services: WithServices) -> Simulators:
    entries = []
    for id in sorted(SIMULATORS.registrations()):
        try:
            entries.append(_entry(id, services))
        except Exception as error:  # noqa: BLE001 - third-party code; the cause is logged
            log.warning("The simulator %s cannot be served: %s", id, describe(error))
    return Simulators(simulators=entries, checks=list(services.settings.checks))


@router.get("/simulators/{id}/scenarios", responses=documented_errors(404))
def list_scenarios(id: str, services: WithServices, pack: str | None = None) -> Scenarios:
    """The ids of a pack's scenarios, or of the simulator's own."""
    try:
        scenarios = services.allowlist.target(id, pack).scenarios()
    except Unknown as error:
        raise NotFound(str(error)) from None
    return Scenarios(scenarios=[scenario_id(scenario, index) for index, scenario in enumerate(scenarios)])


@router.get("/simulators/{id}/metrics")
def list_metrics(
    id: str, services: WithServices, pack: str | None = None, checks: str | None = None
) -> Metrics:
    """What a comparison on this pack, with these checks, can be judged on."""
    target = services.allowlist.target(id, pack)
    return Metrics(metrics=offered_metrics(target, offered_checks(checks, services.settings)))


@router.get("/providers")
def list_providers(services: WithServices) -> Providers:
    """The model providers, and whether each is configured. No provider is called."""
    entries = [ProviderEntry.model_validate(spec, from_attributes=True) for spec in all_providers()]
    return Providers(
        providers=entries, default_model=providers.default_model(), models=services.allowlist.models
    )


def _entry(id: str, services: Services) -> SimulatorEntry:
    simulator = services.allowlist.target(id).simulator
    readers = services.allowlist.readers(simulator)
    players = [
        PlayerEntry(
            id=name, kind="policy", description=p.description, seats=list(p.seats), privileged=p.privileged
        )
        for name, p in simulator.policies.items()
    ]
    players += [
        PlayerEntry(
            id=spec.id,
            kind="engine",
            description=spec.description,
            params=[param.to_public() for param in spec.params],
        )
        for spec in services.allowlist.engines(id)
        if spec.runnable
    ]
    players += [PlayerEntry(id=name, kind="operator") for name in services.settings.arms]
    return SimulatorEntry(
        **{name: getattr(simulator, name) for name in _COPIED},
        seats=list(simulator.seats),
        house_seats=list(simulator.house_players()),
        players=players,
        packs=[PackEntry.model_validate(pack) for pack in packs.all_packs(id)],
        readers=[ReaderEntry(id=id, description=text) for id, text in readers.items()],
        options_schema=_options_schema(simulator, list(readers), services.settings.choices.get(id, {})),
        move_schema=simulator.move_model.model_json_schema(),
        view_schema=TypeAdapter(simulator.view_model).json_schema(mode="serialization"),
    )


def _options_schema(simulator: AnySimulator, readers: list[str], named: dict[str, Any]) -> dict[str, Any]:
    """The options that a request may set, with this server's defaults, and `choices` where it has a list."""
    schema, reserved = simulator.options_model.model_json_schema(), reserved_options(simulator.options_model)
    parts = {name: part for name, part in schema["properties"].items() if name not in reserved}
    if readers:
        parts["reader"]["choices"] = readers
    for name in named.keys() & schema["properties"].keys():
        part = parts.setdefault(name, {"type": "string"})
        part["choices"] = list(dict.fromkeys([*part.get("choices", ()), *named[name]]))
    for name, value in simulator.options.model_dump(mode="json", include=set(parts) - reserved).items():
        # The content of an operator's file has no name to show.
        parts[name]["default"] = None if isinstance(value, dict) else value
    return schema | {"properties": parts}
