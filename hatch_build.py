"""Makes `pip install .` take the five packages from this checkout, and never from an index."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LocalPackages(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root).resolve()
        # A wheel built from an sdist is for shipping beside the other five, so it keeps the pinned names.
        if version == "editable" or (root / "PKG-INFO").exists():
            return
        # pip takes a folder name such as `plugins-sales` for a name and a version, and would keep installing
        # the first wheel that it built from it. As a subdirectory, each is built afresh.
        packages = root / "packages"
        self.metadata.core.dependencies[:] = [
            f"{_name(path)} @ {packages.as_uri()}#subdirectory={path.parent.name}"
            for path in sorted(packages.glob("*/pyproject.toml"))
        ]


def _name(pyproject: Path) -> str:
    return str(tomllib.loads(pyproject.read_text(encoding="utf-8"))["project"]["name"])
