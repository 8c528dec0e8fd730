import asyncio
import itertools
import json
import pickle

import pytest

from poc.errors import BadInput
from poc.providers import ChatRequest, ModelSession, Tool, cache_scope, chat, recording
from poc.providers.cache import ReplyCache
from poc.providers.models import resolve
from poc.providers.prices import Price, price_of, read_prices
from tests.model_server import Answer, Fault

PRICES = {"test": {"input": 2, "output": 10, "cached_input": 1}}


async def test_tokens_latency_and_cost_add_up(model_server, model):
    model_server.queue(Fault(500), Answer("Hi.", input_tokens=1000, output_tokens=100, delay=0.02), "Hi.")
    with ModelSession(prices=PRICES).active() as session:
        first, second = await chat(model, "Hello"), await chat(model, "Hello")
    assert first.cost == pytest.approx(0.003)
    assert session.spend() == {
        "calls": 2,
        "cached_calls": 0,
        "retries": 1,
        "input_tokens": 1010,
        "output_tokens": 105,
        "latency_s": pytest.approx(first.latency_s + second.latency_s),
        "cost": pytest.approx(0.00307),
    }


async def test_input_from_the_providers_cache_has_its_own_price(model_server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 600}}
    model_server.queue(Fault(200, body={"choices": [{"message": {"content": "Hi."}}], "usage": usage}))
    with ModelSession(prices=PRICES).active():
        assert (await chat(model_server.model, "Hello")).cost == pytest.approx(0.0014)


async def test_one_unpriced_call_leaves_the_total_unknown(model_server):
    with ModelSession(prices=PRICES).active() as session:
        assert (await chat("custom/other", "Hello")).cost is None
        await chat("custom/test", "Hello")
    assert session.spend()["cost"] is None


@pytest.mark.parametrize("cap", [{"max_tokens": 150}, {"max_cost": 0.00069, "prices": PRICES}])
async def test_many_calls_at_once_stop_at_the_cap(model_server, cap):
    with ModelSession(**cap).active() as session:
        calls = [chat(model_server.model, "Hello", max_tokens=5) for _ in range(40)]
        results = await asyncio.gather(*calls, return_exceptions=True)
    assert len(model_server.requests) == 10
    assert [result.kind for result in results if isinstance(result, Exception)] == ["cap"] * 30
    assert "cap of" in str(session.stopped)


async def test_a_server_that_reports_no_usage_still_reaches_the_cap(model_server, failure):
    model_server.queue(Fault(200, body={"choices": [{"message": {"content": "word " * 100}}]}))
    with ModelSession(max_tokens=100).active():
        assert (await chat(model_server.model, "Hello")).attempts[0]["estimated"]
        assert (await failure(model_server.model)).kind == "cap"


async def test_a_cost_cap_refuses_a_model_that_it_cannot_count(model_server, failure):
    with pytest.raises(BadInput, match="has no price"):
        ModelSession(model_server.model, max_cost=1)
    with ModelSession(prices=PRICES, max_cost=1).active():
        assert "custom/other has no price" in str(await failure("custom/other"))
    assert not model_server.requests


async def test_a_workers_session_is_equal_and_its_spending_counts(model_server, tmp_path, failure):
    session = ModelSession(model_server.model, PRICES, max_cost=0.00005, cache=tmp_path)
    with ModelSession(**pickle.loads(pickle.dumps(session.settings()))).active() as worker:
        await chat(worker.model, "Hello")
    session.absorb(worker.spend())
    assert session.spend() == worker.spend()
    with session.active():
        assert (await chat(model_server.model, "Hello")).cached
        assert (await failure(model_server.model, "Hi")).kind == "cap"


@pytest.fixture
def counting(model_server):
    numbers = itertools.count()
    model_server.respond_with(lambda request: str(next(numbers)))
    return model_server


async def test_the_cache_is_off_unless_asked_for(counting):
    with ModelSession().active():
        assert [(await chat(counting.model, "Hello")).text for _ in range(2)] == ["0", "1"]


async def test_cache_hits_are_marked_and_free_and_repeats_stay_distinct(counting, tmp_path):
    async def run(repeats, **settings):
        texts = {}
        with ModelSession(cache=tmp_path, **settings).active() as session, recording() as calls:
            for repeat in repeats:
                with cache_scope(repeat):
                    texts[repeat] = [(await chat(counting.model, "Hello")).text for _ in range(2)]
        return texts, [call["cached"] for call in calls], session.spend()

    first, marks, _ = await run([0, 1])
    assert (first, marks) == ({0: ["0", "1"], 1: ["2", "3"]}, [False] * 4)
    again, marks, spend = await run([1, 0], max_tokens=0)
    assert (again, marks) == (first, [True] * 4)
    assert (spend["calls"], spend["cached_calls"], spend["input_tokens"]) == (0, 4, 0)


@pytest.mark.parametrize(
    "change",
    [
        {"model": "custom/other"},
        {"messages": "Hi"},
        {"temperature": 0.5},
        {"max_tokens": 9},
        {"schema": {"type": "integer"}},
        {"tools": [Tool("note")]},
    ],
)
async def test_a_different_request_misses_the_cache(counting, tmp_path, change):
    for settings in ({}, change):
        with ModelSession(cache=tmp_path).active():
            assert not (await chat(**{"model": counting.model, "messages": "Hello", **settings})).cached


def test_a_request_without_settings_keeps_the_key_that_the_release_gave_it(tmp_path):
    request = ChatRequest(model="a", messages=[{"role": "user", "content": "Hello"}], max_tokens=2048)
    assert ReplyCache(tmp_path).next_path(resolve("ollama/a"), request).name.startswith("1bedeb93440d3c21")


async def test_failures_and_damaged_entries_are_asked_again(model_server, tmp_path, failure):
    async def ask():
        with ModelSession(cache=tmp_path).active():
            return await chat(model_server.model, "Hello", tools=[Tool("note")])

    model_server.queue(Fault(400), "Hi.", Answer(tool_calls=[("note", {"a": 1})]))
    with ModelSession(cache=tmp_path).active():
        await failure(model_server.model, tools=[Tool("note")])
    assert not (await ask()).cached
    next(tmp_path.rglob("*.json")).write_text('{"text": "H')
    fresh, stored = await ask(), await ask()
    assert (fresh.cached, stored.cached, stored.tool_calls) == (False, True, fresh.tool_calls)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.json", json.dumps({"format_version": 1, "openai/A": {"input": 0.15, "output": 2}})),
        ("p.json", '\ufeff[{"Model": "openai/a", "Input": "0.15", "Output": 2}]'),
        ("p.toml", '"openai/a" = { input = 0.15, output = 2 }'),
        ("p.csv", "model,input,output\nopenai/a,0.15,2\n"),
        (
            "p.csv",
            "\ufeffPer 1,000,000 tokens\r\n\r\nMODEL;Input per 1M;Output (USD)\r\nopenai/a;0,15;2\r\n;;\r\n",
        ),
        ("p.csv", "model,input,output\nopenai/a,0.15,2\nSubtotal,,2\n TOTAL: ,0.15,2\n"),
        ("p.csv", "model,input,output,notes\nopenai/a,0.15,2,$10 per 1K searches\n"),
        ("p.tsv", "output\tnotes\tmodel\tinput\n$2.00\tnew\t openai/a \t$0.15\n"),
    ],
)
def test_a_price_table_reads_the_same_however_it_was_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_prices(tmp_path / name) == ({"openai/a": Price(0.15, 2)}, [])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"model,input per 1K,output per 1K\na,1,2", "per million"),
        (b"USD per 1,000 tokens\nmodel,input,output\na,1,2", "line 1 says 'per 1,000'"),
        (b"model,input,output\na,0,15,2", "line 2 has more cells"),
        (b"model;input;output\na;1,500;2", "ambiguous"),
        (b"model,input,output\na,-1,2", "line 2, input"),
        (b"model,input,output\na,1", "line 2 has no output"),
        (b"model,input,output\na,1,2\nA,1,3", "listed twice"),
        (b"model,input,output\n", "lists no model"),
        ("model,input,output".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_doubtful_price_table_is_refused_with_the_place(tmp_path, content, words):
    (tmp_path / "p.csv").write_bytes(content)
    with pytest.raises(BadInput, match=words):
        read_prices(tmp_path / "p.csv")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("p.csv", "model,input,output,unit\na,1,2,per 1K\nb,1,2,per 1K", "says 'per 1K'"),
        ("p.csv", "model,input,output\n# USD per 1,000 tokens\na,1,2", "says 'per 1,000'"),
        ("p.json", '{"a": {"input": 1, "output": 2, "unit": "per token"}}', "says 'per token'"),
        ("p.csv", "model,input,output\na,$1,$2\nb,€1,€2", "$ and €"),
    ],
)
def test_another_unit_or_currency_among_the_prices_is_warned_of(tmp_path, name, text, words):
    (tmp_path / name).write_bytes(text.encode())
    prices, (warning,) = read_prices(tmp_path / name)
    assert prices["a"] == Price(1, 2) and words in warning


def test_the_most_specific_price_wins_even_if_it_is_zero():
    prices, _ = read_prices({name: {"input": n, "output": 0} for n, name in enumerate(["x/a", "a", "x/*"])})
    assert [price_of(name, prices).input for name in ("x/a", "y/a", "x/b")] == [0, 1, 2]
    assert price_of("y/b", prices) is None
