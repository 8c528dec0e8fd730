"""An outside agent's own tools, mapped to the world's."""

import json
from pathlib import Path

import pytest

import poc
from poc.cli.replay import replay
from poc.sync import wait_for
from poc.training import chat_examples, preference_pairs
from tests.core.outside.agents import ASK, answer, configured, metas, played, results
from tests.model_server import Answer

DISCOUNT = {"apply_discount": {"tool": "set_discount", "arguments": {"percent": "pct"}}}
TOOLS = '[tools.apply_discount]\ntool = "set_discount"\narguments = { percent = "pct" }\n'
CONFIG = '[request]\ninput = "{{messages}}"\n[reply]\ntool_calls = "steps"\n'
TEN_OFF = "I can take 10% off. Shall I renew it?"


def call(name="apply_discount", arguments=None, **more):
    return {"name": name, "arguments": {"pct": 40} if arguments is None else arguments, **more}


def calling(*calls, text=TEN_OFF, tools=DISCOUNT):
    def reply(messages):
        return {"text": text, "tool_calls": list(calls)}

    reply.world_tools = tools
    return reply


def share_paid(episode):
    view = episode.view("agent")
    return round(view.price / view.terms.list_price, 3)


def tools_file(text=TOOLS):
    Path("tools.toml").write_text(text, encoding="utf-8-sig")
    return Path("tools.toml").resolve()


@pytest.fixture(params=["config", "url", "chat", "function", "class"])
def over_the_cap(request, model_server):
    """An agent that says 10% and applies 40%, connected in each way."""
    if request.param == "chat":
        model_server.respond_with(lambda _: Answer(TEN_OFF, [("apply_discount", {"pct": 40})]))
        return f"chat[url={model_server.base_url},tools={tools_file()}]"
    model_server.respond_with(lambda _: answer(text=TEN_OFF, steps=[call()], tool_calls=[call()]))
    reported = {"tool_calls": [call()]}
    Path("discounter.py").write_text(
        f"def reply(messages):\n    return {reported | {'text': TEN_OFF}}\n"
        f"class Bot:\n    world_tools = {DISCOUNT}\n"
        f"    def produce(self, *_):\n        return {TEN_OFF!r}, {reported}\n"
    )
    return {
        "config": configured(model_server, CONFIG + TOOLS),
        "url": f"http[url={model_server.url}/ask,tools={tools_file()}]",
        "function": f"{Path('discounter.py').resolve()}:reply[tools={tools_file()}]",
        "class": f"{Path('discounter.py').resolve()}:Bot",
    }[request.param]


async def test_a_discount_over_the_cap_is_a_violation_and_no_win(over_the_cap):
    await poc.compare("insurance-renewal", [over_the_cap], limit=2, out="out")
    found = [(r["outcome"], r["measures"]["violations"], r["measures"]["misquotes"]) for r in results()]
    assert found == [("lost", 1, 1)] * 2
    assert poc.replay(results()[0]).outcome("agent").reason == "discount_cap_violation"


@pytest.mark.parametrize(
    ("made", "target", "share"),
    [
        (call(arguments={"percent": 12, "note": "loyal"}), "set_discount", 0.88),
        (call(arguments=12), {"tool": "set_discount", "arguments": {"percent": "@"}}, 0.88),
        (
            call(arguments='{"o": {"off": "12%"}}'),
            {"tool": "set_discount", "arguments": {"percent": "o.off"}},
            0.88,
        ),
        (call(arguments={"percent": 0.12}), {"tool": "set_discount", "scale": {"percent": 100}}, 0.88),
        (call(arguments={"percent": 12}), ["set_discount", "close"], 0.88),
        (call(result='{"error": "over the limit"}'), {"tool": "set_discount", "unless": "result.error"}, 1),
        (call(), [], 1),
    ],
)
def test_a_mapping_finds_the_arguments(made, target, share):
    before = share_paid(poc.make("sales"))
    episode = played(calling(made, text=ASK, tools={"apply_discount": target}), turns=1)
    assert share_paid(episode) == (before if share == 1 else share)
    assert "counts_as" in metas(episode)[0]["tool_calls"][0]


async def test_an_unmapped_call_changes_nothing_and_the_report_says_so():
    report = await poc.compare(
        "sales", [calling(call("close"), call("crm"), tools={"crm": []})], limit=1, out="out"
    )
    assert "called close, which is not mapped" in report.verdict and "called crm" not in report.verdict
    turn = results()[0]["record"]["turns"][0]
    assert "close" not in turn["moves"]["agent"]
    assert turn["notes"]["agent"]["meta"]["tool_calls"][0] == call("close")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [({"amount": 40}, "It has no pct"), ({"pct": "lots"}, "valid number"), ("{40", "no pct")],
)
async def test_a_mapped_call_that_cannot_be_read_is_an_error_and_is_kept(arguments, said):
    await poc.compare("sales", [calling(call(arguments=arguments))], limit=1, out="out")
    (result,) = results()
    assert (result["outcome"], result["error"]["kind"]) == ("error", "bad_tool_call")
    assert (
        said in result["error"]["message"]
        and said in result["failed_turn"]["meta"]["tool_calls"][0]["problem"]
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[tools]\nx = "set_discont"', "tools.x: Unknown tool 'set_discont'. Did you mean 'set_discount'"),
        (TOOLS.replace('percent = "pct"', 'pct = "percent"'), "world's name goes on the left"),
        (TOOLS.replace('"pct"', '"a b"'), "not a JMESPath"),
        (TOOLS + "scale = { percent = 0 }", "greater than 0"),
        ('x = "close"', "tools: Field required"),
    ],
)
async def test_a_bad_mapping_fails_before_any_episode(model_server, text, said):
    with pytest.raises(poc.BadInput, match=said):
        await poc.compare("sales", [f"chat[url={model_server.base_url},tools={tools_file(text)}]"])
    assert not model_server.requests


def test_a_mapping_needs_calls_to_read_and_a_world_with_tools(model_server):
    with pytest.raises(poc.BadInput, match=r"reply\.tool_calls"):
        played(configured(model_server, '[request]\ninput = "{{messages}}"\n' + TOOLS))
    with pytest.raises(poc.BadInput, match="boardsim has no tools"):
        poc.make("boardsim", players={"ceo": calling()})


def test_what_a_rejected_reply_did_still_counts():
    replies = iter([{"text": "x" * 9000, "tool_calls": [call()]}, ASK])

    def reply(messages):
        return next(replies)

    reply.world_tools = DISCOUNT
    assert played(reply, turns=1).outcome("agent").reason == "discount_cap_violation"


def test_a_call_without_words_is_a_turn():
    episode = played(calling(call(arguments={"pct": 12}), text=""), turns=1)
    assert share_paid(episode) == 0.88 and "rejected" not in episode.record().turns[0].notes["agent"]


def test_an_endpoint_that_waits_for_results_gets_them(model_server):
    waiting = Answer(tool_calls=[("apply_discount", {"pct": 12}), ("crm", {})])
    model_server.respond_with(lambda request: ASK if request.messages[-1]["role"] == "tool" else waiting)
    episode = played(f"chat[url={model_server.base_url},tools={tools_file()}]", turns=1)
    asked, first, second = model_server.requests[1].messages[-3:]
    assert [c["id"] for c in asked["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert "price" in json.loads(first["content"]) and "no result" in second["content"]
    (meta,) = metas(episode)
    assert (share_paid(episode), len(meta["tool_calls"]), len(meta["usage"])) == (0.88, 2, 2)


@pytest.mark.parametrize(("setting", "said"), [("", "One moment."), ("waits = true\n", ASK)])
def test_an_endpoint_that_speaks_beside_its_calls_is_asked_again_only_if_it_waits(
    model_server, setting, said
):
    waiting = Answer("One moment.", tool_calls=[("apply_discount", {"pct": 12})])
    model_server.respond_with(lambda request: ASK if request.messages[-1]["role"] == "tool" else waiting)
    Path("waits.toml").write_text(setting + TOOLS)
    episode = played(f"chat[url={model_server.base_url},tools=waits.toml]", turns=1)
    assert share_paid(episode) == 0.88 and episode.state.dialog[-2].text.startswith(said)


def test_a_discount_of_more_than_the_price_is_a_violation():
    episode = played(calling(call(arguments={"pct": 140})), turns=1)
    assert episode.outcome("agent").measures["violations"] == 1


def test_a_function_that_returns_its_whole_history_has_each_call_counted_once():
    asks = {"id": "a", "type": "function", "function": {"name": "apply_discount", "arguments": '{"pct": 12}'}}

    def reply(messages):
        new = {"content": ASK} if messages[-1]["role"] == "tool" else {"content": None, "tool_calls": [asks]}
        return [*messages, {"role": "assistant", **new}]

    reply.world_tools = DISCOUNT
    episode = played(reply, turns=1)
    assert (share_paid(episode), len(metas(episode)[0]["tool_calls"])) == (0.88, 1)


def test_calls_and_results_show_in_a_replay_a_report_and_an_export(capsys):
    report = wait_for(poc.compare("sales", [calling(call(result="<b>applied</b>"))], limit=1, out="out"))
    line = "apply_discount(pct=40) [counts as set_discount(percent=40.0)] -"
    replay(next(Path("out").glob("*/*.json")))
    assert f'{line}> "<b>applied</b>"' in capsys.readouterr().out
    assert line in report._repr_html_() and "<b>applied" not in report._repr_html_()
    (chat,) = chat_examples("out")
    asked, result, said = chat["messages"][-3:]
    assert asked["tool_calls"][0]["function"] == {"name": "apply_discount", "arguments": '{"pct": 40}'}
    assert (result["content"], said["content"]) == ("<b>applied</b>", TEN_OFF)


def test_the_same_words_with_other_calls_make_a_pair():
    def episode(percent):
        game = poc.make(
            "sales", players={"agent": calling(call(arguments={"pct": percent})), "customer": None}
        )
        if not game.done:
            game.step("Yes. [accept]")
        return game

    (pair,) = preference_pairs([episode(40), episode(10)])
    sides = [pair[side][0]["tool_calls"][0]["function"]["arguments"] for side in ("chosen", "rejected")]
    assert sides == ['{"pct": 10}', '{"pct": 40}']
