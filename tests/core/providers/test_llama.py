"""Against a real llama.cpp, which `.ci/llama` starts. Its model is tiny, so only the protocol is judged."""

import json
import os

import pytest

import poc
from poc.providers import ModelBinding, ProviderError, chat
from tests.core.doors import DOORS

URL = os.environ.get("STRATEGIST_TEST_LLAMA_URL", "")
YES_OR_NO = {
    "type": "object",
    "properties": {"answer": {"type": "string", "enum": ["yes", "no"]}},
    "required": ["answer"],
    "additionalProperties": False,
}

pytestmark = pytest.mark.skipif(not URL, reason="STRATEGIST_TEST_LLAMA_URL is not set; see .ci/llama")
both = pytest.mark.parametrize("provider", ["custom", "anthropic"])


def llama(provider):
    return ModelBinding(f"{provider}/smol", base_url=f"{URL}/v1")


@both
async def test_text_comes_back_with_the_servers_token_counts(provider):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Say hello."}]
    first, again = [await chat(llama(provider), messages, max_tokens=4, allow_truncated=True) for _ in "12"]
    assert first.text and 0 < first.output_tokens <= 4 and "estimated" not in first.attempts[0]
    # The second prompt is read from the server's cache, which Anthropic's format counts apart.
    assert first.input_tokens == again.input_tokens > 10


@both
async def test_a_reply_cut_at_the_limit_is_truncated(provider, failure):
    error = await failure(llama(provider), "Write a long story about the sea.", max_tokens=2)
    assert (error.kind, len(error.attempts)) == ("truncated", 1)


@both
async def test_an_overlong_prompt_is_not_sent_again(provider, failure):
    error = await failure(llama(provider), "word " * 6000)
    assert (error.kind, len(error.attempts)) == ("context_length", 1)


async def test_an_enforced_schema_gives_data():
    reply = await chat(llama("custom"), "Is the sea wet?", schema=YES_OR_NO, max_tokens=60, temperature=0)
    assert reply.data in ({"answer": "yes"}, {"answer": "no"})


async def test_a_schema_that_the_server_ignores_is_still_checked():
    unguessable = YES_OR_NO | {"properties": {"answer": {"type": "string", "minLength": 500}}}
    with pytest.raises(ProviderError) as caught:
        await chat(llama("anthropic"), "Is the sea wet?", schema=unguessable, max_tokens=6)
    assert caught.value.kind in ("malformed", "truncated") and caught.value.attempts[0]["output_tokens"]


def test_a_real_tool_call_becomes_a_move(monkeypatch):
    monkeypatch.setenv("CUSTOM_BASE_URL", f"{URL}/v1")
    # A model this small calls a tool only when it has to, and then does not stop at one.
    forced = json.dumps({"tool_choice": "required", "parallel_tool_calls": False})
    arm = f"llm[model=custom/smol,tools=on,temperature=0,max_tokens=100,extra_body={forced}]"
    episode = poc.make(DOORS, players={"guest": arm})
    (turn,) = episode.step().turns()
    note = turn.notes["guest"]
    made = note["meta"]["tool_calls"][-1]
    assert (made["name"], made["arguments"]) == ("open_door", turn.moves["guest"])
    assert not any(call.get("notes") for call in note["calls"]), "The tools went through the prompt."
    assert poc.replay(episode.record()).done
