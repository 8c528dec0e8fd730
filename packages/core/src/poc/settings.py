"""Settings from environment variables. Each package declares its own in one `EnvSettings` class."""

from __future__ import annotations

import json
import os
import re
from functools import cache, lru_cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from poc.errors import BadInput
from poc.files.pairs import split_outside_brackets

__all__ = ["EnvSettings", "TextList", "env_value"]

_SEPARATOR = re.compile(r"[\s,;]+")
_MEANT_AS_JSON = re.compile(r"""\[\s*["']|\[(?![\da-f.]*:[\da-f:.]+\]).*\]$""", re.IGNORECASE | re.DOTALL)
"""In brackets, but no IPv6 address. A shell may have taken the quotes."""


def _listed(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not _MEANT_AS_JSON.match(value):
        # A comma between brackets belongs to the item, as in a model's settings.
        return [item for item in split_outside_brackets(value, _SEPARATOR) if item]
    try:
        return [text for item in json.loads(value) if (text := str.strip(item))]
    except (ValueError, TypeError):
        raise ValueError(
            """write the list as a,b or as JSON, which a shell needs as '["a", "b"]'"""
        ) from None


TextList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_listed)]
"""The type of a variable that holds a list: JSON, or items separated by commas, semicolons or spaces."""


class EnvSettings(BaseSettings):
    """Base class for a package's environment variables. A blank variable counts as unset.

    A field's variable is `POC_` and its name in capitals, or else its `alias`:

        class MySettings(EnvSettings):
            fast: bool = False  # POC_FAST

        MySettings.read().fast
    """

    model_config = SettingsConfigDict(env_prefix="POC_", env_ignore_empty=True, frozen=True)

    @classmethod
    def read(cls) -> Self:
        """The current settings. Raises `BadInput`, naming the variable, if a value is invalid."""
        settings: Self = _parsed(cls, tuple(map(os.environ.get, _variables(cls).values())))
        return settings

    @model_validator(mode="before")
    @classmethod
    def _trimmed(cls, given: dict[str, Any]) -> dict[str, Any]:
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}


class CoreSettings(EnvSettings):
    """The environment variables of core."""

    plugins: TextList = ()
    benchmarks_dir: str | None = None
    domain: str | None = None
    model: str | None = None
    encoder: str | None = None
    # These two are parsed when a model is used, so that a bad value stops no other command.
    model_timeout: str | None = None
    model_attempts: str | None = None
    hf_routing_policy: str = Field("", alias="HF_ROUTING_POLICY")
    openai_organization: str = Field("", alias="OPENAI_ORG_ID")
    openai_project: str = Field("", alias="OPENAI_PROJECT_ID")


def env_value(name: str) -> str:
    """A variable whose name is known only at run time, such as the one that holds a key. Empty if unset."""
    return os.environ.get(name, "").strip()


@cache
def _variables(settings: type[EnvSettings]) -> dict[str, str]:
    prefix = settings.model_config["env_prefix"]
    return {name: field.alias or f"{prefix}{name}".upper() for name, field in settings.model_fields.items()}


@lru_cache(maxsize=32)
def _parsed(settings: type[EnvSettings], _values: tuple[str | None, ...]) -> Any:
    """Parse the settings. Cached by the variables' values, because some settings are read on every turn."""
    variables = _variables(settings)
    try:
        return settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = variables.get(field := str(first["loc"][0]), field)
        if first["type"] == "bool_parsing":
            raise BadInput(f"{name} must be on or off, not {first['input'][:40]!r}.") from None
        raise BadInput(f"{name}: {first['msg'].removeprefix('Value error, ')}.") from None
    except SettingsError as error:
        named = [variable for field, variable in variables.items() if f'"{field}"' in str(error)]
        raise BadInput(f"{', '.join(named)} must be valid JSON: {error.__cause__}.") from None
