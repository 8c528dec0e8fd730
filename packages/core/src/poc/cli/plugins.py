"""`poc plugins`: list what is installed."""

from __future__ import annotations

from poc.agents.registry import all_specs
from poc.cli import flags
from poc.cli.output import print_json, say
from poc.game.simulator import SIMULATORS
from poc.inventory import inventory
from poc.judges.judge import JUDGES
from poc.providers.models import all_providers
from poc.reading.reader import READERS
from poc.scenarios.packs import all_packs


def plugins(as_json: flags.AsJson = False) -> None:
    """List what is installed, and any plugin that failed to load."""
    found = inventory()
    if as_json:
        print_json(found)
        return
    _section("Plugins", {plugin["name"]: plugin["version"] for plugin in found["plugins"]})
    _section("Simulators", _simulators())
    _section("Packs", {pack["id"]: f"{pack['name']} ({pack['simulator']})" for pack in all_packs(None)})
    engines = {}
    for spec in all_specs():
        params = f"[{','.join(f'{param.name}=' for param in spec.params)}]" if spec.params else ""
        suits = f" ({', '.join(spec.simulators)})" if spec.simulators else ""
        engines[spec.id + params] = spec.name + suits + ("" if spec.runnable else ", not runnable")
    _section("Engines", engines)
    _section("Providers", {p.id: f"set {', '.join(p.missing)}" if p.missing else "" for p in all_providers()})
    _section("Readers", {spec.id: spec.description for spec in READERS.all()})
    if judges := JUDGES.all():
        _section("Judges", {spec.id: spec.description for spec in judges})
    for kind in ("domains", "sources"):
        _section(kind.title(), {id: "" for plugin in found["plugins"] for id in plugin[kind]})
    for problem in found["problems"]:
        say(f"Problem in plugin {problem['plugin']}: {problem['message']}", "red")


def _simulators() -> dict[str, str]:
    described = {}
    for rules in SIMULATORS.all():
        facts = {
            "seats": getattr(rules, "seats", ()),
            "policies": getattr(rules, "policies", ()),
            "options": rules.options_model.model_fields,
        }
        lines = [f"{name}: {', '.join(x)}" for name, x in facts.items() if isinstance(x, tuple | dict) and x]
        described[rules.id] = "\n".join([rules.description, *lines])
    return described


def _section(title: str, rows: dict[str, str]) -> None:
    say(title, "bold")
    width = max(map(len, rows), default=0)
    for name, text in rows.items():
        say(f"  {name:<{width}}  {text}".replace("\n", "\n" + " " * (width + 4)).rstrip())
