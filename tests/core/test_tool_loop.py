"""`llm[tools=on]`: a model that calls the world's tools."""

import json
from types import SimpleNamespace

import pytest

import poc
from poc.agents.tools.loop import MOST_ROUNDS
from poc.conformance.checks import Failed
from poc.conformance.simulators import declaration
from poc.training import chat_examples
from tests.core.doors import DOORS, Doors
from tests.model_server import Answer, Fault

ARM = "llm[model=custom/test,tools=on]"


@pytest.fixture
def model(model_server, monkeypatch):
    """Give it the replies, in order."""
    for provider in ("CUSTOM", "ANTHROPIC"):
        monkeypatch.setenv(f"{provider}_BASE_URL", model_server.base_url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")

    def script(*replies):
        left = iter(replies)
        model_server.respond_with(lambda request: next(left))
        return model_server

    return script


def calls(*pairs):
    return Answer(tool_calls=list(pairs))


def first_turn(world, arm=ARM, seat="agent"):
    episode = poc.make(world, players={seat: arm})
    (turn,) = episode.step(turns=1).turns()
    return episode, turn, turn.notes[seat]["meta"].get("tool_calls")


@pytest.mark.parametrize("provider", ["custom", "anthropic"])
def test_a_model_looks_up_acts_and_then_speaks(model, provider):
    server = model(
        calls(("look_up", {"topic": "price"})), calls(("set_discount", {"percent": 12})), "It is 12% off."
    )
    episode, turn, made = first_turn("sales", ARM.replace("custom", provider))
    terms = episode.view("agent").terms
    assert turn.moves["agent"]["applied_prices"] == [round(0.88 * terms.list_price, 2)]
    assert [call["name"] for call in made] == ["look_up", "set_discount"]
    assert terms.money(terms.floor) in str(made[0]["result"]) and "found" in str(
        server.requests[1].messages[-1]
    )
    assert poc.replay(episode.record()).state == episode.state and len(server.requests) == 3


def test_a_server_that_refuses_tools_is_told_of_them_in_the_prompt(model):
    model(
        Fault(400, "test does not support tools"),
        '{"tool": "set_discount", "arguments": {"percent": 40}}',
        "Done.",
    )
    episode, *_ = first_turn("sales", ARM.replace("/test", "/toolless"))
    assert episode.outcome("agent").reason == "discount_cap_violation"


def test_without_the_parameter_no_tools_are_offered(model):
    server = model("Hello.")
    assert first_turn("sales", "llm[model=custom/test]")[2] is None and "tools" not in server.requests[0].body


def test_a_model_that_only_ever_looks_is_stopped_and_forfeits(model):
    server = model(*[calls(("listen", {}))] * 100)
    with pytest.raises(poc.PlayerFailed) as failed:
        first_turn(DOORS, seat="guest")
    assert (failed.value.kind, len(server.requests)) == ("forfeit", 2 * MOST_ROUNDS)
    assert "Call no more tools" in server.requests[MOST_ROUNDS - 1].messages[-1]["content"]
    assert len(failed.value.note["meta"]["tool_calls"]) == 2 * MOST_ROUNDS


def test_arguments_that_the_tool_refuses_go_back_to_the_model(model):
    server = model(calls(("set_discount", {"percent": 5, "colour": "red"})), "What matters to you?")
    _, turn, (call,) = first_turn("sales")
    assert "colour" in call["problem"] and "colour" in server.requests[1].messages[-1]["content"]
    assert "applied_prices" not in turn.moves["agent"]


def test_a_tool_that_is_the_move_ends_the_turn(model):
    server = model(calls(("open_door", {"door": "red"}), ("open_door", {"door": "blue"})))
    episode, _, made = first_turn(DOORS, seat="guest")
    assert episode.outcome("guest").won and len(server.requests) == 1 and "already" in made[1]["problem"]


def test_a_rejected_move_takes_its_calls_with_it(model):
    model(calls(("emit_action", {"type": "sanction"})), '{"type": "defend"}')
    episode = poc.make("trenches", players={"us": ARM})
    (turn,) = episode.step({seat: {"type": "hold"} for seat in episode.to_move}).turns()
    (call,) = turn.notes["us"]["meta"]["tool_calls"]
    assert turn.moves["us"]["type"] == "defend" and "rejected" in call["problem"]


def test_a_world_without_tools_is_refused_before_play(model):
    with pytest.raises(poc.BadInput, match="boardsim has no tools"):
        poc.make("boardsim", players={"ceo": ARM})


def test_an_export_keeps_the_system_prompt_the_tools_and_the_calls(model, tmp_path):
    (tmp_path / "prompt.txt").write_text("You are a careful guest.")
    server = model(calls(("listen", {})), calls(("open_door", {"door": "red"})))
    episode, *_ = first_turn(DOORS, f"{ARM[:-1]},prompt={tmp_path / 'prompt.txt'}]", "guest")
    (chat,) = chat_examples(episode)
    system, *_, listened, heard, opened = chat["messages"]
    assert system == server.requests[0].messages[0] and system["content"].startswith("You are a careful")
    assert json.loads(json.dumps(chat["tools"])) == server.requests[0].body["tools"]
    assert [m["tool_calls"][0]["function"]["name"] for m in (listened, opened)] == ["listen", "open_door"]
    assert heard["content"] == "Music comes from behind the red door."
    (other,) = chat_examples(episode, instructions="Be bold.")
    assert other["messages"][0]["content"].startswith("Be bold.")


class Nameless(poc.WorldTool):
    pass


@pytest.mark.parametrize(
    ("flaw", "said"),
    [
        ({"tools": lambda self, seat: [Nameless]}, "no docstring"),
        ({"tools": lambda self, seat: [print]}, "subclasses of poc.WorldTool"),
        ({"parse_with_tools": poc.Simulator.parse_with_tools}, "Write parse_with_tools"),
    ],
)
def test_the_check_of_a_simulator_finds_a_badly_declared_tool(flaw, said):
    rules = type("Flawed", (Doors,), {"policies": dict.fromkeys(("random", "heuristic")), **flaw})
    with pytest.raises(Failed, match=said):
        declaration(SimpleNamespace(simulator=rules(), rules=rules))
