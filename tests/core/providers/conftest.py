import pytest

from poc.providers import ProviderError, chat, retries


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT_S", 0.002)
    monkeypatch.delenv("HF_ROUTING_POLICY", raising=False)


@pytest.fixture
def key():
    return "made-up-key-0123456789"


@pytest.fixture(params=["custom", "anthropic"])
def model(request, model_server, monkeypatch, key):
    """A model on the loopback server, once for each of the two wire formats."""
    monkeypatch.setenv(f"{request.param.upper()}_BASE_URL", model_server.base_url)
    monkeypatch.setenv(f"{request.param.upper()}_API_KEY", key)
    return f"{request.param}/test"


@pytest.fixture
def failure():
    async def of(model, messages="Hello", **settings):
        with pytest.raises(ProviderError) as caught:
            await chat(model, messages, **settings)
        return caught.value

    return of


@pytest.fixture
def offer():
    return {
        "type": "object",
        "properties": {"price": {"type": "number", "minimum": 0}},
        "required": ["price"],
        "additionalProperties": False,
    }
