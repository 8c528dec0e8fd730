"""The server's settings, read from `POC_*` environment variables. docs/deployment.md lists them."""

from __future__ import annotations

import re
from typing import Any, ClassVar

import attrs
from pydantic import Field, SecretStr, field_validator, model_validator

from poc.settings import EnvSettings, TextList
from poc.store.folder import DEFAULT_RESULTS


@attrs.frozen
class Cors:
    """Which other origins may call the server from a browser. `*` in `origins` turns credentials off."""

    LOCAL: ClassVar[str] = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"

    origins: tuple[str, ...] = ()
    origin_regex: str | None = None
    credentials: bool = True

    def allows(self, origin: str) -> bool:
        listed = "*" in self.origins or origin in self.origins
        return listed or bool(self.origin_regex and re.fullmatch(self.origin_regex, origin))


class Settings(EnvSettings):
    """The server's settings. Each field has an environment variable: `max_runs` is `POC_MAX_RUNS`."""

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: int = Field(1, ge=1)
    database_url: SecretStr = SecretStr("sqlite:///strategist.db")
    results_dir: str = DEFAULT_RESULTS
    api_token: SecretStr | None = None
    session_hours: float = Field(168.0, gt=0, allow_inf_nan=False)
    no_auth: bool = False
    allowed_hosts: TextList = ()
    cors_origins: TextList = ()
    cors_origin_regex: re.Pattern[str] | None = None
    prefix: str = ""
    root: str | None = None

    models: TextList = ()
    arms: dict[str, str] = Field(default_factory=dict)
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    choices: dict[str, dict[str, dict[str, Any]]] = Field(default_factory=dict)
    """By simulator and option: names that a request may give, and the values that they stand for."""
    checks: dict[str, str] = Field(default_factory=dict)

    max_body_bytes: int = Field(2**20, ge=1)
    max_import_bytes: int = Field(32 * 2**20, ge=1)
    max_text_chars: int = Field(20_000, ge=1)
    max_turns: int = Field(10_000, ge=1)
    max_step_turns: int = Field(500, ge=1)
    max_sockets: int = Field(2048, ge=1)
    max_openenv_sessions: int = Field(1024, ge=1)
    max_runs: int = Field(16, ge=1)
    max_comparisons: int = Field(2, ge=1)
    max_comparison_episodes: int = Field(20_000, ge=1)
    cached_episodes: int = Field(512, ge=1)
    move_timeout: float = Field(180.0, gt=0, allow_inf_nan=False)
    lease_seconds: float = Field(15.0, gt=0, allow_inf_nan=False)

    @property
    def cors(self) -> Cors:
        """The CORS policy: the configured origins, or by default localhost on any port."""
        if not self.cors_origins and not self.cors_origin_regex:
            return Cors(origin_regex=Cors.LOCAL)
        origins = tuple(origin.rstrip("/").lower() for origin in self.cors_origins)
        regex = self.cors_origin_regex.pattern if self.cors_origin_regex else None
        return Cors(origins, regex, credentials="*" not in origins)

    @field_validator("prefix")
    @classmethod
    def _one_leading_slash(cls, prefix: str) -> str:
        if not re.fullmatch(r"[\w./-]*", prefix, re.ASCII):
            raise ValueError("give a path such as /strategist")
        return f"/{prefix.strip('/')}".rstrip("/")

    @model_validator(mode="before")
    @classmethod
    def _keep_blank_token(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Wrap the token, or one made of spaces would count as unset and turn authentication off."""
        token = given.get("api_token")
        return given | {"api_token": SecretStr(token)} if isinstance(token, str) else given

    @field_validator("api_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not re.fullmatch(r"[!-~]+", token.get_secret_value().strip()):
            raise ValueError("the token must be printable ASCII without spaces")
        return token and SecretStr(token.get_secret_value().strip())

    @field_validator("allowed_hosts")
    @classmethod
    def _bare_names(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(re.sub(r"^\w+://|(:\d+)?/?$", "", host.lower()) for host in hosts)
