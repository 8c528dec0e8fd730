"""Servers that refuse part of a request. The errors are synthetic, worded after each service's own."""

from types import SimpleNamespace

import pytest

import poc
from poc.providers import Completion, ModelBinding, ProviderSpec, Tool, chat
from tests.model_server import Fault

TALK = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
TOOLS = [Tool("note", "Keep a note.")]
MODEL = 'custom/test[temperature=0,reasoning_effort=high,extra_body={"top_k":5},max_tokens=50000]'
NEEDS_NO_EFFORT = (
    "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


def said(message, status=400, **fields):
    return Fault(status, body={"error": {"message": message, **fields}})


def forbidden(*place):
    """As servers built on pydantic put it, quoting the request."""
    found = {"type": "extra_forbidden", "loc": ["body", *place], "msg": "Extra inputs are not permitted"}
    return [found | {"input": {"temperature": 0, "tools": [], "role": "system"}}]


def parts(request):
    return {*request.body, *(message["role"] for message in request.messages)}


REFUSALS = {
    "temperature": [
        said("Unsupported value: 'temperature' does not support 0 with this model. Only 1 is supported."),
        said("`temperature` is deprecated for this model."),
        said("invalid temperature: only 1 is allowed for this model"),
        said("Not available while reasoning is on.", param="temperature"),
        said("Provider returned error", metadata={"raw": '{"error": {"message": "Bad temperature"}}'}),
    ],
    "reasoning_effort": [
        said("Unrecognized request argument supplied: reasoning_effort"),
        said('"llama3.2" does not support thinking'),
        said("`reasoning_effort` must be one of `none` or `default`"),
        Fault(
            400, body={"code": "Invalid argument", "error": "Model grok does not support reasoningEffort."}
        ),
        Fault(400, body=[{"error": {"code": 400, "message": "Thinking level is not supported."}}]),
    ],
    "top_k": [
        said("Unknown parameter: 'top_k'.", param="top_k"),
        said("property 'top_k' is unsupported"),
        Fault(400, body=[{"error": {"message": 'Invalid JSON payload received. Unknown name "top_k"'}}]),
        Fault(422, body={"object": "error", "message": {"detail": forbidden("top_k")}}),
        Fault(400, body={"object": "error", "message": str(forbidden("top_k"))}),
    ],
    "max_tokens": [
        said("Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        said("Use max_completion_tokens for this model."),
        Fault(422, body={"detail": forbidden("max_tokens")}),
    ],
    "system": [
        said("Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        said("System role not supported"),
        said("Conversation roles must alternate user/assistant/user/assistant/...", 500),
        said("Only user and assistant roles are supported!"),
        said("This model doesn't support system messages."),
        Fault(400, body=[{"error": {"message": "Developer instruction is not enabled for models/gemma"}}]),
    ],
    "tools": [
        said("registry.ollama.ai/library/gemma3:1b does not support tools"),
        said('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        said("tools param requires --jinja flag", 500),
        said("No endpoints found that support tool use.", 404),
        said("`tool calling` is not supported with this model"),
        said("deepseek-reasoner does not support Function Calling"),
        Fault(400, body={"object": "error", "message": "Function calling is not enabled for this model"}),
        Fault(422, body={"detail": forbidden("tools")}),
    ],
}


@pytest.mark.parametrize(
    ("part", "refusal"), [(part, one) for part, some in REFUSALS.items() for one in some]
)
async def test_only_the_refused_part_changes_once_and_that_is_noted(model_server, part, refusal):
    model_server.respond_with(lambda request: refusal if part in parts(request) else None)
    first, second = [await chat(MODEL, TALK, tools=TOOLS) for _ in range(2)]
    refused, taken, later = model_server.requests
    assert parts(refused) - parts(taken) == {part} and later.body == taken.body
    assert "Be brief." in taken.prompt and "Hello" in taken.prompt
    assert first.notes == second.notes and len(first.notes) == 1 and part in first.notes[0]
    assert 50000 in (taken.body.get("max_tokens"), taken.body.get("max_completion_tokens"))


async def test_an_older_server_gets_the_older_name_of_the_limit(model_server):
    model_server.queue(said("Unrecognized request argument supplied: max_completion_tokens"))
    await chat(ModelBinding("openai/a", model_server.base_url), "Hello")
    assert model_server.requests[1].body.keys() == {"model", "messages", "max_tokens"}


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: 50000. This model supports at most 8192 completion tokens.",
        "max_tokens: 50000 > 8192, which is the maximum allowed number of output tokens for claude-20250514",
        "`max_tokens` must be less than or equal to `8192`, the maximum is below the context_window",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8,192]",
        "It has a maxOutputTokens value of 50000 but the supported range is from 1 to 8193 (exclusive).",
    ],
)
async def test_a_limit_above_the_models_is_lowered_to_it(model_server, model, message):
    model_server.respond_with(lambda request: said(message) if request.body["max_tokens"] > 8192 else None)
    assert "lowered to 8192" in (await chat(model, "Hello", max_tokens=50000)).notes[0]
    assert not (await chat(model, "Hello", max_tokens=300)).notes
    assert [request.body["max_tokens"] for request in model_server.requests] == [50000, 8192, 300]


@pytest.mark.parametrize(("settings", "effort"), [("", None), ("[reasoning_effort=high]", "high")])
async def test_effort_is_turned_off_only_for_calls_with_tools(model_server, settings, effort):
    def respond(request):
        if "tools" in request.body and request.body.get("reasoning_effort") != "none":
            return said(NEEDS_NO_EFFORT, param="reasoning_effort")
        return None

    model_server.respond_with(respond)
    replies = [await chat(f"custom/a{settings}", "Hello", tools=tools) for tools in (TOOLS, TOOLS, ())]
    sent = [
        (request.body.get("reasoning_effort"), "tools" in request.body) for request in model_server.requests
    ]
    assert sent == [(effort, True), ("none", True), ("none", True), (effort, False)]
    assert "reasoning_effort=none" in replies[1].notes[0] and not replies[2].notes


async def test_a_server_that_refuses_everything_is_met_step_by_step(model_server, offer, monkeypatch):
    monkeypatch.setenv("POC_MODEL_ATTEMPTS", "1")
    refusals = {part: some[0] for part, some in REFUSALS.items()}
    model_server.respond_with(lambda r: next((refusals[p] for p in refusals if p in parts(r)), {"price": 5}))
    first, second = [await chat(MODEL, TALK, tools=TOOLS, schema=offer) for _ in range(2)]
    assert (first.data, len(first.attempts), len(second.attempts), len(second.notes)) == (
        {"price": 5},
        7,
        1,
        6,
    )
    assert parts(model_server.requests[-1]) == {"model", "messages", "max_completion_tokens", "user"}


async def test_tools_are_kept_when_they_are_refused_only_beside_a_schema(model_server, offer):
    refusal = said("Function calling with a response mime type: 'application/json' is unsupported")
    model_server.queue(refusal, {"price": 5})
    await chat("custom/a", "Hello", tools=TOOLS, schema=offer)
    assert parts(model_server.requests[1]) & {"tools", "response_format"} == {"tools"}


@pytest.mark.parametrize(
    "message",
    [
        "Invalid schema for function 'note': array schema missing items. tools[0].function.parameters",
        "messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
        "System message must be at the beginning.",
    ],
)
async def test_a_mistake_in_the_request_is_not_adapted_away(model_server, failure, message):
    model_server.respond_with(lambda request: said(message))
    error = await failure(MODEL, TALK, tools=TOOLS)
    assert (error.kind, len(error.attempts)) == ("bad_request", 1)


async def test_a_change_that_did_not_help_is_forgotten_and_none_spreads(model_server, failure):
    model_server.queue(*[said("The temperature sensor broke.")] * 2, "Hi.", said("No temperature."))
    await failure("custom/a", temperature=0)
    for name, temperature in (("a", 0), ("a", 0), ("b", 0), ("a", 1)):
        await chat(f"custom/{name}", "Hello", temperature=temperature)
    assert [r.body.get("temperature") for r in model_server.requests] == [0, None, 0, 0, None, 0, 1]


async def test_a_setting_that_a_plugins_provider_does_not_send_is_reported():
    class Plain:
        async def chat(self, request):
            return Completion(f"{request.temperature} {request.reasoning_effort} {request.extra_body}")

    hook = poc.hookimpl(lambda: [ProviderSpec("mine", lambda endpoint: Plain())])
    with poc.plugins.using(mine=SimpleNamespace(poc_providers=hook)):
        reply = await chat(MODEL.replace("custom", "mine"), "Hello")
    assert reply.text == "0.0 None {}"
    assert [note.split()[0] for note in reply.notes] == ["reasoning_effort=high", "top_k"]
