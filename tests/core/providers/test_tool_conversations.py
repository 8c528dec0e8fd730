"""Several rounds of tool calls, in which each server gets back what it needs."""

import json

import pytest

from poc.errors import BadInput
from poc.providers import ModelBinding, ModelSession, ProviderError, Tool, chat
from tests.model_server import Answer, Fault

TOOLS = [Tool("look", "Look a fact up.", {"type": "object", "properties": {"n": {"type": "integer"}}})]
SIGNATURE = {"google": {"thought_signature": "c2ln"}}
NO_TOOLS = Fault(400, "gemma does not support tools")


async def converse(model):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
    while (reply := await chat(model, messages, tools=TOOLS)).tool_calls:
        results = [
            {"role": "tool", "tool_call_id": call.id, "content": f"fact {call.arguments['n']}"}
            for call in reply.tool_calls
        ]
        # As a loop would store it between turns.
        messages += json.loads(json.dumps([reply.message, *results]))
    return reply


def call(n, **fields):
    function = {"name": "look", "arguments": json.dumps({"n": n})}
    return {"id": f"id{n}", "type": "function", "function": function, **fields}


def calling(*calls, **fields):
    return {"role": "assistant", "content": None, "tool_calls": list(calls), **fields}


def answer(message):
    return Fault(200, body={"choices": [{"message": message, "finish_reason": "tool_calls"}]})


@pytest.mark.parametrize("provider", ["openai", "openrouter", "huggingface", "ollama", "vllm", "custom"])
async def test_signatures_and_thinking_go_back_as_they_came(model_server, provider, tmp_path):
    first = calling(call(1, extra_content=SIGNATURE), call(2), reasoning_content="Hm.")
    second = calling(call(3), reasoning_details=[{"type": "reasoning.encrypted", "data": "x"}])
    model_server.queue(answer(first), answer(second), Fault(413), "Done.")
    model = ModelBinding(f"{provider}/a", model_server.base_url)
    with ModelSession(cache=tmp_path).active(), pytest.raises(ProviderError, match="413"):
        await converse(model)
    # The first two rounds now come from the cache.
    with ModelSession(cache=tmp_path).active():
        assert (await converse(model)).text == "Done."
    *_, failed, last = model_server.requests
    assert failed.body == last.body and len(model_server.requests) == 4
    assert [message for message in last.messages if message["role"] == "assistant"] == [first, second]
    assert [m["tool_call_id"] for m in last.messages if m["role"] == "tool"] == ["id1", "id2", "id3"]


@pytest.mark.parametrize("model", ["anthropic"], indirect=True)
async def test_anthropic_gets_its_blocks_back_in_order_and_results_together(model_server, model):
    blocks = [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
        {"type": "text", "text": "One moment."},
        {"type": "tool_use", "id": "a", "name": "look", "input": {"n": 1}},
        {"type": "redacted_thinking", "data": "x"},
        {"type": "tool_use", "id": "b", "name": "look", "input": {"n": 2}},
    ]
    thought = Fault(200, body={"content": blocks, "stop_reason": "tool_use"})
    model_server.queue(thought, Answer(tool_calls=[("look", {"n": 3})]), "Done.", thought)
    assert (await converse(model)).text == "Done."
    turns = model_server.requests[2].body["messages"]
    assert [turn["role"] for turn in turns] == ["user", "assistant", "user", "assistant", "user"]
    assert turns[1]["content"] == blocks
    assert [(part["tool_use_id"], part["content"]) for part in turns[2]["content"]] == [
        ("a", "fact 1"),
        ("b", "fact 2"),
    ]
    # A loop may run only some of the calls, or hand the conversation to another provider.
    message = (await chat(model, "Hello", tools=TOOLS)).message
    message["tool_calls"].pop()
    talk = [{"role": "user", "content": "Hi"}, message, {"role": "tool", "tool_call_id": "a", "content": "1"}]
    for name in (model, model_server.model):
        await chat(name, talk, tools=TOOLS)
    assert model_server.requests[-2].messages[1]["content"] == [blocks[0], blocks[3], blocks[1], blocks[2]]
    assert model_server.requests[-1].messages[1].keys() == {"role", "content", "tool_calls"}


async def test_missing_and_repeated_ids_are_replaced(model_server):
    rounds = [calling(call(1, id=""), call(2, id="x"), call(3, id="x")), calling(call(4, id=None))]
    model_server.queue(*map(answer, rounds))
    await converse(model_server.model)
    ids = [m["tool_call_id"] for m in model_server.requests[-1].messages if m["role"] == "tool"]
    assert len(set(ids)) == 4 and all(ids)


async def test_a_server_that_refuses_its_own_thinking_gets_none(model_server):
    refusal = Fault(400, "'messages.2' : property 'reasoning_content' is unsupported")
    model_server.queue(answer(calling(call(1, extra_content=SIGNATURE), reasoning_content="Hm.")), refusal)
    assert "thinking was not sent back" in (await converse(model_server.model)).notes[0]
    assert model_server.requests[-1].messages[2] == calling(call(1, extra_content=SIGNATURE))


@pytest.mark.parametrize(
    "written",
    [
        '{"tool": "look", "arguments": {"n": 1}}',
        '{"tool": "look", "n": 1}',
        'Let me see.\n```json\n{"tool": "look", "arguments": {"n": 1}}\n```\nIt says 9.',
        '<think>{"tool": "look", "arguments": {"n": 9}}</think>[{"name": "look", "parameters": {"n": 1}}]',
        '<tool_call>{"name": "look", "arguments": "{\\"n\\": 1}"}</tool_call>',
    ],
)
async def test_without_tools_on_the_server_they_go_through_the_prompt(model_server, model, written):
    model_server.queue(NO_TOOLS, written, {"tool": "look", "arguments": {"n": 2}}, "Done.")
    assert (await converse(model)).text == "Done."
    last = model_server.requests[-1]
    assert "tools" not in last.body and "Look a fact up." in last.messages[0]["content"]
    assert [(m["role"], m["content"]) for m in last.messages[2:]] == [
        ("assistant", '{"tool": "look", "arguments": {"n": 1}}'),
        ("user", "Result of look: fact 1"),
        ("assistant", '{"tool": "look", "arguments": {"n": 2}}'),
        ("user", "Result of look: fact 2"),
    ]


@pytest.mark.parametrize(
    "written", ['{"tool": "look", "arguments": {"n": ', '{"tool": "pay"}', '{"tool": "look", "n": "one"}']
)
async def test_a_wrong_call_in_the_text_never_passes_for_an_answer(model_server, failure, written):
    model_server.queue(NO_TOOLS, written, written)
    assert (await failure(model_server.model, tools=TOOLS)).kind == "malformed"


async def test_a_server_that_ignores_tools_can_be_given_them_in_the_prompt(model_server):
    model_server.queue({"tool": "look", "arguments": {"n": 1}}, "Done.")
    assert (await converse("custom/a[tools_in_prompt=on]")).text == "Done."
    assert not any("tools" in request.body for request in model_server.requests)


async def test_extra_fields_about_tools_go_only_with_tools(model_server):
    for tools in (TOOLS, ()):
        await chat('custom/a[extra_body={"parallel_tool_calls": false}]', "Hello", tools=tools)
    assert ["parallel_tool_calls" in request.body for request in model_server.requests] == [True, False]


@pytest.mark.parametrize("wrong", [{"id": "a"}, {"function": {"name": "look"}}, "look"])
async def test_a_broken_call_in_the_history_is_refused(model, wrong):
    with pytest.raises(BadInput, match=r"messages\[0\]"):
        await chat(model, [calling(wrong)])
