"""The `TRENCHES_*` environment variables."""

from __future__ import annotations

import re
from typing import Self

from pydantic import TypeAdapter, ValidationError

from poc import BadInput
from poc.settings import EnvSettings, TextList, env_value

_SWITCH = TypeAdapter(bool)


class TrenchesSettings(EnvSettings, env_prefix="TRENCHES_"):
    feeds: str | tuple[str, ...] = ""
    """The path of a feed file, or URLs, which may be a JSON list."""
    disable_rss: bool = False
    openenv_operator: bool = False
    cors_allow_origins: TextList = ()
    cors_allow_origin_regex: re.Pattern[str] | None = None
    cors_allow_credentials: bool | None = None
    hf_routing_policy: str = ""
    model_provider: str = ""
    model_name: str = ""
    model_base_url: str | None = None
    model_api_key_env: str | None = None
    model_supports_tool_calls: bool = True
    model_supports_structured_output: bool = True

    def for_seat(self, seat: str) -> Self:
        """A copy with one entity's overrides, such as `TRENCHES_MODEL_NAME_IRAN`. Raises `BadInput`."""
        overrides = {}
        for field, spec in type(self).model_fields.items():
            variable = f"TRENCHES_{field}_{seat}".upper()
            if field.startswith("model_") and (value := env_value(variable)):
                try:
                    overrides[field] = _SWITCH.validate_python(value) if spec.annotation is bool else value
                except ValidationError:
                    raise BadInput(f"{variable} must be on or off, not {value[:40]!r}.") from None
        return self.model_copy(update=overrides)
