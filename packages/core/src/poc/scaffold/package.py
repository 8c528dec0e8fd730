"""Renders the templates of a new plugin package and writes the files."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Literal

import jinja2

from poc.agents.registry import ENGINES
from poc.errors import BadInput
from poc.game.simulator import SIMULATORS
from poc.scenarios.packs import DEFAULT_SIMULATOR, pack_ids
from poc.scenarios.resolve import build_simulator

Kind = Literal["engine", "simulator", "pack", "domain"]

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*")
_LONGEST_NAME = 40
_SAMPLE_SCENARIOS = 3


def write_package(
    kind: Kind, folder: Path, simulator: str | None = None, seats: int | None = None
) -> list[Path]:
    """Write the package, and return its files. The folder's name is the id. Nothing is overwritten."""
    if seats is not None and kind != "simulator":
        raise BadInput("--seats is for a simulator.")
    if seats not in (None, 1, 2):
        raise BadInput(
            f"--seats is 1 or 2, not {seats}. For more, start with 2 and add to SEATS and the rules."
        )
    files = _files(kind, _checked_id(kind, folder.name), simulator, seats or 1)
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise BadInput(f"{folder} exists already. Pick another name, or remove it.")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {folder}: {error.strerror}.") from None
    return [folder / name for name in files]


def _checked_id(kind: Kind, name: str) -> str:
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise BadInput(
            f"{name[:80]!r} is not a valid name. Start with a letter and use up to {_LONGEST_NAME} ASCII "
            f"letters, digits and single dashes, as in my-{kind}."
        )
    # `poc check NAME` looks in all of these, so the name must be in none.
    taken = {*ENGINES.registrations(), *SIMULATORS.registrations(), *pack_ids()}
    if kind == "engine":
        # A policy outranks an engine of the same name, so such an engine could never be played.
        taken |= {id for rules in SIMULATORS.all() for id in getattr(rules, "policies", ())}
    if name in taken:
        raise BadInput(f"Something installed is called {name!r} already. Pick another name.")
    return name


def _files(kind: Kind, id: str, simulator: str | None, seats: int) -> dict[str, str]:
    if simulator and kind != "pack" and (kind, simulator) != ("engine", DEFAULT_SIMULATOR):
        raise BadInput(
            "--simulator is for a pack. A new engine plays sales; its README says how to change that."
        )
    simulator = simulator or DEFAULT_SIMULATOR
    words = re.split("[-_]", id)
    # The kind goes in the module name, so that a plugin called numpy or json shadows nothing.
    parts = words if len(words) > 1 and words[-1].lower() == kind else [*words, kind]
    module = "_".join(parts).lower()
    facts = {
        "kind": kind,
        "id": id,
        "module": module,
        "title": " ".join(words).capitalize(),
        "class_name": "".join(part[0].upper() + part[1:] for part in parts),
        "simulator": simulator,
        "seats": seats,
    }
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{module}/__init__.py": "simulator/two_seats.py" if seats == 2 else f"{kind}/plugin.py",
        f"tests/test_{module}.py": f"{kind}/tests.py",
    }
    if kind == "pack":
        templates |= {f"src/{module}/{name}": f"pack/{name}" for name in ("pack.json", "scenarios.json")}
    if kind == "domain":
        templates = {name: f"domain/{name}" for name in ("domain.toml", "pack.json", "scenarios.json")}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("poc.scaffold"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    files = {name: environment.get_template(f"{t}.jinja").render(facts) for name, t in templates.items()}
    if simulator != DEFAULT_SIMULATOR:
        samples = build_simulator(simulator, {}).scenarios()[:_SAMPLE_SCENARIOS]
        files[f"src/{module}/scenarios.json"] = json.dumps(samples, indent=2, ensure_ascii=False) + "\n"
    return files
