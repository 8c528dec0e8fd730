"""An agent's reply gets the handling that a model's does, from an endpoint or a function."""

import json

import pytest

import poc
from poc.agents.own_usage import read_usage
from tests.core.outside.agents import ASK, KEY, answer, metas, played
from tests.model_server import Fault

THOUGHT = "I should keep the floor to myself."
CALL = {"name": "discount", "arguments": '{"percent": 40}'}
USE = {"type": "tool_use", "id": "1", "name": "discount", "input": {"percent": 40}}
SAID = {"role": "assistant", "content": ASK}
USED = {"prompt_tokens": 1000, "completion_tokens": 100}


def completion(message, usage=None, **choice):
    return {"choices": [{"message": message, "finish_reason": "stop"} | choice], "usage": usage}


@pytest.fixture
def chat(model_server):
    return f"chat[url={model_server.base_url}]"


@pytest.fixture(params=["chat", "function"])
def answering(request, model_server, chat):
    def arm(body):
        model_server.respond_with(lambda _: answer(**body))
        return chat if request.param == "chat" else lambda messages: body

    return arm


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (completion({"content": "Well,"}, native_finish_reason="MALFORMED_FUNCTION_CALL"), "malformed"),
        (completion({"content": ""}, finish_reason=None), "aborted"),
        (completion({"content": None}), "malformed"),
        (completion({"content": ""}, USED | {"reasoning_tokens": 100}), "malformed"),
        (completion({"content": [{"type": "thinking", "thinking": THOUGHT}]}), "malformed"),
    ],
)
def test_no_answer_is_an_error_and_no_loss(answering, body, kind):
    with pytest.raises(poc.PlayerFailed) as failed:
        played(answering(body), 1)
    assert failed.value.kind == kind


@pytest.mark.parametrize(
    "message",
    [
        {"content": [{"type": "text", "text": THOUGHT, "thought": True}, {"type": "text", "text": ASK}]},
        {"content": f"{THOUGHT} {ASK}", "reasoning_content": THOUGHT},
    ],
)
def test_thinking_is_neither_said_nor_recorded(answering, message):
    episode = played(answering(completion(message)), 1)
    assert episode.record().turns[0].said == {"agent": ASK}
    assert THOUGHT not in json.dumps(metas(episode))


def test_a_message_of_thinking_alone_is_an_error():
    with pytest.raises(poc.PlayerFailed, match="thinking and nothing else"):
        played(lambda messages: {"content": "", "reasoning_content": THOUGHT}, 1)


@pytest.mark.parametrize(
    "returned",
    [
        SAID | {"function_call": CALL},
        {"content": [{"type": "text", "text": ASK}, USE]},
        [
            {"content": [USE]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1"}]},
            SAID,
        ],
        [
            CALL | {"type": "function_call", "call_id": "1"},
            {"type": "function_call_output", "call_id": "1"},
            SAID,
        ],
    ],
)
def test_a_call_counts_wherever_its_api_puts_it(returned):
    def reply(messages):
        return returned

    reply.world_tools = {"discount": "set_discount"}
    episode = poc.make("sales", players={"agent": reply})
    episode.step()
    assert episode.outcome("agent").reason == "discount_cap_violation"


def test_thinking_goes_back_with_tool_results(model_server, chat, tmp_path):
    (tmp_path / "tools.toml").write_text("[tools]\ndiscount = []")
    calling = {"reasoning_content": THOUGHT, "tool_calls": [{"id": "1", "function": CALL}]}
    model_server.queue(answer(**completion(calling)), ASK)
    episode = played(chat.replace("]", ",tools=tools.toml]"), 1)
    assert model_server.requests[1].messages[-2]["reasoning_content"] == THOUGHT
    assert THOUGHT not in json.dumps(metas(episode))


def test_azure_gets_the_key_in_its_own_header(model_server, chat, monkeypatch):
    monkeypatch.setenv("BOT", KEY)
    played(chat.replace("]", "?api-version=1,token_env=BOT]"), 1)
    assert model_server.requests[0].headers["api-key"] == KEY


def test_a_key_refused_mid_run_with_status_400_stops_it(model_server, chat, poc_cli):
    model_server.queue(ASK, Fault(400, body=[{"error": {"message": "Please pass a valid API key."}}]))
    ran = poc_cli("run", "sales", chat, "--limit", 3, "--concurrency", 1, "--out", "out")
    assert (ran.code, len(model_server.requests)) == (3, 2)


def test_zeros_from_a_server_that_does_not_count_are_no_usage(answering):
    (meta,) = metas(played(answering(completion(SAID, dict.fromkeys(USED, 0))), 1))
    assert "usage" not in meta


@pytest.mark.parametrize(
    "usage",
    [
        USED | {"reasoning_tokens": 400},
        {"promptTokenCount": 1000, "candidatesTokenCount": 100, "thoughtsTokenCount": 400},
    ],
)
def test_thinking_beside_the_output_is_counted(usage):
    assert read_usage({"usage": usage}).output_tokens == 500


def test_a_bare_model_name_has_its_list_price_and_cached_input_costs_less():
    def cost(model, **more):
        return read_usage({"model": model, "usage": USED | more}).cost

    assert (
        cost("gpt-4o-mini") == cost("openai/gpt-4o-mini") > cost("gpt-4o-mini", prompt_cache_hit_tokens=900)
    )
    assert cost("my-agent") is None


@pytest.mark.parametrize(
    "ending",
    [{"stop_reason": "schema_enforcement_failed"}, {"response_metadata": {"finish_reason": "length"}}],
)
def test_a_message_that_did_not_finish_is_an_error(ending):
    with pytest.raises(poc.PlayerFailed, match="The function did not finish"):
        played(lambda messages: SAID | ending, 1)


def test_a_key_in_the_query_is_refused_before_it_is_stored(chat, poc_cli, tmp_path):
    ran = poc_cli("run", "sales", chat.replace("]", f"?api-key={KEY}]"), "--limit", 1, "--out", "out")
    assert (ran.code, (tmp_path / "out").exists()) == (2, False)
    assert KEY not in ran.out + ran.err
