"""The sales-shaped names under `poc`. Only here does core name the sales package."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

_PACKAGE = "poc_sales"


def sales_name(name: str) -> Any:
    try:
        package = importlib.import_module(_PACKAGE)
    except ModuleNotFoundError as error:
        if error.name != _PACKAGE:
            raise
        raise ImportError(
            f"poc's {name} needs the sales plugin. In a Strategist checkout, run: "
            "pip install ./packages/core ./packages/plugins-sales"
        ) from error
    return getattr(package, name)


def from_sales(module: str, *names: str) -> Callable[[str], Any]:
    """A module `__getattr__` that fetches `names` from the sales package on first use."""

    def fetch(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return sales_name(name)

    return fetch
