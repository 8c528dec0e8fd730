"""Everything that is installed, and what failed to load."""

from __future__ import annotations

from typing import Any

import poc
from poc import plugins
from poc.benchmark_packs import PACK_FOLDERS
from poc.domain import DOMAINS
from poc.providers.models import PROVIDER_CATALOG
from poc.registry import ENGINES
from poc.scenario_source import SOURCES
from poc.simulator import SIMULATORS


def inventory() -> dict[str, Any]:
    """`{plugins: [{name, version, engines, simulators, ...}], problems: [{plugin, message}]}`."""
    offers = {
        "simulators": SIMULATORS.offers(),
        "engines": ENGINES.offers(),
        "packs": PACK_FOLDERS.offers(),
        "domains": DOMAINS.offers(),
        "sources": SOURCES.offers(),
        "providers": PROVIDER_CATALOG.offers(),
    }
    found = plugins.current()
    versions = {plugins.CORE: poc.__version__, **found.versions}
    listed = [
        {"name": name, "version": versions.get(name, "")}
        | {
            kind: sorted(id for id, offer in by_id.items() if offer.plugin == name)
            for kind, by_id in offers.items()
        }
        for name in found.names
    ]
    return {"plugins": listed, "problems": [vars(problem) for problem in found.problems]}
