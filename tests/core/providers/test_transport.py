import asyncio
import os
import ssl
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from poc.errors import BadInput
from poc.providers import ModelBinding, chat, check_model
from poc.providers.schemas import for_anthropic
from poc.providers.transport import proxy_for
from tests.model_server import ModelServer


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


@pytest.mark.parametrize(
    ("provider", "given", "path"),
    [
        ("custom", "/openai/deployments/a", "/openai/deployments/a/chat/completions"),
        ("openai", "/openai/deployments/a/chat/completions", "/openai/deployments/a/chat/completions"),
        ("vllm", "/", "/v1/chat/completions"),
        ("anthropic", "/anthropic/v1/", "/anthropic/v1/messages"),
    ],
)
async def test_azures_version_and_key_header_are_sent(model_server, monkeypatch, key, provider, given, path):
    monkeypatch.setenv(
        f"{provider.upper()}_BASE_URL", f"{model_server.url}{given}?api-version=2025-04-01-preview"
    )
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", key)
    await chat(f"{provider}/a", "Hello")
    (request,) = model_server.requests
    assert (request.path, request.headers["api-key"]) == (f"{path}?api-version=2025-04-01-preview", key)


def test_no_other_query_hides_behind_the_version():
    with pytest.raises(BadInput, match="no query but api-version"):
        check_model(ModelBinding("custom/a", "http://127.0.0.1/v1?api-version=1&key=secret"))


async def test_a_loopback_server_is_trusted_through_ssl_cert_file(tmp_path, monkeypatch, failure):
    certificate, secret = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", secret]
    await asyncio.to_thread(subprocess.run, [*command.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, secret)
    with ModelServer(tls=tls) as server:
        untrusted = await failure(ModelBinding("custom/a", server.base_url))
        assert untrusted.fatal and "SSL_CERT_FILE" in str(untrusted)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (await chat(ModelBinding("vllm/a", server.base_url), "Hello")).text
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        with pytest.raises(BadInput, match="not a file"):
            check_model(ModelBinding("vllm/a", server.base_url))


LEAVES_NOTHING_OPEN = """
import asyncio, atexit, gc

def report():
    import aiohttp
    print([one.closed for one in clients if isinstance(one, aiohttp.ClientSession)])

atexit.register(report)
from poc.providers import chat
from poc.sync import wait_for

clients = []

async def step():
    wait_for(chat("custom/a", "Hello"))
    await chat("custom/a", "Hello")
    new = [one for one in gc.get_objects() if type(one).__name__ == "ClientSession" and one not in clients]
    clients.extend(new)

asyncio.run(step())
for closed_by_hand in (True, False, True):
    loop = asyncio.new_event_loop()
    loop.run_until_complete(step())
    if closed_by_hand:
        loop.close()
"""


def test_a_sync_call_inside_a_running_loop_leaves_no_session_open(model_server):
    done = subprocess.run(
        [sys.executable, "-c", LEAVES_NOTHING_OPEN], capture_output=True, text=True, check=True
    )
    assert (done.stdout.strip(), done.stderr) == (str([True] * 5), "")
