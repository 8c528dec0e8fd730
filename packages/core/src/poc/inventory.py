"""Lists the installed plugins, what each provides, and what failed to load."""

from __future__ import annotations

from typing import Any

import attrs

import poc
from poc.agents.registry import ENGINES
from poc.game.simulator import SIMULATORS
from poc.judges.judge import JUDGES
from poc.plugins import manager
from poc.providers.models import PROVIDER_CATALOG
from poc.reading.reader import READERS
from poc.scenarios.domains import DOMAINS
from poc.scenarios.packs import PACK_FOLDERS
from poc.scenarios.sources import SOURCES


def inventory() -> dict[str, Any]:
    """`{plugins: [{name, version, engines, simulators, ...}], problems: [{plugin, message}]}`."""
    registered = {
        "simulators": SIMULATORS.registrations(),
        "engines": ENGINES.registrations(),
        "packs": PACK_FOLDERS.registrations(),
        "domains": DOMAINS.registrations(),
        "sources": SOURCES.registrations(),
        "providers": PROVIDER_CATALOG.registrations(),
        "readers": READERS.registrations(),
        "judges": JUDGES.registrations(),
    }
    found = manager.current()
    versions = {manager.CORE: poc.__version__, **found.versions}
    listed = [
        {"name": name, "version": versions.get(name, "")}
        | {
            kind: sorted(id for id, registration in by_id.items() if registration.plugin == name)
            for kind, by_id in registered.items()
        }
        for name in found.names
    ]
    return {"plugins": listed, "problems": [attrs.asdict(problem) for problem in found.problems]}
