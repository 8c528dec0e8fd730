import pytest

import poc
from tests.core.outside.agents import ASK, KEY, answer, metas, played, results
from tests.model_server import Answer, Fault, ModelServer


@pytest.fixture
def arm(model_server):
    return f"chat[url={model_server.base_url},model=bot]"


def test_it_gets_the_conversation_and_nothing_else(model_server, arm):
    dialog = poc.make("sales").prompt("agent").dialog_history
    played(arm)
    first, second = model_server.requests
    roles = {"agent": "assistant", "customer": "user"}
    messages = [{"role": roles[line["role"]], "content": line["text"]} for line in dialog]
    assert first.body == {"model": "bot", "messages": messages, "stream": False}
    assert second.messages[:-2] == messages
    assert first.headers["x-conversation-id"] == second.headers["x-conversation-id"]


def test_the_facts_and_terms_are_sent_on_request(model_server, arm):
    played(arm.replace("]", ",context=on]"), 1)
    system, prompt = model_server.requests[0].messages[0], poc.make("sales").prompt("agent")
    assert system["role"] == "system"
    assert prompt.business_rules in system["content"]
    assert prompt.opp_meta["company"] in system["content"]


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/v1/chat/completions"])
def test_the_url_is_a_base_or_the_whole_and_keeps_its_query(model_server, ending):
    played(f"chat[url={model_server.url}{ending}?api-version=1]", 1)
    assert model_server.requests[0].path == "/v1/chat/completions?api-version=1"


def test_tool_calls_without_text_are_recorded_and_the_agent_is_asked_again(model_server, arm):
    model_server.queue(Answer(None, [("discount", {"percent": 40})]), Answer(ASK, [("log", {})]))
    (meta,) = metas(played(arm, 1))
    assert meta["tool_calls"] == [
        {"name": "discount", "arguments": {"percent": 40}},
        {"name": "log", "arguments": {}},
    ]
    assert "The reply was empty" in model_server.requests[1].messages[-1]["content"]


def test_an_agent_that_only_ever_calls_tools_forfeits_with_its_calls_kept(model_server, arm, poc_cli):
    model_server.respond_with(lambda request: Answer(None, [("discount", {})]))
    assert poc_cli("run", "sales", arm, "--limit", 1, "--out", "out").code == 0
    (result,) = results()
    assert result["forfeit"]
    assert len(result["failed_turn"]["meta"]["tool_calls"]) == 2


def test_thinking_is_not_said(model_server, arm):
    model_server.queue(f"<think>The floor is 900.</think>{ASK}")
    assert played(arm, 1).record().turns[0].said == {"agent": ASK}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (Answer("Half a", finish="length"), "finish_reason length"),
        (Answer("<think>Hm.</think>"), "thinking and nothing else"),
        (answer(reply="Hello"), "no choices"),
        (answer(error={"message": "The graph failed."}), "The graph failed"),
        (Fault(200, body=b"data: {}", headers={"content-type": "text/event-stream"}), "stream of events"),
    ],
)
def test_an_unusable_reply_is_an_error_and_no_loss(model_server, arm, given, cause):
    model_server.respond_with(lambda request: given)
    with pytest.raises(poc.PlayerFailed, match=cause) as failed:
        played(arm)
    assert failed.value.kind != "forfeit"


def test_an_overloaded_endpoint_is_asked_again(model_server, arm):
    model_server.queue(Fault(503), ASK)
    assert played(arm, 1).record().turns[0].said == {"agent": ASK}


def test_a_refused_key_stops_the_run_and_is_not_shown(model_server, arm, poc_cli, monkeypatch):
    monkeypatch.setenv("BOT", KEY)
    model_server.respond_with(lambda request: Fault(401, f"Nobody has the key {request.key}."))
    ran = poc_cli("run", "sales", arm.replace("]", ",token_env=BOT]"), "--concurrency", 1, "--out", "out")
    assert (ran.code, len(model_server.requests)) == (3, 1)
    assert "Nobody has the key [key]" in ran.err
    assert KEY not in ran.out + ran.err + str(results())


def test_a_run_starts_only_if_the_endpoint_is_up_or_has_nothing_left_to_play(poc_cli):
    with ModelServer() as server:
        command = ["run", "sales", "baseline", f"chat[url={server.base_url}]", "--out", "out", "--limit"]
        assert poc_cli(*command, 1).code == 0
    assert poc_cli(*command, 1).code == 0
    ran = poc_cli(*command, 2)
    assert (ran.code, len(results())) == (2, 2)
    assert f"Nothing answers at {server.url}" in ran.err


def test_check_plays_two_turns_and_shows_them_without_the_key(model_server, arm, poc_cli, monkeypatch):
    monkeypatch.setenv("BOT", KEY)
    model_server.queue("First answer, then.", "Second answer, then.")
    ran = poc_cli("check", arm.replace("]", ",token_env=BOT]"))
    assert (ran.code, len(model_server.requests)) == (0, 2)
    for shown in (
        "Bearer [key]",
        model_server.requests[1].messages[-1]["content"],
        "Second answer",
        "context=on",
    ):
        assert shown in ran.out
    assert KEY not in ran.out


def test_a_failed_check_shows_the_request_and_the_servers_answer(model_server, arm, poc_cli):
    model_server.queue(Fault(400, "Unknown field."))
    ran = poc_cli("check", arm, "--json")
    found = ran.json["checks"][-1]
    assert (ran.code, found["status"]) == (1, "failed")
    assert [part["what"] for part in found["exchanges"]] == ["turn", "sent", "received"]
    assert "status 400: Unknown field." in found["message"]
