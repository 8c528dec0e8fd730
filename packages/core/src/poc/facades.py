"""Lazy re-exports of the sales package's names under `poc`. No other core module imports it."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

_PACKAGE = "poc_sales"


def sales_package(name: str) -> ModuleType:
    """Import the sales package for `poc.<name>`, or raise an ImportError that says what to install."""
    try:
        return importlib.import_module(_PACKAGE)
    except ModuleNotFoundError as error:
        if error.name != _PACKAGE:
            raise
        raise ImportError(
            f"poc's {name} needs the sales plugin. In a Strategist checkout, run: "
            "pip install ./packages/core ./packages/plugins-sales"
        ) from error


def from_sales(module: str, *names: str) -> Callable[[str], Any]:
    """A module `__getattr__` that fetches `names` from the sales package on first use."""

    def fetch(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(sales_package(name), name)

    return fetch
