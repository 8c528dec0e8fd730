import asyncio
from types import SimpleNamespace

import pytest

import poc
from poc.errors import BadInput
from poc.providers import (
    Completion,
    ModelBinding,
    ModelSession,
    ProviderError,
    ProviderSpec,
    chat,
    default_model,
)
from poc.providers.models import all_providers, check_model, resolve, suggested_concurrency
from tests.model_server import Answer, Fault

SERVICES = {
    "openai": ("OPENAI_API_KEY", "https://api.openai.com/v1", "max_completion_tokens"),
    "anthropic": ("ANTHROPIC_API_KEY", "https://api.anthropic.com", "max_tokens"),
    "openrouter": ("OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", "max_tokens"),
    "huggingface": ("HF_TOKEN", "https://router.huggingface.co/v1", "max_tokens"),
    "ollama": ("OLLAMA_API_KEY", "http://localhost:11434/v1", "max_tokens"),
    "vllm": ("VLLM_API_KEY", "http://localhost:8000/v1", "max_tokens"),
    "custom": ("CUSTOM_API_KEY", None, "max_tokens"),
}


@pytest.fixture
def served(model_server, monkeypatch, key):
    for provider, (variable, _, _) in SERVICES.items():
        monkeypatch.setenv(variable, f"{key}-{provider}")
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", model_server.base_url)
    return model_server


def test_each_provider_has_its_default_address():
    assert {p.id: (p.key_variable, p.base_url) for p in all_providers()} == {
        provider: service[:2] for provider, service in SERVICES.items()
    }


@pytest.mark.parametrize("provider", SERVICES)
async def test_each_provider_sends_its_own_key_and_limit_and_nothing_unasked(served, provider, key):
    served.queue(Answer("Hi.", input_tokens=7, output_tokens=2))
    reply = await chat(f"{provider}/org/name:tag", "Hello", max_tokens=9)
    (request,) = served.requests
    assert request.path == ("/v1/messages" if provider == "anthropic" else "/v1/chat/completions")
    assert request.key == f"{key}-{provider}"
    messages = [{"role": "user", "content": "Hello"}]
    assert request.body == {"model": "org/name:tag", "messages": messages, SERVICES[provider][2]: 9}
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("Hi.", 7, 2)


@pytest.mark.parametrize(
    ("name", "policy", "sent"),
    [
        ("a/b", "", "a/b:fastest"),
        ("a/b", "Cheapest", "a/b:cheapest"),
        ("a/b", "none", "a/b"),
        ("a/b:groq", "cheapest", "a/b:groq"),
    ],
)
async def test_hugging_face_adds_a_routing_suffix_only_if_there_is_none(
    served, monkeypatch, name, policy, sent
):
    monkeypatch.setenv("HF_ROUTING_POLICY", policy)
    await chat(f"huggingface/{name}", "Hello")
    assert served.requests[0].body["model"] == sent


async def test_a_schema_is_strict_only_if_it_can_be_and_openrouter_must_honour_it(served, offer):
    await chat("openrouter/a/b", "Hello", schema=offer)
    await chat("openai/a", "Hello", schema=offer | {"required": []})
    routed, direct = (request.body for request in served.requests)
    assert routed["provider"] == {"require_parameters": True} and "provider" not in direct
    assert [body["response_format"]["json_schema"]["strict"] for body in (routed, direct)] == [True, False]


async def test_anthropic_gets_a_conversation_that_it_accepts(served):
    roles = [("system", "Be brief."), ("user", "Hi"), ("assistant", " "), ("assistant", "Hello")]
    await chat("anthropic/a", [{"role": role, "content": text} for role, text in roles], temperature=0.5)
    (request,) = served.requests
    assert request.body["system"] == "Be brief." and "temperature" not in request.body
    assert [message["role"] for message in request.body["messages"]] == ["user", "assistant", "user"]
    assert request.headers["anthropic-version"]


async def test_a_gateway_that_may_ignore_the_schema_is_also_told_it_in_the_prompt(served, offer):
    await chat("anthropic/a", "Hello", schema=offer)
    (request,) = served.requests
    assert request.schema["required"] == ["price"] and '"price"' in request.body["system"]


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"enum": ["a", "b"]}, '"a"'),
        ({"type": ["string", "null"]}, "null"),
        ({"type": "object", "properties": {"x": True}}, '{"x": 1}'),
        ({"type": "object", "additionalProperties": {"type": "integer"}}, '{"x": 1}'),
        ({"type": "array", "prefixItems": [{"type": "integer"}], "items": False}, "[1]"),
        ({}, "1"),
    ],
)
async def test_any_valid_schema_can_be_asked_for(model_server, model, schema, value):
    model_server.queue(value)
    assert (await chat(model, "Hello", schema=schema)).text == value


async def test_anthropic_counts_cached_input_and_skips_thinking(served):
    blocks = [{"type": "thinking", "thinking": "Hm"}, *({"type": "text", "text": t} for t in "AB")]
    usage = {"input_tokens": 1, "output_tokens": 2, "cache_read_input_tokens": 10}
    served.queue(Fault(200, body={"content": blocks, "stop_reason": "novel", "usage": usage}))
    reply = await chat("anthropic/a", "Hello")
    assert (reply.text, reply.input_tokens) == ("AB", 11)


@pytest.mark.parametrize(
    ("provider", "ending"),
    [("ollama", ""), ("vllm", "/"), ("custom", "/v1/chat/completions"), ("anthropic", "/v1/messages")],
)
async def test_a_base_url_works_as_people_paste_it(served, monkeypatch, provider, ending):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", f" {served.url}{ending} ")
    await chat(f"{provider}/a", "Hello")
    assert served.requests[0].path in ("/v1/chat/completions", "/v1/messages")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("gpt-4o", "provider/model"),
        ("opnai/a", "openai"),
        ("openai/a", "Set OPENAI_API_KEY"),
        ("huggingface/a/b", "Set HF_TOKEN"),
        ("custom/a", "Set CUSTOM_BASE_URL"),
        (ModelBinding("custom/a", base_url="localhost:8080"), "not an http"),
        (ModelBinding("ollama/a", timeout=0), "above 0"),
    ],
)
def test_a_model_that_cannot_work_is_refused_with_the_remedy(name, words):
    with pytest.raises(BadInput, match=words):
        check_model(name)


@pytest.mark.parametrize(
    "wrong",
    [
        {"messages": []},
        {"messages": [{"role": "customer", "content": "Hi"}]},
        {"schema": {"type": "text"}},
        {"tools": [{"description": "nameless"}]},
        {"max_tokens": 0},
        {"temperature": float("nan")},
    ],
)
async def test_bad_arguments_send_nothing(model_server, wrong):
    with pytest.raises(BadInput):
        await chat(model_server.model, **{"messages": "Hello", **wrong})
    assert not model_server.requests


def test_local_servers_get_few_episodes_at_once():
    assert [suggested_concurrency(name) for name in ("openai/a", "vllm/a")] == [32, 4]
    assert resolve("Ollama/llama3.2:3b").model_id == "llama3.2:3b"


async def test_the_default_model_keeps_its_binding(served, monkeypatch):
    monkeypatch.setenv("POC_MODEL", "vllm/a")
    assert default_model() == "vllm/a"
    with ModelSession(ModelBinding("custom/b", base_url=f"{served.url}/other")).active():
        await chat(default_model(), "Hello")
    assert served.requests[0].path == "/other/chat/completions"


def test_calls_work_from_one_event_loop_after_another(model_server):
    for _ in range(2):
        assert asyncio.run(chat(model_server.model, "Hello")).text


async def test_a_plugins_provider_gets_retries_and_validation(offer, failure):
    answers = [ProviderError("overload"), Completion("no"), Completion('{"price": 3}'), KeyError("x")]

    class Scripted:
        async def chat(self, request):
            if isinstance(answer := answers.pop(0), Exception):
                raise answer
            return answer

    @poc.hookimpl
    def poc_providers():
        return [ProviderSpec("mine", lambda endpoint: Scripted())]

    with poc.plugins.using(mine=SimpleNamespace(poc_providers=poc_providers)):
        reply = await chat("mine/a", "Hello", schema=offer)
        assert (await failure("mine/a")).kind == "crash"
    assert [attempt["kind"] for attempt in reply.attempts] == ["overload", "malformed", "ok"]
    assert reply.data == {"price": 3}
