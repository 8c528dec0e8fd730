import asyncio
from pathlib import Path

import pytest

import poc
from poc.agents.own_usage import read_usage
from poc.providers import ModelSession
from poc.runner.compare import RunStopped
from tests.core.outside.agents import ASK

PRICES = {"custom/test": {"input": 1, "output": 2}, "agent/*": {"input": 10, "output": 20, "cached_input": 0}}
USED = {"input_tokens": 100, "output_tokens": 10}


def reporting(usage):
    return lambda messages: {"text": ASK, "usage": usage}


async def run(arm, session=None, **settings):
    settings = {"limit": 1, "max_turns": 1} | settings
    report = await poc.compare("sales", {"a": arm}, model=session or ModelSession(prices=PRICES), **settings)
    return report, report.to_dict()["details"]["a"]


async def test_usage_is_counted_and_priced_by_seat(model_server):
    report, found = await run(reporting(USED), customer="custom/test")
    agent, customer = (found["usage_by_seat"][seat] for seat in ("agent", "customer"))
    assert (agent["input_tokens"], agent["cost"]) == (100, pytest.approx(1200e-6))
    assert (customer["input_tokens"], customer["cost"]) == (10, pytest.approx(20e-6))
    assert (found["usage"]["input_tokens"], found["usage"]["cost"]) == (110, pytest.approx(1220e-6))
    assert "partial" not in str(report)


@pytest.mark.parametrize(
    ("usage", "tokens", "micro_cost"),
    [
        ({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 130}, (100, 30), 1600),
        (USED | {"input_tokens_details": {"cached_tokens": 60}}, (100, 10), 600),
        (USED | {"cache_read_input_tokens": 50}, (150, 10), 1200),
        ({"promptTokenCount": 100, "candidatesTokenCount": 10}, (100, 10), 1200),
        ([USED, USED | {"model": "custom/test"}], (200, 20), 1320),
        (
            {"input_tokens": 0, "output_tokens": 0, "prompt_tokens": 100, "completion_tokens": 10},
            (100, 10),
            1200,
        ),
        ({"cost": 0.5, "total_tokens": 30}, (0, 30), 500_000),
        ({"cost": "0.5"}, (0, 0), 500_000),
        ({"input_tokens": 0, "output_tokens": 0}, (0, 0), 0),
    ],
)
async def test_usage_is_read_as_servers_spell_it(usage, tokens, micro_cost):
    used = (await run(reporting(usage)))[1]["usage"]
    assert (used["input_tokens"], used["output_tokens"], used["unreported"]) == (*tokens, 0)
    assert used["cost"] == pytest.approx(micro_cost / 1e6)


@pytest.mark.parametrize("usage", [None, "a lot", {"total_tokens": 5}, USED | {"input_tokens": -1}])
async def test_a_total_without_the_agents_usage_is_marked_partial(model_server, usage):
    report, found = await run(reporting(usage), customer="custom/test")
    assert (found["usage"]["unreported"], found["usage"]["input_tokens"]) == (1, 10)
    for shown in (str(report), report.to_html()):
        assert "10 (partial)" in shown
        assert "a (agent seat)" in shown


async def test_calls_through_the_providers_are_not_counted_twice(model_server):
    async def reply(messages):
        answer = await poc.providers.chat("custom/test", "Hello.")
        return {"text": answer.text, "usage": USED}

    used = (await run(reply))[1]["usage"]
    assert (used["calls"], used["input_tokens"], used["unreported"]) == (1, 10, 0)


async def test_a_template_engine_hides_nothing():
    assert (await run("baseline"))[1]["usage_by_seat"] == {}


@pytest.mark.parametrize(
    ("session", "cause", "played"),
    [
        ({"max_tokens": 250}, "token cap", 3),
        ({"max_cost": 0.003, "prices": PRICES}, "cost cap of", 3),
        ({"max_cost": 1, "prices": {"custom/test": PRICES["custom/test"]}}, "has no price", 1),
    ],
)
async def test_an_agents_own_usage_counts_towards_the_caps(session, cause, played):
    with pytest.raises(RunStopped, match=cause) as stopped:
        await run(reporting(USED), ModelSession(**session), limit=10, concurrency=1)
    assert stopped.value.report.to_dict()["details"]["a"]["episodes"] == played


def test_a_cost_without_tokens_reaches_the_cap_across_workers(warm_python):
    Path("bot.py").write_text("def reply(messages): return {'text': 'Hello.', 'usage': {'cost': 1}}")
    with pytest.raises(RunStopped, match="cost cap") as stopped:
        asyncio.run(run("bot.py:reply", ModelSession(max_cost=3), limit=12, concurrency=1, workers=1))
    assert stopped.value.report.to_dict()["details"]["a"]["usage"]["cost"] == 3


def test_the_price_table_outranks_the_list_price_of_a_bare_name():
    with ModelSession(prices={"openai/gpt-4o": {"input": 1, "output": 2}}).active():
        assert read_usage({"model": "gpt-4o", "usage": USED}).cost == pytest.approx(120e-6)


@pytest.mark.parametrize(
    "cache", [{"cache_write_tokens": 40}, {"input_token_details": {"cache_creation": 40}}]
)
def test_input_that_a_framework_wrote_to_the_cache_has_its_own_price(cache):
    with ModelSession(prices={"agent/*": {"input": 1, "output": 0, "cache_write": 2}}).active():
        assert read_usage({"usage": USED | cache}).cost == pytest.approx(140e-6)
