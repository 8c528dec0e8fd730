import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poc.errors import BadInput
from poc.providers import ChatRequest, Completion, ProviderError, Tool, chat
from poc.providers.replies import read_reply
from tests.model_server import Answer, Fault


@pytest.mark.parametrize(
    "text",
    [
        '{"price": 5}',
        '```json\n{"price": 5}\n```',
        'Sure!\n```\n{"price": 5}\n```\nAnything else?',
        '{"price": 5}\nI chose this because {it} is fair.',
        'As in [1], the form is {price}: {"price": 5}',
        '<think>Perhaps {"price": 9}?</think>{"price": 5}',
        'Perhaps {"price": 9}?</think>\n{"price": 5}',
        '<THINKING>{"price": 9}</THINKING>```json\n{"price": 5}',
        '\ufeff{"price": 5}',
    ],
)
async def test_json_is_found_among_thinking_fences_and_prose(model_server, offer, text):
    model_server.queue(text)
    reply = await chat(model_server.model, "Hello", schema=offer)
    assert (reply.data, len(reply.attempts)) == ({"price": 5}, 1)


@pytest.mark.parametrize(
    "text",
    [
        "Five dollars.",
        '{"price": -1}',
        '{"price": "5"}',
        '{"price": NaN}',
        '{"price": 1e999}',
        '{"was": {"price": 5}, "now": ',
        '<think>{"price": 5}',
        "[" * 5000,
    ],
    ids=lambda text: text[:30],
)
async def test_what_does_not_fit_is_never_returned(model_server, offer, failure, text):
    model_server.respond_with(lambda request: text)
    error = await failure(model_server.model, schema=offer)
    assert (error.kind, len(model_server.requests)) == ("malformed", 2)


async def test_a_misfit_is_asked_again_with_the_reason_and_both_attempts_are_paid(model_server, model, offer):
    model_server.queue({"price": -1}, {"price": 5})
    reply = await chat(model, "Hello", schema=offer)
    assert "price: -1 is less than the minimum" in model_server.requests[1].prompt
    assert (reply.data, reply.input_tokens, reply.output_tokens) == ({"price": 5}, 20, 10)


async def test_thinking_is_dropped_from_text_but_not_from_inside_an_answer(model_server, model):
    model_server.queue("<think>They will pay more.</think>\n\nIt is $5.", {"say": "use <think> tags"})
    assert (await chat(model, "Hello")).text == "It is $5."
    assert (await chat(model, "Hello", schema={"type": "object"})).data == {"say": "use <think> tags"}


async def test_null_content_is_a_fault_and_empty_content_is_an_answer(model_server, model, failure):
    model_server.queue(Answer(None), Answer(None), Answer(None), "")
    assert (await failure(model)).kind == "malformed"
    assert (await chat(model, "Hello")).text == ""


@pytest.mark.parametrize("body", [b"<html>Welcome</html>", b"", [], {"choices": []}, {"content": 3}])
async def test_a_body_that_is_no_reply_is_malformed(model_server, model, failure, body):
    model_server.respond_with(lambda request: Fault(200, body=body))
    assert (await failure(model)).kind == "malformed"


async def test_a_cut_reply_is_an_error_unless_its_text_is_allowed(model_server, model, offer, failure):
    finish = "max_tokens" if model.startswith("anthropic") else "length"
    model_server.queue(*(Answer(text, finish=finish) for text in ("It", '{"price": 1', "<think>Hm", "It")))
    assert (await failure(model)).kind == "truncated"
    assert (await failure(model, schema=offer, allow_truncated=True)).kind == "truncated"
    assert (await failure(model, allow_truncated=True)).kind == "truncated"
    reply = await chat(model, "Hello", allow_truncated=True)
    assert (reply.text, reply.truncated) == ("It", True)


async def test_a_refusal_is_not_asked_again(model_server, model, failure):
    finish = "refusal" if model.startswith("anthropic") else "content_filter"
    model_server.queue(Answer("No.", finish=finish))
    assert (await failure(model)).kind == "refusal"
    model_server.queue(Fault(200, body={"choices": [{"message": {"content": None, "refusal": "I cannot."}}]}))
    assert (await failure(model_server.model)).text == "I cannot."
    assert len(model_server.requests) == 2


async def test_a_tool_call_and_its_result_make_a_round_trip(model_server, model, offer):
    model_server.queue(Answer(tool_calls=[("quote", {"price": 5})]), "Done.")
    tools, messages = [Tool("quote", "Quote a price.", offer)], [{"role": "user", "content": "Hello"}]
    first = await chat(model, messages, tools=tools)
    (call,) = first.tool_calls
    assert (call.name, call.arguments) == ("quote", {"price": 5})
    messages += [first.message, {"role": "tool", "tool_call_id": call.id, "content": "sent"}]
    assert (await chat(model, messages, tools=tools)).text == "Done."
    request = model_server.requests[1]
    _, called, result = request.body["messages"]
    if request.anthropic:
        assert request.body["tools"][0]["input_schema"] == offer
        assert called["content"] == [
            {"type": "tool_use", "id": call.id, "name": "quote", "input": call.arguments}
        ]
        assert result["content"] == [{"type": "tool_result", "tool_use_id": call.id, "content": "sent"}]
    else:
        assert request.body["tools"][0]["function"]["parameters"] == offer
        assert json.loads(called["tool_calls"][0]["function"]["arguments"]) == call.arguments
        assert result == messages[2]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("refund", {}), "no tool 'refund'"),
        (("quote", '{"price": '), "not a JSON object"),
        (("quote", {"price": "high"}), "do not fit"),
    ],
)
async def test_tool_calls_are_checked_locally(model_server, model, offer, failure, call, words):
    model_server.respond_with(lambda request: Answer(tool_calls=[call]))
    error = await failure(model, tools=[{"name": "quote", "parameters": offer}])
    assert error.kind == "malformed" and words in str(error)


async def test_a_schema_that_refers_to_nothing_is_refused_before_it_is_paid_for(model_server):
    for reference in (f"{model_server.url}/schema.json", "#/$defs/missing"):
        with pytest.raises(BadInput, match="not inside it"):
            await chat(model_server.model, "Hello", schema={"properties": {"a": {"$ref": reference}}})
    assert not model_server.requests


async def test_a_schema_may_refer_to_its_own_parts(model_server, model, offer):
    schema = {"type": "object", "properties": {"a": {"$ref": "#/$defs/offer"}}, "$defs": {"offer": offer}}
    model_server.queue({"a": {"price": -1}}, {"a": {"price": 1}})
    assert (await chat(model, "Hello", schema=schema)).data == {"a": {"price": 1}}


PIECES = [
    "<think>",
    "</think>",
    "```",
    "json",
    "{",
    "}",
    "[",
    "]",
    '"',
    "\\",
    '"a":',
    "1",
    ",",
    " ",
    "\ud800",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES, '{"a": 1}']), max_size=12).map("".join))
def test_any_text_gives_a_storable_object_or_a_named_failure(text):
    request = ChatRequest(model="a", messages=[], max_tokens=1, schema={"type": "object"})
    try:
        reply = read_reply(Completion(text), request)
    except ProviderError as error:
        assert error.kind == "malformed"
    else:
        assert json.dumps([reply.data, reply.text], ensure_ascii=False).encode().startswith(b"[{")
