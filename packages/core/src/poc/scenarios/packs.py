"""Benchmark packs: folders whose `pack.json` names a simulator and a set of scenarios."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from poc.errors import BadInput, Unknown, describe_invalid
from poc.files.load import read_json_values
from poc.files.python_files import file_of, names_python_file
from poc.files.spelling import misspelt_keys
from poc.game.simulator import AnySimulator
from poc.plugins.catalog import Catalog
from poc.scenarios.files import read_scenarios
from poc.scenarios.simulator_files import find_simulator
from poc.settings import CoreSettings

MANIFEST = "pack.json"
DEFAULT_SIMULATOR = "sales"

log = logging.getLogger(__name__)

PACK_FOLDERS: Catalog[Path] = Catalog(
    "poc_benchmark_packs",
    "benchmark pack",
    key=lambda folder: read_pack(folder)["id"],
    accepts=lambda item: isinstance(item, Path),
)


class _PackScenarios(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str = "json"
    path: str | None = None
    filter: dict[str, Any] | None = None


class _PackManifest(BaseModel):
    model_config = ConfigDict(extra="allow")

    format_version: int = Field(1, ge=1, le=1)
    id: str = Field(min_length=1)
    name: str = ""
    description: str = ""
    goal: str = ""
    domain: str = "sales"
    simulator: str = DEFAULT_SIMULATOR
    options: dict[str, Any] = Field(default_factory=dict)
    scenario_source: _PackScenarios = _PackScenarios()


def all_packs(simulator: str | None = DEFAULT_SIMULATOR) -> list[dict[str, Any]]:
    """The manifests of one simulator's packs (None: every simulator's), sorted by id."""
    packs = []
    for _, pack in sorted(_scan().items()):
        if isinstance(pack, BadInput):
            log.warning("Skipped a benchmark pack: %s", pack)
        elif simulator in (None, pack["simulator"]):
            packs.append(pack)
    return packs


def has_pack(id: str) -> bool:
    """Whether a readable pack has this id."""
    return isinstance(_scan().get(id), dict)


def get_pack(id: str) -> dict[str, Any]:
    """The pack's manifest, with its folder as `_dir`. An unknown id raises KeyError."""
    if pack := find_pack(id):
        return pack
    raise Unknown.among("benchmark pack", id, pack_ids())


def find_pack(id: str) -> dict[str, Any] | None:
    """The pack's manifest, or None if no pack has this id. Raises `BadInput` if it cannot be read."""
    pack = _scan().get(id)
    if isinstance(pack, BadInput):
        raise pack
    return pack


def load_pack_scenarios(id: str) -> list[dict[str, Any]]:
    """The scenarios in the pack's file that pass its filter."""
    return scenarios_of(get_pack(id))


def reset_cache() -> None:
    """Forget the manifests read so far. One is read again anyway when its file changes."""
    _read_manifest.cache_clear()


def pack_ids() -> list[str]:
    """Every pack's id. Unreadable packs are included, so that naming one reports what is wrong with it."""
    return list(_scan())


def read_pack(folder: Path) -> dict[str, Any]:
    """The manifest in `folder`, with its defaults filled in."""
    path, pack = folder.absolute() / MANIFEST, _manifest_in(folder)[0].model_dump()
    pack["scenario_source"] = {k: v for k, v in pack["scenario_source"].items() if v is not None}
    for field in ("simulator", "domain"):
        if names_python_file(pack[field]) and (path.parent / file_of(pack[field])).is_file():
            pack[field] = str(path.parent / Path(pack[field]).expanduser())
    title = pack["id"].replace("-", " ").replace("_", " ").title()
    return pack | {"name": pack["name"] or title, "_dir": str(path.parent)}


def manifest_warnings(pack: Mapping[str, Any]) -> list[str]:
    """The misspelt keys in a pack's manifest."""
    return [*_manifest_in(Path(pack["_dir"]))[1]] if "_dir" in pack else []


def build_simulator(
    id: str, options: Mapping[str, Any], pack: Mapping[str, Any] | None = None
) -> AnySimulator:
    """Build a simulator. `options` override the pack's, which override the simulator's defaults."""
    rules = find_simulator(id)
    given = _options_of(pack or {}, rules) | {k: v for k, v in options.items() if v is not None}
    return rules(**{**rules.default_options(pack or {}, given), **given})


def _options_of(pack: Mapping[str, Any], rules: type[AnySimulator]) -> dict[str, Any]:
    """The pack's options, with file paths resolved against the pack's folder."""
    options = dict(pack.get("options", {}))
    for name, value in options.items():
        field = rules.options_model.model_fields.get(name)
        if field and isinstance(value, str) and _names_a_file(field, value):
            options[name] = str(Path(pack["_dir"], Path(value).expanduser()))
    return options


def _names_a_file(field: FieldInfo, value: str) -> bool:
    kind = field.json_schema_extra.get("format") if isinstance(field.json_schema_extra, dict) else None
    marked = kind == "path" or (kind == "name-or-path" and bool(Path(value).suffix))
    return marked or Path in (field.annotation, *get_args(field.annotation))


def scenarios_of(pack: dict[str, Any], simulator: AnySimulator | None = None) -> list[dict[str, Any]]:
    """The scenarios that pass the pack's filter: those in its file, or else its simulator's own."""
    source, where = pack["scenario_source"], Path(pack["_dir"], MANIFEST)
    if source["type"].lower() != "json":
        raise BadInput(f'{where}: scenario_source.type must be "json", not {source["type"]!r}.')
    if source.get("path"):
        rows = read_scenarios(Path(pack["_dir"], source["path"]))
    elif pack["simulator"] != DEFAULT_SIMULATOR:
        rows = (simulator or build_simulator(pack["simulator"], {}, pack)).scenarios()
    else:
        missing = f"{where}: scenario_source.path is missing. It names the scenario file."
        raise BadInput(" ".join([missing, *manifest_warnings(pack)]))
    wanted = source.get("filter", {}).items()
    return [row for row in rows if all(row.get(field) == value for field, value in wanted)]


def _manifest_in(folder: Path) -> tuple[_PackManifest, list[str]]:
    """The manifest, and warnings about its keys."""
    path = folder.absolute() / MANIFEST
    if not path.is_file():
        raise BadInput(f"{folder} is not a benchmark pack: it has no {MANIFEST}.")
    stat = path.stat()
    return _read_manifest(path, (stat.st_mtime_ns, stat.st_size))


@lru_cache(maxsize=1024)
def _read_manifest(path: Path, _changed: tuple[int, int]) -> tuple[_PackManifest, list[str]]:
    values = read_json_values(path)
    if len(values) != 1 or not isinstance(values[0], dict):
        raise BadInput(f"{path} must hold one JSON object.")
    given = {key: value for key, value in values[0].items() if value is not None}
    warnings = misspelt_keys([given], _PackManifest.model_fields, MANIFEST)
    warnings += misspelt_keys([given.get("scenario_source")], _PackScenarios.model_fields, "scenario_source")
    misplaced = [key for key in ("path", "filter") if key in given]
    warnings += [f"{key} is outside scenario_source in {MANIFEST}, so it is not read." for key in misplaced]
    try:
        return _PackManifest.model_validate({"id": path.parent.name} | given), warnings
    except ValidationError as error:
        raise BadInput(f"{path}: {describe_invalid(error)}") from None


def _scan() -> dict[str, dict[str, Any] | BadInput]:
    """Every pack by id, or its error. The user's packs replace plugins' packs of the same id."""
    chosen = CoreSettings.read().benchmarks_dir
    bundled = [read_pack(folder) for folder in PACK_FOLDERS.all()]
    kept = {pack["id"]: pack for pack in bundled if not chosen or pack["simulator"] != DEFAULT_SIMULATOR}
    return {**kept, **_scan_folder(Path(chosen or "benchmarks").expanduser())}


def _scan_folder(root: Path) -> dict[str, dict[str, Any] | BadInput]:
    found: dict[str, dict[str, Any] | BadInput] = {}
    for path in sorted(root.glob(f"[!_.]*/{MANIFEST}")):
        try:
            pack = read_pack(path.parent)
        except BadInput as error:
            found[path.parent.name] = error
            continue
        clash = BadInput(f"{path}: another pack in {root} also has the id {pack['id']!r}. Change one.")
        found[pack["id"]] = clash if pack["id"] in found else pack
    return found


# The spellings that the top-level package exports.
all_benchmark_packs, get_benchmark_pack, has_benchmark_pack = all_packs, get_pack, has_pack
