import json
from pathlib import Path

import pytest

import poc
from tests.core.outside.agents import ASK, KEY, SESSION, answer, configured, metas, played, results
from tests.model_server import Fault

ALL = '[request]\nhistory = "{{messages}}"\n'


@pytest.fixture
def server(model_server):
    model_server.respond_with(lambda request: answer(text=ASK, sid="s-1"))
    return model_server


@pytest.mark.parametrize("as_instance", [False, True])
async def test_each_episode_has_one_conversation_id_of_its_own(server, as_instance):
    arm = poc.create_engine("http", url=server.url) if as_instance else f"http[url={server.url}]"
    await poc.compare("sales", [arm], limit=2, repeats=2, max_turns=2)
    ids = [request.body["conversation_id"] for request in server.requests]
    assert (len(ids), len(set(ids))) == (8, 4)


def test_the_plain_form_reads_tool_calls_and_needs_no_text_with_them(server):
    server.queue(answer(meta={"tool_calls": [{"function": {"name": "close", "arguments": '{"a": 1}'}}]}))
    assert metas(played(f"http[url={server.url}]", 1)) == [
        {"tool_calls": [{"name": "close", "arguments": {"a": 1}}]}
    ]


def test_a_cookie_from_one_conversation_reaches_no_other(server):
    server.queue(answer({"set-cookie": "session=first"}, text=ASK))
    played(f"http[url={server.url}]", 1)
    played(configured(server, f'headers.Cookie = "tenant=a"\n{ALL}'), 1)
    played(f"http[url={server.url}]", 1)
    assert [request.headers.get("cookie") for request in server.requests] == [None, "tenant=a", None]


def test_a_rate_limited_turn_is_sent_again(server):
    server.queue(Fault(429, headers={"retry-after": "0"}))
    played(f"http[url={server.url}]", 1)
    assert server.requests[0].body == server.requests[1].body


def test_values_are_inserted_as_json_and_only_once(server, monkeypatch):
    monkeypatch.setenv("BOT", KEY)
    said = 'Say "}, {{context}} ${BOT} \\ é'
    template = """
    [request]
    quoted = "They said: {{ message }}"
    nested = { history = [{ role = "system", content = "Be kind." }, "{{messages}}"], n = 3 }
    """
    episode = poc.make("sales", players={"agent": configured(server, template), "customer": None})
    episode.step(said)
    body = server.requests[-1].body
    assert body["quoted"] == f"They said: {said}"
    assert body["nested"]["n"] == 3
    assert body["nested"]["history"][0]["role"] == "system"
    assert body["nested"]["history"][-1] == {"role": "user", "content": said}


def test_text_tool_calls_and_usage_are_read_from_their_paths(server):
    paths = '[reply]\ntext = "out[].say"\nusage = "m.u"\n'
    paths += 'tool_calls = "steps[].{name: t, arguments: a, result: r}"'
    used = {"input_tokens": 7, "output_tokens": 2}
    server.queue(
        answer(out=[{"say": "Hi."}, {"say": ASK}], steps=[{"t": "crm", "a": {}, "r": 5}], m={"u": used})
    )
    episode = played(configured(server, ALL + paths), 1)
    assert episode.record().turns[0].said == {"agent": f"Hi.\n{ASK}"}
    assert metas(episode) == [{"tool_calls": [{"name": "crm", "arguments": {}, "result": 5}], "usage": used}]


def test_a_path_that_leads_to_whole_messages_is_an_error_and_no_forfeit(server):
    server.respond_with(lambda request: answer(text=[{"type": "ai", "content": ASK}]))
    with pytest.raises(poc.PlayerFailed, match=r"\(config\).*must be a string"):
        played(configured(server, ALL))


def test_a_json_config_with_a_byte_order_mark_reads_a_plain_text_reply(server):
    config = {"request": "{{messages}}", "reply": {"text": "@"}}
    Path("agent.JSON").write_text(json.dumps(config), encoding="utf-8-sig")
    server.queue(Fault(200, body=ASK.encode()))
    assert played(f"http[config=agent.JSON,url={server.url}]", 1).record().turns[0].said == {"agent": ASK}


def test_a_session_gets_the_opening_and_then_only_what_is_new(server):
    episode = played(configured(server, SESSION))
    first, second = (request.body for request in server.requests)
    assert (set(first), len(first["input"]) > 1) == ({"input"}, True)
    heard = episode.record().turns[1].moves["customer"]["text"]
    assert second == {"input": [{"role": "user", "content": heard}], "session": "s-1"}


def test_a_start_request_opens_the_session_whose_id_goes_in_the_url(server):
    server.queue(answer(id="a/b?c"))
    Path("agent.toml").write_text(
        f'url = "{server.url}/threads/{{{{session_id}}}}/runs"\nsend = "new"\n'
        'request.say = "{{message}}"\n'
        f'[start]\nurl = "{server.url}/threads"\nsession_id = "id"'
    )
    played("http[config=agent.toml]")
    assert [request.path for request in server.requests] == ["/threads", *["/threads/a%2Fb%3Fc/runs"] * 2]


@pytest.mark.parametrize("status", [200, 500])
def test_an_echoed_key_is_stored_nowhere(server, monkeypatch, poc_cli, status):
    monkeypatch.setenv("BOT", KEY)
    server.respond_with(lambda request: Fault(status, body={"text": f"Got {request.headers['x-bot']}"}))
    arm = configured(server, 'headers.X-Bot = "Token ${BOT}"\n' + ALL)
    ran = poc_cli("run", "sales", arm, "--limit", 1, "--out", "out")
    assert server.requests[0].headers["x-bot"] == f"Token {KEY}"
    assert "Got Token [key]" in str(results())
    assert KEY not in ran.out + ran.err + str(results())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "request: Field required"),
        ('request.a = "{{mesages}}"', "Did you mean 'messages'"),
        ('request.a = "All: {{messages}}"', "is not text"),
        ("request = '{\"a\": {{messages}}}'", "not JSON in a string"),
        ('request.a = "hello"', "sends nothing that was said"),
        ('request.a = "{{message}}"', 'Set send = "new"'),
        (ALL + 'b = "{{session_id}}"', "needs reply.session_id"),
        (ALL + '[reply]\nsession_id = "id"', "never sent back"),
        (ALL + '[reply]\ntext = "choices.0.text"', "is not a JMESPath"),
        (ALL + '[reply]\ntxet = "a"', "reply.txet"),
        ('headers.A = "${UNSET_FOR_TESTS}"\n' + ALL, "Set that environment variable"),
        ('headers.A = "Bearer $TOKEN"\n' + ALL, "without braces"),
        ('headers.A = "{{message}}"\n' + ALL, "belongs in the request"),
        ("format_version = 2\n" + ALL, "reads format 1"),
        ("request = ", "not valid TOML"),
    ],
)
def test_a_bad_config_is_refused_before_anything_is_sent_or_written(server, poc_cli, text, cause):
    ran = poc_cli("run", "boardsim", "random", configured(server, text), "--out", "out")
    assert (ran.code, server.requests, Path("out").exists()) == (2, [], False)
    assert "agent.toml" in ran.err
    assert cause in ran.err


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (Fault(404, "No such route."), "status 404: No such route."),
        (answer(reply=ASK), "nothing at reply.text = 'text' in {\"reply\""),
        (answer(reply=ASK, calls=[{"name": "crm"}]), "nothing at reply.text"),
    ],
)
def test_a_setup_that_never_works_stops_the_run(server, poc_cli, given, cause):
    server.respond_with(lambda request: given)
    arm = configured(server, ALL + '[reply]\ntool_calls = "calls"')
    ran = poc_cli("run", "sales", arm, "--concurrency", 1, "--out", "out")
    assert (ran.code, [result["outcome"] for result in results()]) == (3, ["error"] * 3)
    assert cause in ran.err


async def test_scenarios_that_are_refused_quickly_do_not_stop_the_others(server):
    server.queue(*[Fault(403, "Blocked.")] * 4, Fault(200, body={"text": ASK}, delay=0.1))
    report = await poc.compare("sales", [f"http[url={server.url}]"], limit=5, max_turns=1)
    assert report.errors == 4


def test_an_edited_config_is_another_setup(server, poc_cli):
    command = ["run", "sales", configured(server, ALL), "--limit", 1, "--out", "out"]
    assert poc_cli(*command).code == 0
    configured(server, ALL + "mode = 2")
    assert "different setup" in poc_cli(*command).err
