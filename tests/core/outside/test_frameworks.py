"""The framework examples play against a loopback model, in a process that the socket guard covers."""

import json
import os
import subprocess
import sys

import pytest

from tests.core.outside.agents import ASK, answer, results
from tests.fixtures import EXAMPLES
from tests.model_server import ModelServer

FILES = sorted((EXAMPLES / "frameworks").glob("*.py"))
TOPIC = {"topic": "claims"}
CALL = {"name": "look_up", "arguments": json.dumps(TOPIC)}


def model(request):
    """Calls the tool, and answers once it has the result. The Agents SDK speaks the Responses API."""
    history = request.body.get("input") or request.messages
    has_result = "five days" in json.dumps(history[-1])
    if not request.path.endswith("/responses"):
        call = {"id": "c", "type": "function", "function": CALL}
        message = {"role": "assistant"} | ({"content": ASK} if has_result else {"tool_calls": [call]})
        choice = {"index": 0, "message": message, "finish_reason": "stop" if has_result else "tool_calls"}
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        return answer(
            id="r", object="chat.completion", created=1, model="test", choices=[choice], usage=usage
        )
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ASK}]}
    call = {"type": "function_call", "call_id": "c"} | CALL
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    output = [{"id": "1", "status": "completed"} | (said if has_result else call)]
    return answer(id="r", object="response", model="test", status="completed", output=output, usage=usage)


def test_each_example_plays_and_reports_its_tool_calls_and_usage(warm_python):
    with ModelServer() as server:
        server.respond_with(model)
        env = {"OPENAI_BASE_URL": server.base_url, "OPENAI_API_KEY": "test"}
        # Tracing is asked for, and aimed here, so that an example which left it on would be seen.
        env |= {"LANGSMITH_TRACING": "true", "LANGSMITH_ENDPOINT": server.url, "LANGSMITH_API_KEY": "test"}
        arms = [f"{file}:reply" for file in FILES]
        command = ["run", "sales", *arms, "--limit", "1", "--option", "max_turns=2", "--out", "out"]
        ran = subprocess.run(
            [sys.executable, "-m", "poc", *command], env=os.environ | env, capture_output=True, text=True
        )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "loopback only" not in ran.stderr
    assert {request.path for request in server.requests} == {"/v1/responses", "/v1/chat/completions"}
    assert all("Maximum discount" in json.dumps(request.body) for request in server.requests)
    call = {"name": "look_up", "arguments": TOPIC, "result": "On claims: claims are paid within five days."}
    assert len(results()) == len(FILES) == 3
    for result in results():
        turns = [(turn["agent_text"], turn["agent_meta"]["tool_calls"]) for turn in result["turns"]]
        used = result["usage_by_seat"]["agent"]
        assert turns == [(ASK, [call])] * 2
        assert (used["calls"], used["input_tokens"], used["output_tokens"]) == (4, 40, 20)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_an_example_is_under_25_lines(file):
    assert len(file.read_text().splitlines()) < 25
