"""Compares the configurations that results were played with."""

from __future__ import annotations

import json
import re
from typing import Any

from poc.files.json_values import digest

VARIES = "<changes during play>"
"""Replaces a constructor argument that changes during play, such as a call log. It matches any value."""

_CODE_SETTING = re.compile(r"(engine|others\.[^.]+)\.source|files\.\w+")
_LONGEST = 80


def short_form(value: Any) -> Any:
    """A setting as a report shows it. A long one, such as a file's content, becomes a name and a hash."""
    if len(json.dumps(value, ensure_ascii=False)) <= _LONGEST:
        return value
    name = (value.get("name") or value.get("id")) if isinstance(value, dict) else value
    start = " ".join(name.split()) if isinstance(name, str) else "custom"
    return f"{start if len(start) <= 40 else start[:37] + '...'} (content {digest(value)[:8]})"


def differences(stored: Any, wanted: Any, path: str = "") -> list[str]:
    """A sentence for each setting that differs between two configurations."""
    if stored == wanted or VARIES in (stored, wanted):
        return []
    if isinstance(stored, dict) and isinstance(wanted, dict):
        # Messages show only the first few, and other rules explain most of the rest.
        names = sorted(stored.keys() | wanted.keys(), key=lambda name: (name != "rules_version", name))
        return [
            d for n in names for d in differences(stored.get(n), wanted.get(n), f"{path}.{n}".lstrip("."))
        ]
    if _CODE_SETTING.fullmatch(path):
        return [f"{path}: the code has changed"]
    return [f"{path} was {json.dumps(short_form(stored))} and is now {json.dumps(short_form(wanted))}"]
