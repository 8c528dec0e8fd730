"""Compares the configurations that results were played with."""

from __future__ import annotations

import json
import re
from typing import Any

VARIES = "<changes during play>"
"""Replaces a constructor argument that changes during play, such as a call log. It matches any value."""

_CODE_SETTING = re.compile(r"(engine|others\.[^.]+)\.source|files\.\w+")


def differences(stored: Any, wanted: Any, path: str = "") -> list[str]:
    """A sentence for each setting that differs between two configurations."""
    if stored == wanted or VARIES in (stored, wanted):
        return []
    if isinstance(stored, dict) and isinstance(wanted, dict):
        names = sorted(stored.keys() | wanted.keys())
        return [
            d for n in names for d in differences(stored.get(n), wanted.get(n), f"{path}.{n}".lstrip("."))
        ]
    if _CODE_SETTING.fullmatch(path):
        return [f"{path}: the code has changed"]
    return [f"{path} was {json.dumps(stored)} and is now {json.dumps(wanted)}"]
