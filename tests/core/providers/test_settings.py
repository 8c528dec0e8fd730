"""Settings in a model's name or on an arm: what is sent, what is refused, and what the report says."""

import json

import pytest

import poc
from poc.agents.arms import parse_arm
from poc.errors import BadInput
from poc.providers import ModelBinding, ModelSession, chat, check_model
from poc.providers.settings import split_settings, with_settings
from tests.model_server import Answer, Fault

EXTRA = '{"top_k": 5, "stop": ["]", "a,b=c"]}'
EVERY = f"[max_tokens=9000, temperature=0.3, reasoning_effort=LOW, extra_body={EXTRA}]"


async def test_settings_in_the_name_take_the_place_of_the_callers(model_server):
    reply = await chat(f"custom/org/a:3b{EVERY}", "Hello", max_tokens=7, temperature=1)
    assert model_server.requests[0].body == {
        "model": "org/a:3b",
        "messages": [{"role": "user", "content": "Hello"}],
        "max_tokens": 9000,
        "temperature": 0.3,
        "reasoning_effort": "low",
        "top_k": 5,
        "stop": ["]", "a,b=c"],
    }
    assert split_settings(reply.model) == split_settings(f"custom/org/a:3b{EVERY}") and not reply.notes


@pytest.mark.parametrize("model", ["anthropic"], indirect=True)
async def test_anthropic_gets_its_own_spelling_and_the_temperature_is_reported(model_server, model, offer):
    reply = await chat(model + EVERY, "Hello", schema=offer)
    await chat(f"{model}[reasoning_effort=none]", "Hello")
    first, second = (request.body for request in model_server.requests)
    assert (first["max_tokens"], first["output_config"]["effort"], first["top_k"]) == (9000, "low", 5)
    assert "format" in first["output_config"] and not {"temperature", "reasoning_effort"} & first.keys()
    assert second["thinking"] == {"type": "disabled"}
    assert reply.notes == ("temperature=0.3 was dropped, because the server does not take it",)


async def test_extra_fields_join_an_object_that_is_already_sent(model_server, offer):
    model = ModelBinding('openrouter/a/b[extra_body={"provider":{"sort":"price"}}]', model_server.base_url)
    await chat(model, "Hello", schema=offer)
    assert model_server.requests[0].body["provider"] == {"require_parameters": True, "sort": "price"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("[max_token=5]", "max_tokens"),
        ("[top_k=5]", "extra_body"),
        ("[max_tokens=0]", "max_tokens"),
        ("[max_tokens=8k]", "max_tokens"),
        ("[max_tokens=8,000]", "max_tokens"),
        ("[max_tokens=5,max_tokens=6]", "twice"),
        ("[temperature=nan]", "temperature"),
        ("[temperature=-1]", "temperature"),
        ("[reasoning_effort=hard]", "medium"),
        ("[extra_body={top_k: 5}]", "JSON object"),
        ("[extra_body=[1]]", "JSON object"),
        ('[extra_body={"a": NaN}]', "JSON object"),
        ('[extra_body={"model": "dearer"}]', "cannot set model"),
        ('[extra_body={"stream": true}]', "cannot set stream"),
        ('[extra_body={"max_completion_tokens": 5}]', "Write max_tokens="),
        ("[max_tokens=5", "name=value"),
        ("[max_tokens:5]", "name=value"),
        ("?max_tokens=5", "name=value"),
        (",max_tokens=5", "name=value"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_remedy(settings, words):
    with pytest.raises(BadInput, match=words):
        check_model(f"ollama/a{settings}")


def test_brackets_that_belong_to_a_name_are_kept():
    assert split_settings("custom/sonnet[1m][max_tokens=5]")[0] == "custom/sonnet[1m]"


def test_an_arm_may_hold_a_model_with_settings():
    assert parse_arm(f"llm[model=a/b{EVERY},prompt=odd[.txt, temperature=1]")[1] == {
        "model": f"a/b{EVERY}",
        "prompt": "odd[.txt",
        "temperature": "1",
    }
    laid_over = with_settings('a/b[max_tokens=5,extra_body={"x":1}]', max_tokens=6, extra_body={"y": 2})
    assert laid_over == 'a/b[max_tokens=6,extra_body={"x":1,"y":2}]'


async def test_other_settings_keep_the_address_of_the_sessions_model(model_server):
    with ModelSession(ModelBinding("custom/a[max_tokens=5]", f"{model_server.url}/own")).active():
        await chat("custom/a[max_tokens=6]", "Hello")
    (request,) = model_server.requests
    assert (request.path, request.body["max_tokens"]) == ("/own/chat/completions", 6)


async def test_other_settings_miss_the_cache_and_a_hit_keeps_its_notes(model_server, tmp_path):
    model_server.respond_with(lambda r: Fault(400, "Unknown field: top_k") if "top_k" in r.body else None)
    replies = []
    for settings in ("", "[reasoning_effort=low]", *['[extra_body={"top_k":1}]'] * 2):
        with ModelSession(cache=tmp_path).active():
            replies.append(await chat(model_server.model + settings, "Hello"))
    assert [reply.cached for reply in replies] == [False, False, False, True]
    assert replies[3].notes == replies[2].notes != ()


async def test_a_cut_reply_says_how_to_raise_the_limit(model_server, failure):
    model_server.queue(Answer("It", finish="length"))
    error = await failure("custom/a[max_tokens=300]")
    assert "max_tokens=300" in str(error) and "custom/a[max_tokens=" in str(error)


async def test_the_run_the_arms_the_customer_and_the_reader_each_have_their_own(model_server, tmp_path):
    arms = [
        "llm",
        'llm[max_tokens=12,reasoning_effort=high,extra_body={"top_k": 5, "min_p": 0}]',
        "baseline[model=custom/own[max_tokens=13,temperature=0]]",
    ]
    report = await poc.compare(
        "sales",
        arms,
        model="custom/run[max_tokens=11,temperature=1]",
        customer="custom/customer[max_tokens=14]",
        reader="custom/reader[max_tokens=15,temperature=0.5]",
        max_turns=1,
        limit=1,
        out=tmp_path,
    )
    fields = ("model", "max_tokens", "temperature", "reasoning_effort", "top_k")
    assert not report.errors
    assert {tuple(map(request.body.get, fields)) for request in model_server.requests} == {
        ("run", 11, 1, None, None),
        ("run", 12, 1, "high", 5),
        ("own", 13, 0, None, None),
        ("customer", 14, None, None, None),
        ("reader", 15, 0.5, None, None),
    }


@pytest.mark.parametrize(
    ("arm", "settings"),
    [
        ("llm[model=custom/a,max_tokens=lots]", {}),
        ("llm[model=custom/a,max_tokens=true]", {}),
        ("llm[model=custom/a,extra_body=5]", {}),
        ("planner[model=custom/a[max_tokens=lots]]", {}),
        ("baseline", {"model": "custom/a[max_tokens=lots]"}),
        ("baseline", {"customer": "custom/a[max_tokens=lots]"}),
        ("baseline", {"reader": "custom/a[max_tokens=lots]"}),
    ],
)
async def test_a_wrong_setting_fails_before_any_episode(model_server, tmp_path, arm, settings):
    with pytest.raises(BadInput, match="model setting"):
        await poc.compare("sales", ["baseline[model=custom/b]", arm], limit=1, out=tmp_path, **settings)
    assert not model_server.requests and not list(tmp_path.rglob("*.json"))


async def test_what_was_dropped_is_in_the_results_and_the_report(model_server, tmp_path):
    model_server.respond_with(lambda r: Fault(400, "No temperature.") if "temperature" in r.body else None)
    report = await poc.compare(
        "sales", ["llm", "llm[temperature=0]"], model="custom/a", max_turns=1, limit=2, out=tmp_path
    )
    note = "custom/a[temperature=0]: temperature=0 was dropped, because the server does not take it"
    stored = [json.loads(path.read_text())["model_notes"] for path in tmp_path.glob("*/*.json")]
    assert sorted(stored) == [[], [], [note], [note]]
    shown = f"{note} (2 episodes of llm[temperature=0])."
    assert shown in poc.load_report(tmp_path).to_dict()["notes"] and shown in report.to_html()
    assert "was dropped" in " ".join(str(report).split())
