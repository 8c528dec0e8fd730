"""Reads and writes the settings in a model's name, as in `openai/gpt-5[max_tokens=8000,temperature=0]`."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator

from poc.errors import BadInput, Unknown, describe_invalid
from poc.files.pairs import parse_list

_OPENING = re.compile(r"\[(?=\s*\w+\s*=)")
# Some gateways have names such as `sonnet[1m]`, so only brackets around a word are taken for a mistake.
_MISWRITTEN = re.compile(r"\[(?!\d)|[?&,;]\s*\w+\s*=")
_SET_BY_CALLER = ("model", "messages", "system", "tools", "response_format", "stream", "n")
_OTHER_NAMES = {"max_completion_tokens": "max_tokens"}


class ModelSettings(BaseModel):
    """What the user chose for a model. It takes the place of what the calling code asks for."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    max_tokens: Annotated[int, Field(ge=1)] | None = None
    temperature: Annotated[float, Field(ge=0)] | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    extra_body: dict[str, JsonValue] | None = None
    tools_in_prompt: bool | None = None
    """For a server that ignores tools without a word."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> ModelSettings:
        """Validate settings that are given as values or as text. Raises `BadInput`."""
        for name in sorted(given.keys() - cls.model_fields.keys()):
            unknown = Unknown.among("model setting", name, cls.model_fields)
            raise BadInput(f'{unknown} A field of the server\'s own goes in extra_body={{"top_k": 20}}.')
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise BadInput(f"A model setting is wrong. {describe_invalid(error)}.") from None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}

    def of_request(self) -> dict[str, Any]:
        """The given settings that are fields of `ChatRequest`."""
        return {name: value for name, value in self.given().items() if name != "tools_in_prompt"}

    def __str__(self) -> str:
        """The settings as they follow a model's name. Equal settings give equal text."""
        pairs = [f"{name}={_written(value)}" for name, value in self.given().items()]
        return f"[{','.join(pairs)}]" if pairs else ""

    @field_validator("max_tokens", "temperature", mode="before")
    @classmethod
    def _not_a_switch(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("must be a number")
        return value

    @field_validator("reasoning_effort", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.strip("\"'").lower() if isinstance(value, str) else value

    @field_validator("extra_body", mode="before")
    @classmethod
    def _own_fields(cls, value: object) -> object:
        try:
            fields = json.loads(value) if isinstance(value, str) else value
            json.dumps(fields, allow_nan=False)
        except (ValueError, TypeError, RecursionError):
            fields = ""
        if fields is not None and not isinstance(fields, dict):
            raise ValueError('must be a JSON object such as {"top_k": 20}, in single quotes in a shell')
        for name in fields or ():
            if name in _SET_BY_CALLER:
                raise ValueError(f"cannot set {name}, which the calling code decides")
            if (setting := _OTHER_NAMES.get(name, name)) in cls.model_fields:
                raise ValueError(f"cannot set {name}. Write {setting}=... beside extra_body")
        return fields or None


def _written(value: object) -> str:
    if isinstance(value, dict):
        return json.dumps(value, sort_keys=True, separators=(",", ":"))
    return str(value).lower().removesuffix(".0")


def bare_name(name: str) -> str:
    """The name without its settings."""
    return _OPENING.split(name, maxsplit=1)[0].strip()


def settings_of(name: str) -> ModelSettings:
    """The settings of a name, or of a pattern for names. Raises `BadInput` if they are wrong."""
    _, *listed = _OPENING.split(name.strip(), maxsplit=1)
    if listed and not listed[0].endswith("]"):
        raise _miswritten(name)
    return ModelSettings.of(parse_list(listed[0][:-1]) if listed else {})


def _miswritten(name: str) -> BadInput:
    return BadInput(
        f"Cannot read the model {name[:80]!r}. Write its settings as provider/model[name=value,other=value]."
    )


@lru_cache(maxsize=256)
def split_settings(name: str) -> tuple[str, ModelSettings]:
    """The bare name and its settings. Raises `BadInput` if they are wrong."""
    if _MISWRITTEN.search(bare := bare_name(name)):
        raise _miswritten(name)
    return bare, settings_of(name)


def with_settings(name: str, **settings: Any) -> str:
    """The name with these settings laid over its own. None changes nothing. Raises `BadInput`."""
    added = ModelSettings.of(settings).given()
    if not added:
        return name
    bare, own = split_settings(name)
    if own.extra_body:
        added["extra_body"] = own.extra_body | added.get("extra_body", {})
    return f"{bare}{own.model_copy(update=added)}"
