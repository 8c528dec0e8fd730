"""Loads the TOML files that hold this package's words and tuning numbers."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from poc import BadInput
from poc.errors import describe_invalid

Words = Annotated[frozenset[str], BeforeValidator(str.split)]
"""A set of words, written as one string."""


class Content(BaseModel):
    """The shape of one file, or of a table in it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises `BadInput`, naming the file and the field, if the file has another shape."""
        try:
            return cls.model_validate(tomllib.loads(path.read_text("utf-8")))
        except ValidationError as error:
            raise BadInput(f"{path}: {describe_invalid(error)}") from None

    @classmethod
    def beside(cls, module_file: str) -> Self:
        """The content of the `.toml` file named like the module."""
        return cls.read(Path(module_file).with_suffix(".toml"))
