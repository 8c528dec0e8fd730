import json
import logging
import traceback

import pytest

from poc.errors import BadInput
from poc.providers import ModelBinding, ModelSession, Tool, chat, recording
from poc.providers.models import check_model
from tests.model_server import Answer, Fault, ModelServer


@pytest.mark.parametrize(
    "echo",
    [
        lambda key: Fault(401, f"Incorrect API key: {key}"),
        lambda key: Fault(401, f"Incorrect API key: {key[:12]}********{key[-4:]}"),
        lambda key: Fault(400, "x" * 578 + key),
        lambda key: Fault(400, body={"detail": [{"input": f"Bearer {key}"}]}),
        lambda key: Fault(200, body=f"<p>{key}</p>".encode()),
        lambda key: Answer(f"Not JSON, but {key}"),
        lambda key: Answer(tool_calls=[("unknown", {"text": key})]),
        lambda key: Answer(tool_calls=[(key, {})]),
    ],
)
async def test_a_key_that_the_server_echoes_reaches_no_error_trace_or_log(
    model_server, model, key, offer, failure, caplog, echo
):
    caplog.set_level(logging.DEBUG)
    model_server.respond_with(lambda request: echo(request.key))
    with recording() as calls:
        error = await failure(model, schema=offer)
    shown = "".join(traceback.format_exception(error)) + repr(error) + repr(vars(error)) + json.dumps(calls)
    assert model_server.requests[0].key == key
    assert key[:12] not in shown + caplog.text
    assert error.__context__ is None


async def test_a_key_in_a_good_reply_reaches_no_cache(model_server, model, key, tmp_path):
    model_server.queue(Answer(f"You sent {key}", [("note", {"texts": [key], key: 1})]))
    with ModelSession(cache=tmp_path).active():
        reply = await chat(model, "Hello", tools=[Tool("note")])
    (entry,) = tmp_path.rglob("*.json")
    assert reply.tool_calls[0].arguments == {"texts": ["[key]"], "[key]": 1}
    assert key not in repr(reply) + entry.read_text()


@pytest.mark.parametrize("provider", ["openai", "anthropic", "custom"])
async def test_another_host_gets_nothing_meant_for_the_provider(model_server, monkeypatch, provider):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "private")
    for maker in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{maker}_CUSTOM_HEADERS", "X-Team: private\nauthorization: private")
    monkeypatch.setenv("GATEWAY_KEY", "for-the-gateway")
    await chat(ModelBinding(f"{provider}/a", model_server.base_url), "Hello")
    await chat(ModelBinding(f"{provider}/a", model_server.base_url, "GATEWAY_KEY"), "Hello")
    assert [request.key for request in model_server.requests] == ["", "for-the-gateway"]
    assert "private" not in repr(model_server.requests)


async def test_a_redirect_is_not_followed(model_server, model, failure):
    with ModelServer() as elsewhere:
        model_server.queue(Fault(307, headers={"Location": elsewhere.base_url}))
        error = await failure(model)
    assert error.fatal and "redirect" in str(error) and not elsewhere.requests


async def test_a_loopback_server_is_reached_without_the_proxy(model_server, model, monkeypatch):
    with ModelServer() as proxy:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        await chat(model, "Hello")
    assert model_server.requests and not proxy.requests


@pytest.mark.parametrize(
    "settings",
    [
        {"base_url": "http://me:sk-secret@127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1/v1?key=sk-secret"},
        {"key_variable": "sk-secret"},
        {"key_variable": "BROKEN_KEY"},
    ],
)
def test_a_key_in_the_wrong_place_is_refused_without_being_shown(monkeypatch, settings):
    monkeypatch.setenv("BROKEN_KEY", "Bearer sk-secret")
    with pytest.raises(BadInput) as caught:
        check_model(ModelBinding("vllm/a", **settings))
    assert "sk-secret" not in str(caught.value)
