"""The built-in providers. Each imports its HTTP client on the first call."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

import attrs

from poc.errors import BadInput
from poc.providers.protocol import Endpoint, Provider, ProviderSpec
from poc.settings import CoreSettings, env_value

_EVERY_SETTING = ("temperature", "reasoning_effort", "extra_body")


def _compatible(endpoint: Endpoint, **options: Any) -> Provider:
    from poc.providers.openai_chat import OpenAIChat

    return OpenAIChat(endpoint, **options)


def _openai(endpoint: Endpoint) -> Provider:
    settings = CoreSettings.read()
    account = {"openai-organization": settings.openai_organization, "openai-project": settings.openai_project}
    headers = _account_headers(endpoint, "OPENAI", account)
    return _compatible(endpoint, headers=headers, limit_field="max_completion_tokens")


def _openrouter(endpoint: Endpoint) -> Provider:
    return _compatible(endpoint, require_parameters=True)


def _self_hosted(endpoint: Endpoint) -> Provider:
    # Ollama and vLLM print their address without the /v1 that their chat API needs.
    if endpoint.base_url and not (parts := urlsplit(endpoint.base_url)).path:
        endpoint = attrs.evolve(endpoint, base_url=parts._replace(path="/v1").geturl())
    return _compatible(endpoint)


def _anthropic(endpoint: Endpoint) -> Provider:
    from poc.providers.anthropic_messages import AnthropicMessages

    return AnthropicMessages(endpoint, _account_headers(endpoint, "ANTHROPIC", {}))


def _account_headers(endpoint: Endpoint, vendor: str, account: dict[str, str]) -> dict[str, str]:
    """`account` plus the `Name: value` lines of `<VENDOR>_CUSTOM_HEADERS`. Another host gets none."""
    if endpoint.rebound:
        return {}
    lines = [line.partition(":") for line in env_value(f"{vendor}_CUSTOM_HEADERS").split("\n")]
    custom = {name.strip().lower(): value.strip() for name, colon, value in lines if colon}
    return {name: value for name, value in account.items() if value} | custom


def _with_routing_suffix(model: str) -> str:
    policy = CoreSettings.read().hf_routing_policy.lower().removeprefix(":") or "fastest"
    if not policy.replace("-", "").isalnum():
        raise BadInput(
            f"HF_ROUTING_POLICY is {policy[:40]!r}. Use fastest, cheapest, preferred, none or a host."
        )
    return model if ":" in model or policy == "none" else f"{model}:{policy}"


PROVIDERS = (
    ProviderSpec(
        "openai",
        _openai,
        "OpenAI",
        base_url="https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        settings=_EVERY_SETTING,
        needs_key=True,
    ),
    ProviderSpec(
        "anthropic",
        _anthropic,
        "Anthropic",
        base_url="https://api.anthropic.com",
        key_variable="ANTHROPIC_API_KEY",
        settings=("reasoning_effort", "extra_body"),
        needs_key=True,
    ),
    ProviderSpec(
        "openrouter",
        _openrouter,
        "OpenRouter",
        base_url="https://openrouter.ai/api/v1",
        key_variable="OPENROUTER_API_KEY",
        settings=_EVERY_SETTING,
        needs_key=True,
    ),
    ProviderSpec(
        "huggingface",
        _compatible,
        "The Hugging Face router",
        base_url="https://router.huggingface.co/v1",
        key_variable="HF_TOKEN",
        settings=_EVERY_SETTING,
        needs_key=True,
        model_id=_with_routing_suffix,
    ),
    ProviderSpec(
        "ollama",
        _self_hosted,
        "An Ollama server",
        base_url="http://localhost:11434/v1",
        key_variable="OLLAMA_API_KEY",
        settings=_EVERY_SETTING,
        concurrency=4,
    ),
    ProviderSpec(
        "vllm",
        _self_hosted,
        "A vLLM server",
        base_url="http://localhost:8000/v1",
        key_variable="VLLM_API_KEY",
        settings=_EVERY_SETTING,
    ),
    ProviderSpec(
        "custom",
        _compatible,
        "Any server with OpenAI's chat API",
        key_variable="CUSTOM_API_KEY",
        settings=_EVERY_SETTING,
        needs_url=True,
    ),
)
