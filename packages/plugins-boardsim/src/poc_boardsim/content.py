"""Loads the TOML files that hold this package's words and tuning numbers."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict


class Content(BaseModel):
    """The shape of one file, or of a table in it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def beside(cls, module_file: str) -> Self:
        with Path(module_file).with_suffix(".toml").open("rb") as file:
            return cls.model_validate(tomllib.load(file))
