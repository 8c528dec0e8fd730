"""HTTP 200 without an answer, and thinking in its many forms. The replies are synthetic."""

import json

import pytest

import poc
from poc.providers import Tool, chat
from poc.providers.thinking import without_thinking
from tests.model_server import Answer, Fault

SECRET = "My lowest price is really ninety."
THOUGHTS = [
    "<think>{}</think>",
    "{}</think>",
    "<Thinking>{}</think>",
    "<thought>{}</thought>",
    '<reasoning effort="high">{}</reasoning>',
    "<scratchpad>{}</scratchpad>",
    "<seed:think>{}</seed:think>",
    "<think>So <reasoning>this</reasoning> {}</think>",
    "<think>So <think>this</think> {}</think>",
    "[THINK]{}[/THINK]",
    "◁think▷{}◁/think▷",
    "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>",
    "<|channel>thought\n{}<channel|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "analysis{}assistantfinal",
    "```thinking\n{}\n```",
    "Here is my thought process: {} Here is my response:",
    "Here are my reasoning steps: {} [BEGIN FINAL RESPONSE]",
    '<details type="reasoning" done="true">{}</details>',
]


@pytest.mark.parametrize("form", THOUGHTS)
def test_thinking_is_removed_however_it_is_marked(form):
    thought = form.format(SECRET)
    assert without_thinking(f"{thought}\nIt is $120.") == "It is $120."
    assert without_thinking(thought) == ""
    assert json.loads(without_thinking(thought + '{"price": 120}')) == {"price": 120}


@pytest.mark.parametrize("opening", ["<thought>", "[THINK]", "<|channel|>analysis<|message|>", "◁think▷"])
def test_thinking_that_never_ends_is_removed(opening):
    assert without_thinking(opening + SECRET) == ""


@pytest.mark.parametrize(
    "text",
    [
        "I think [think] it over, as 3 < 4 > 2.",
        "analysis shows a saving",
        "<reason>Too dear</reason>",
        "<b>Hi</b>",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert without_thinking(text) == text


async def test_thinking_inside_data_and_arguments_is_removed(model_server, model):
    said = {"say": f"<think>{SECRET}</think> Hi."}
    model_server.queue(said, Answer(tool_calls=[("send", said)]))
    data = await chat(model, "Hello", schema={"type": "object"})
    called = await chat(model, "Hello", tools=[Tool("send")])
    assert data.data == json.loads(data.text) == called.tool_calls[0].arguments == {"say": "Hi."}


def thinking_beside(text):
    parts = [{"type": "text", "text": text}]
    return [
        Answer(f"<think>{SECRET}</think>{text}"),
        Answer(text, fields={"reasoning_content": SECRET}),
        Answer(text, fields={"reasoning": SECRET}),
        Answer(text, fields={"reasoning_details": [{"type": "reasoning.text", "text": SECRET}]}),
        Answer(f"{SECRET}\n{text}", fields={"reasoning_content": SECRET}),
        Answer([{"type": "thinking", "thinking": [{"type": "text", "text": SECRET}]}, *parts]),
        Answer([{"type": "text", "text": SECRET, "thought": True}, *parts]),
        Answer(text, usage={"prompt_tokens": 1, "completion_tokens": 9, "reasoning_tokens": 9}),
    ]


@pytest.mark.parametrize(
    ("full", "empty"), list(zip(thinking_beside("Hi."), thinking_beside(""), strict=True))
)
async def test_thinking_is_no_part_of_a_reply_and_alone_is_an_error(model_server, failure, full, empty):
    model_server.queue(full, empty, empty)
    reply, error = await chat(model_server.model, "Hello"), await failure(model_server.model)
    assert reply.message == {"role": "assistant", "content": "Hi."}
    assert error.kind == "malformed" and "only thinking" in str(error)
    assert SECRET not in repr(vars(error)) + model_server.requests[-1].prompt


@pytest.mark.parametrize("model", ["anthropic"], indirect=True)
async def test_anthropic_blocks_of_only_thinking_are_an_error(model_server, model, failure):
    blocks = [{"type": "redacted_thinking", "data": "x"}, {"type": "text", "text": "\n"}]
    model_server.respond_with(lambda _: Fault(200, body={"content": blocks, "stop_reason": "end_turn"}))
    assert "only thinking" in str(await failure(model))


@pytest.mark.parametrize(
    ("reason", "kind"),
    [
        *((r, "aborted") for r in ("abort", "error", "insufficient_system_resource", "cancelled", "OTHER")),
        ("schema_enforcement_failed", "malformed"),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", "malformed"),
        ("model_length", "context_length"),
        ("MAX_TOKENS", "truncated"),
        *((r, "refusal") for r in ("content_filter: RECITATION", "SAFETY", "guardrail_intervened")),
    ],
)
async def test_a_stop_reason_that_disowns_the_reply_is_an_error(model_server, model, failure, reason, kind):
    model_server.respond_with(lambda request: Answer("It is $1", [("note", {})], finish=reason))
    error = await failure(model, tools=[Tool("note")])
    assert error.kind == kind and all(attempt["output_tokens"] == 5 for attempt in error.attempts)


@pytest.mark.parametrize(
    ("text", "choice", "tokens"),
    [
        ("It is", {"finish_reason": "stop", "native_finish_reason": "abort"}, 5),
        ("It is", {"finish_reason": None}, 0),
        ("", {"finish_reason": None}, 5),
        ("", {"finish_reason": "novel"}, 5),
    ],
)
async def test_an_aborted_generation_is_asked_for_again(model_server, text, choice, tokens):
    usage = {"prompt_tokens": tokens, "completion_tokens": tokens}
    model_server.queue(
        Fault(200, body={"choices": [{"message": {"content": text}, **choice}], "usage": usage})
    )
    reply = await chat(model_server.model, "Hello")
    assert [attempt["kind"] for attempt in reply.attempts] == ["aborted", "ok"]


async def test_an_unknown_stop_reason_is_kept_and_noted(model_server, model):
    model_server.queue(Answer("Hi.", finish="eos_token"), Answer("Hi.", finish="novel"))
    assert not (await chat(model, "Hello")).notes
    assert "'novel'" in (await chat(model, "Hello")).notes[0]


@pytest.mark.parametrize("answer", [Answer("", finish="abort"), Answer(f"<thought>{SECRET}</thought>")])
async def test_such_a_reply_is_an_error_episode_and_no_loss(model_server, tmp_path, answer):
    model_server.respond_with(lambda request: answer)
    await poc.compare("sales", ["llm"], model=model_server.model, limit=1, out=tmp_path)
    (result,) = (path.read_text() for path in tmp_path.glob("*/*.json"))
    assert json.loads(result)["outcome"] == "error" and SECRET not in result
