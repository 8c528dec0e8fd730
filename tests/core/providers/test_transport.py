import os
from urllib.parse import urlsplit

import pytest

from poc.providers import ModelBinding, chat
from poc.providers.schemas import for_anthropic
from poc.providers.transport import proxy_for


@pytest.fixture(autouse=True)
def no_proxy_settings(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY"])
async def test_a_remote_server_is_reached_through_the_proxy(model_server, monkeypatch, variable):
    monkeypatch.setenv(variable, model_server.url.replace("http://", "me:pw@"))
    await chat(ModelBinding("custom/a", "http://models.invalid/v1"), "Hello")
    (request,) = model_server.requests
    assert request.path == "http://models.invalid/v1/chat/completions"
    assert request.headers["proxy-authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize(
    ("entries", "host", "direct"),
    [
        ("", "api.models.test", False),
        ("other.test, *", "api.models.test", True),
        ("Models.test", "api.models.test", True),
        ("models.test", "mymodels.test", False),
        ("*.models.test", "api.models.test", True),
        (".models.test", "models.test", False),
        ("models.test:8000", "models.test:8000", True),
        ("models.test:8000", "models.test:9000", False),
        ("https://models.test", "models.test", True),
        ("http://models.test", "models.test", False),
        ("192.0.2.0/24", "192.0.2.7:8000", True),
        ("192.0.2.1", "192.0.2.7", False),
        ("2001:db8::1", "[2001:db8::1]:8000", True),
    ],
)
def test_no_proxy_exempts_a_host(monkeypatch, entries, host, direct):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test")
    monkeypatch.setenv("NO_PROXY", entries)
    assert proxy_for(urlsplit(f"https://{host}/v1")) == (None if direct else "http://proxy.test")


@pytest.mark.parametrize("vendor", ["OPENAI", "ANTHROPIC"])
async def test_account_headers_reach_their_own_provider(model_server, monkeypatch, key, vendor):
    monkeypatch.setenv(f"{vendor}_BASE_URL", model_server.base_url)
    monkeypatch.setenv(f"{vendor}_API_KEY", key)
    monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Team: a:b\nno colon\nAuthorization: other")
    monkeypatch.setenv("OPENAI_ORG_ID", "org")
    await chat(f"{vendor.lower()}/a", "Hello")
    headers = model_server.requests[0].headers
    assert (headers["x-team"], headers["authorization"]) == ("a:b", f"Bearer {key}")
    assert headers.get("openai-organization") == ("org" if vendor == "OPENAI" else None)
    assert "openai-project" not in headers


def test_anthropic_gets_unsupported_keywords_as_a_description():
    properties = {
        "price": {"type": "number", "minimum": 0, "description": "In euros"},
        "tone": {"type": "string", "enum": ["warm"]},
        "days": {"type": "array", "items": {"$ref": "#/$defs/day"}, "minItems": 2},
        "note": {"oneOf": [{"type": "string", "format": "regex"}, {"const": None}]},
    }
    shared = {"type": "object", "required": ["price"], "$defs": {"day": {"type": "string", "format": "date"}}}
    assert for_anthropic(shared | {"properties": properties}) == shared | {
        "additionalProperties": False,
        "properties": {
            "price": {"type": "number", "description": "In euros\n\n{minimum: 0}"},
            "tone": {"enum": ["warm"]},
            "days": {"type": "array", "items": {"$ref": "#/$defs/day"}, "description": "{minItems: 2}"},
            "note": {"anyOf": [{"type": "string", "description": "{format: regex}"}, {"const": None}]},
        },
    }


@pytest.mark.parametrize("schema", [{}, {"type": "object"}, {"type": "array", "items": True}])
def test_a_schema_outside_anthropics_subset_is_not_enforced(schema):
    assert for_anthropic(schema) is None
