"""Token counts in each server's shape, and what they cost at list prices."""

import pytest
from genai_prices import Usage, calc_price

from poc.providers import ModelBinding, ModelSession, chat
from poc.providers.token_counts import token_counts
from tests.model_server import Answer

BASE = {"prompt_tokens": 1000, "completion_tokens": 50}
THOUGHT = {"completion_tokens_details": {"reasoning_tokens": 30}}
ANTHROPIC = {"input_tokens": 300, "output_tokens": 50}
CACHE = {"cache_read_input_tokens": 600, "cache_creation_input_tokens": 100}


@pytest.mark.parametrize(
    ("usage", "counts"),
    [
        (BASE | THOUGHT | {"total_tokens": 1050}, (1000, 50, 0, 0)),
        (BASE | THOUGHT, (1000, 50, 0, 0)),
        (BASE | THOUGHT | {"total_tokens": 1080}, (1000, 80, 0, 0)),
        (BASE | {"total_tokens": 1400}, (1000, 400, 0, 0)),
        (BASE | {"reasoning_tokens": 200}, (1000, 250, 0, 0)),
        (
            BASE | {"prompt_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 9}},
            (1000, 50, 600, 9),
        ),
        (BASE | {"prompt_cache_hit_tokens": 600, "prompt_cache_miss_tokens": 400}, (1000, 50, 600, 0)),
        (BASE | {"cached_tokens": 600, "prompt_tokens_details": None}, (1000, 50, 600, 0)),
        (
            BASE | {"num_cached_tokens": 600, "prompt_tokens_details": {"cached_tokens": 0}},
            (1000, 50, 600, 0),
        ),
        (BASE | CACHE | {"total_tokens": 1050}, (1000, 50, 600, 100)),
        (BASE | CACHE | {"total_tokens": 1750}, (1700, 50, 600, 100)),
        (ANTHROPIC | CACHE, (1000, 50, 600, 100)),
        (ANTHROPIC | {"input_tokens_details": {"cached_tokens": 200}}, (300, 50, 200, 0)),
        ({"prompt_tokens": "12", "completion_tokens": 3.0}, (12, 3, 0, 0)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, (None, None, 0, 0)),
        ({"prompt_tokens": -1, "completion_tokens": float("nan")}, (None, None, 0, 0)),
        ("none", (None, None, 0, 0)),
    ],
)
def test_thinking_and_cached_input_are_counted_once(usage, counts):
    assert tuple(token_counts(usage).values()) == counts


def listed(seller, model, **tokens):
    return float(calc_price(Usage(**tokens), model, provider_id=seller).total_price)


@pytest.mark.parametrize(
    ("name", "usage"),
    [("openai/gpt-4o-mini", BASE | CACHE), ("anthropic/claude-sonnet-4-5", ANTHROPIC | CACHE)],
)
async def test_a_known_model_costs_its_list_price_with_cached_input_as_cached(model_server, name, usage):
    model_server.queue(Answer("Hi.", usage=usage))
    with ModelSession(max_cost=1).active() as session:
        reply = await chat(ModelBinding(f"{name}[max_tokens=99]", model_server.base_url), "Hello")
    tokens = {"input_tokens": 1000, "output_tokens": 50}
    expected = listed(*name.split("/"), **tokens, cache_read_tokens=600, cache_write_tokens=100)
    assert reply.cost == session.spend()["cost"] == expected
    assert 0 < expected < listed(*name.split("/"), **tokens) and not reply.notes


async def test_the_table_overrides_and_a_list_price_beside_it_is_pointed_out(model_server):
    table = {"gpt-4o": {"input": 1, "output": 0, "cached_input": 0.1, "cache_write": 2}}
    model_server.respond_with(lambda request: Answer("Hi.", usage=BASE | CACHE))
    with ModelSession(prices=table).active():
        own = await chat(ModelBinding("openai/gpt-4o[temperature=0]", model_server.base_url), "Hello")
        other = await chat(ModelBinding("openai/gpt-4o-mini", model_server.base_url), "Hello")
    assert own.cost == pytest.approx((300 + 60 + 200) / 1e6) and not own.notes
    assert other.cost and "US dollars" in other.notes[0]


@pytest.mark.parametrize(
    ("name", "url", "seller"),
    [
        (
            "custom/models/gemini-2.5-flash",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "google",
        ),
        ("custom/gpt-4o", "https://team.openai.azure.com/openai/deployments/a?api-version=1", "azure"),
        ("openai/deepseek-chat", "https://api.deepseek.com/v1", "deepseek"),
        ("openrouter/openai/gpt-4o", None, "openrouter"),
        ("huggingface/openai/gpt-oss-120b:groq", None, "huggingface_groq"),
        ("huggingface/openai/gpt-oss-120b", None, None),
        ("openai/no-such-model", None, None),
        ("ollama/gpt-oss:20b", None, None),
        ("custom/gpt-4o", "https://models.test/v1", None),
    ],
)
def test_the_price_is_that_of_the_service_at_the_address(name, url, seller):
    price = ModelSession().price(ModelBinding(name, url))
    assert (price and price.seller) == seller
    assert seller is None or price.cost(1000, 100, 500) > 0


def test_a_worker_that_made_no_call_leaves_the_total_priced():
    session = ModelSession()
    session.charge(10, 5, 0.5)
    session.absorb(ModelSession().spend())
    assert session.spend()["cost"] == 0.5
