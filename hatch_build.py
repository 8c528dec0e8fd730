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
        self.metadata.core.dependencies[:] = [
            f"{tomllib.loads(path.read_text(encoding='utf-8'))['project']['name']} @ {path.parent.as_uri()}"
            for path in sorted(root.glob("packages/*/pyproject.toml"))
        ]
