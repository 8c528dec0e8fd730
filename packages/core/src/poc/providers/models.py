"""Resolves a model's name to its provider, URL and API key. Nothing here uses the network."""

from __future__ import annotations

import ipaddress
import math
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

import attrs

from poc.errors import BadInput
from poc.plugins.catalog import Catalog
from poc.providers.protocol import Endpoint, ProviderSpec
from poc.providers.settings import ModelSettings, split_settings
from poc.settings import CoreSettings, env_value

DEFAULT_TIMEOUT_S = 120.0
LOCAL_CONCURRENCY = 4

_NAME = re.compile(r"([\w.-]+)/([^\s/]\S*)")
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")
_API_VERSION = re.compile(r"api-version=[\w.-]+")
_HEADER_SAFE = re.compile(r"[!-~]+")

PROVIDER_CATALOG: Catalog[ProviderSpec] = Catalog(
    "poc_providers", "provider", key=lambda spec: spec.id, accepts=lambda item: isinstance(item, ProviderSpec)
)


@attrs.frozen
class ModelBinding:
    """A `provider/model` name with its own settings. Settings left at None come from the environment.

    If `base_url` is not the provider's host, no key is sent unless `key_variable` names one. This keeps
    the provider's key from reaching another host by accident.
    """

    name: str
    base_url: str | None = None
    key_variable: str | None = None
    timeout: float | None = None
    """Seconds for each attempt."""
    max_attempts: int | None = None

    def __str__(self) -> str:
        return self.name


Model = str | ModelBinding


@attrs.frozen(kw_only=True)
class ResolvedModel:
    """A model with every setting looked up."""

    name: str
    """Without its settings."""
    settings: ModelSettings
    spec: ProviderSpec
    model_id: str
    endpoint: Endpoint
    key_variable: str | None
    max_attempts: int | None


def all_providers() -> list[ProviderSpec]:
    """Every provider, sorted by id. Each says whether it is `configured`, and what is `missing` if not."""
    return PROVIDER_CATALOG.all()


def check_model(model: Model) -> None:
    """Raise `BadInput` for a malformed name or setting, an unknown provider, or a missing key or URL."""
    url = resolve(model).endpoint.base_url or ""
    certificates = env_value("SSL_CERT_FILE")
    if url.startswith("https:") and certificates and not Path(certificates).is_file():
        raise BadInput(f"SSL_CERT_FILE names {certificates}, which is not a file.")


def locate(model: Model) -> tuple[str, str, str | None]:
    """The provider's id, the model's id and the base URL. It needs no key."""
    binding = _binding(model)
    spec, model_id, _ = _split(binding.name)
    return spec.id, spec.model_id(model_id), _base_url(spec, binding.base_url)


def suggested_concurrency(model: Model) -> int:
    """How many episodes to play at once: few on a local server, where more would only queue and time out."""
    binding = _binding(model)
    spec, _, _ = _split(binding.name)
    url = _base_url(spec, binding.base_url)
    return min(spec.concurrency, LOCAL_CONCURRENCY) if url and is_local(url) else spec.concurrency


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost" or host.endswith((".localhost", ".local"))


def resolve(model: Model) -> ResolvedModel:
    binding = _binding(model)
    spec, model_id, model_settings = _split(binding.name)
    url = _base_url(spec, binding.base_url)
    if spec.needs_url and not url:
        raise BadInput(
            f"{binding.name} needs a server. Set {spec.url_variable}, for example to http://localhost:8080/v1."
        )
    rebound = bool(binding.base_url) and _origin(url) != _origin(_base_url(spec, None))
    variable = binding.key_variable or (None if rebound else spec.key_variable)
    key = _key(binding.name, variable, needed=spec.needs_key or bool(binding.key_variable))
    settings = CoreSettings.read()
    timeout = (
        _positive(binding.timeout, settings.model_timeout, "timeout", "POC_MODEL_TIMEOUT")
        or DEFAULT_TIMEOUT_S
    )
    attempts = _positive(binding.max_attempts, settings.model_attempts, "max_attempts", "POC_MODEL_ATTEMPTS")
    return ResolvedModel(
        name=f"{spec.id}/{model_id}",
        settings=model_settings,
        spec=spec,
        model_id=spec.model_id(model_id),
        endpoint=Endpoint(base_url=url, key=key, timeout=timeout, rebound=rebound),
        key_variable=variable,
        max_attempts=math.ceil(attempts) if attempts else None,
    )


def _binding(model: Model) -> ModelBinding:
    return model if isinstance(model, ModelBinding) else ModelBinding(model)


def _split(name: object) -> tuple[ProviderSpec, str, ModelSettings]:
    bare, settings = split_settings(name if isinstance(name, str) else "")
    parts = _NAME.fullmatch(bare)
    if not parts:
        known = ", ".join(spec.id for spec in all_providers())
        raise BadInput(
            f"A model is named provider/model, such as ollama/llama3.2:3b, not {repr(name)[:80]}. "
            f"Providers: {known}."
        )
    provider, model_id = parts.groups()
    spec = PROVIDER_CATALOG.get(provider if PROVIDER_CATALOG.has(provider) else provider.lower())
    return spec, model_id, settings


def _base_url(spec: ProviderSpec, own: str | None) -> str | None:
    if own:
        return _checked_url(own, "The model's base URL")
    url = env_value(spec.url_variable)
    return _checked_url(url, spec.url_variable) if url else spec.base_url


@lru_cache(maxsize=256)
def _checked_url(url: str, source: str) -> str:
    """Validate a base URL. The errors do not quote it, since a wrong one may hold a secret."""
    url = url.strip()
    if not is_http_url(url) or " " in url or not url.isprintable():
        raise BadInput(f"{source} is not an http:// or https:// URL, such as http://localhost:8080/v1.")
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.fragment or (parts.query and not _API_VERSION.fullmatch(parts.query)):
        raise BadInput(
            f"{source} must hold no user name or password, and no query but api-version. "
            "A key goes in its own variable."
        )
    return url.partition("?")[0].rstrip("/") + (f"?{parts.query}" if parts.query else "")


def _origin(url: str | None) -> tuple[str, str]:
    parts = urlsplit(url or "")
    return parts.scheme, parts.netloc.lower()


def _key(name: str, variable: str | None, *, needed: bool) -> str | None:
    if not variable:
        return None
    key = env_value(variable)
    # People paste the key itself where the name of its variable belongs.
    shown = variable if _VARIABLE.fullmatch(variable) else "the variable that its key setting names"
    if needed and not key:
        raise BadInput(f"{name} needs a key. Set {shown} in the environment.")
    if key and not _HEADER_SAFE.fullmatch(key):
        raise BadInput(
            f"The key in {shown} contains a space or a non-ASCII or control character. Copy it again."
        )
    return key or None


def _positive(own: float | None, from_env: str | None, field: str, variable: str) -> float | None:
    """The binding's own value, else the environment's. Raises `BadInput` unless it is above 0."""
    given = own if own is not None else from_env
    if given is None:
        return None
    try:
        number = float(given)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 < number < math.inf:
        source = variable if own is None else f"The model's {field}"
        raise BadInput(f"{source} must be a number above 0, not {given!r}.")
    return number
