"""A field type for TOML files: a set of words, written as one space-separated string."""

from typing import Annotated

from pydantic import BeforeValidator

Words = Annotated[frozenset[str], BeforeValidator(str.split)]
