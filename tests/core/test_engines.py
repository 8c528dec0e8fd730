import json
from pathlib import Path

import pytest

import poc
from poc.providers import ModelBinding, ModelSession
from tests.core.outside.agents import results
from tests.model_server import Drop, Fault

pytestmark = pytest.mark.usefixtures("examples")


def test_the_llm_engine_plays_an_installed_simulator_and_sees_only_its_own_card(model_server, poc_cli):
    model_server.respond_with(lambda request: "BET" if '"your_card": "king"' in request.prompt else "I pass.")
    Path("careful.txt").write_text("\ufeffBet only on kings.", encoding="utf-8")
    ran = poc_cli("run", "kuhn", "llm[model=custom/test,prompt=careful.txt]", "--limit", 12, "--out", "out")
    assert ran.code == 0
    for result in results():
        card = poc.replay(result, turn=0).view("first").card
        assert result["record"]["turns"][0]["said"] == {"first": "BET" if card == "king" else "PASS"}
        assert result["played_by"]["first"] == "model custom/test"
    assert sum(result["usage"]["calls"] for result in results()) == len(model_server.requests)
    for request in model_server.requests:
        assert request.prompt.startswith("Bet only on kings.")
        situation = request.prompt.partition("# Situation")[2]
        assert sum(card in situation for card in ("jack", "queen", "king")) == 1


def test_the_llm_engine_sends_strictly_alternating_roles(model_server):
    poc.make("sales").suggest("agent", "llm[model=custom/test]")
    roles = [message["role"] for message in model_server.requests[0].messages]
    assert len(roles) > 3
    assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]


async def test_a_comparison_takes_its_models_url_from_the_sessions_binding(model_server, monkeypatch):
    monkeypatch.delenv("CUSTOM_BASE_URL")
    model_server.respond_with(lambda request: "bet")
    session = ModelSession(ModelBinding("custom/test", base_url=model_server.base_url))
    report = await poc.compare("kuhn", ["llm"], limit=2, model=session)
    assert report.to_dict()["scores"]["llm"]["n"] == 2


def test_an_edited_prompt_is_another_setup(model_server, poc_cli):
    model_server.respond_with(lambda request: "bet")
    command = ["run", "kuhn", "llm[prompt=p.txt]", "--model", "custom/test", "--limit", 1]
    Path("p.txt").write_text("one")
    assert poc_cli(*command).code == 0
    Path("p.txt").write_text("two")
    assert "different setup" in poc_cli(*command).err


def test_the_http_engine_posts_each_turn_with_its_token(model_server, monkeypatch, poc_cli):
    monkeypatch.setenv("AGENT_TOKEN", "s3cret")
    model_server.respond_with(lambda request: Fault(200, body={"text": "bet", "meta": {"v": 2}}))
    arm = f"http[url={model_server.url}/reply,token_env=AGENT_TOKEN]"
    assert poc_cli("run", "kuhn", arm, "--limit", 1, "--out", "out").code == 0
    (request,), (result,) = model_server.requests, results()
    assert request.key == "s3cret"
    assert set(request.body) == {"opp_meta", "dialog_history", "business_rules", "conversation_id"}
    assert result["record"]["turns"][0]["notes"]["first"]["meta"] == {"v": 2}
    assert "s3cret" not in json.dumps(result)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Fault(503), "status 503"),
        (Fault(200, body=b"<html>"), "must answer with JSON"),
        (Fault(200, body=b"x" * 2**21), "1 MiB"),
        (Drop(), "could not be reached"),
    ],
)
def test_a_deployed_agents_fault_is_an_error_and_is_not_sent_twice(model_server, poc_cli, answer, cause):
    model_server.queue(answer)
    assert poc_cli("run", "kuhn", f"http[url={model_server.url}]", "--limit", 1, "--out", "out").code == 3
    assert cause in results()[0]["error"]["message"]
    assert len(model_server.requests) == 1


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        ("llm", "needs a model"),
        ("llm[model=openai/gpt]", "OPENAI_API_KEY"),
        ("llm[model=custom/x,prompt=absent.txt]", "Cannot read absent.txt"),
        ("llm[modle=custom/x]", "Did you mean 'model'"),
        ("http", "needs an address"),
        ("http[url=http://me:pw@localhost]", "no password"),
        ("http[url=http://localhost,token_env=UNSET]", "must be set"),
        ("random[x=1]", "takes no parameters"),
        ("llm[model", "Cannot read the arm"),
        ("absent.py:Engine", "no file absent.py"),
    ],
)
def test_an_arm_that_cannot_play_is_refused_before_anything_is_written(poc_cli, arm, cause):
    ran = poc_cli("run", "kuhn", "heuristic", arm)
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
    assert not list(Path().iterdir())
