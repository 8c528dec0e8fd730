import asyncio
import threading
from pathlib import Path

import pytest

import poc
from tests.core.outside.agents import ASK, metas, played

CALL = {"id": "1", "function": {"name": "crm", "arguments": '{"id": 3}'}}
RECORDED = {"name": "crm", "arguments": {"id": 3}}


@pytest.mark.parametrize(
    "source",
    [
        "def reply(messages): return say(messages)",
        "async def reply(history): return say(history)",
        "reply = lambda messages: say(messages)",
        "def reply(messages): yield from say(messages)",
        "def reply(messages): yield from (None, say(messages), None)",
        "async def reply(messages, context, conversation_id): yield say(messages)",
    ],
)
def test_a_function_in_a_file_gets_the_messages(source):
    Path("bot.py").write_text(f"say = lambda messages: 'You said: ' + messages[-1]['content']\n{source}")
    heard = poc.make("sales").prompt("agent").dialog_history[-1]["text"]
    assert played("bot.py:reply", 1).record().turns[0].said == {"agent": f"You said: {heard}"}


def test_a_function_gets_what_it_asks_for_and_its_own_parameters():
    Path("bot.py").write_text(
        "def reply(messages, context, conversation_id, tone, n=1):\n"
        "    return 'Hello.', dict(context=context, id=conversation_id, tone=tone, n=n)"
    )
    first, second = metas(played("bot.py:reply[tone=warm,n=2]"))
    assert first == second
    assert (first["tone"], first["n"]) == ("warm", 2)
    assert poc.make("sales").prompt("agent").business_rules in first["context"]
    for arm, cause in (
        ("bot.py:reply", "needs a value for tone"),
        ("bot.py:reply[ton=a]", "Did you mean 'tone'"),
    ):
        with pytest.raises(poc.BadInput, match=cause):
            played(arm)


@pytest.mark.parametrize(
    ("returned", "calls"),
    [
        ({"text": ASK, "tool_calls": [{"name": "crm", "args": {"id": 3}}]}, [RECORDED]),
        ((ASK, {"tool_calls": [CALL]}), [RECORDED]),
        ({"role": "assistant", "content": [{"type": "text", "text": ASK}], "tool_calls": [CALL]}, [RECORDED]),
        ({"choices": [{"message": {"content": ASK, "tool_calls": [CALL]}}]}, [RECORDED]),
        (
            [
                {"role": "assistant", "content": "Earlier.", "tool_calls": [CALL]},
                {"role": "user", "content": "Hm."},
                {"role": "assistant", "content": None, "tool_calls": [CALL]},
                {"role": "tool", "tool_call_id": "1", "content": "gold"},
                {"role": "assistant", "content": ASK},
            ],
            [RECORDED | {"result": "gold"}],
        ),
    ],
)
def test_the_tool_calls_that_it_returns_are_recorded(returned, calls):
    episode = played(lambda messages: returned, 1)
    assert (episode.record().turns[0].said, metas(episode)) == ({"agent": ASK}, [{"tool_calls": calls}])


@pytest.mark.parametrize("returned", [None, 7, object(), {"answer": ASK}])
def test_anything_else_is_an_error_that_says_what_to_return(returned):
    with pytest.raises(poc.PlayerFailed, match=r"\(crash\).*Return text"):
        played(lambda messages: returned)


def test_chunks_that_are_not_text_are_an_error_and_never_said():
    def reply(messages):
        yield {"content": ASK}

    with pytest.raises(poc.PlayerFailed, match=r"yielded dict .* Yield only text"):
        played(reply)


@pytest.mark.parametrize("name", ["reply", "Bot"])
def test_off_turns_a_switch_off_and_stays_a_word_elsewhere(name):
    Path("bot.py").write_text(
        "def reply(messages, a: bool, b=True, c=''): return 'Hello.', dict(got=[a, b, c])\n"
        "class Bot:\n"
        "    def __init__(self, a: bool, b=True, c=''): self.got = [a, b, c]\n"
        "    def produce(self, *prompt): return 'Hello.', dict(got=self.got)\n"
    )
    assert metas(played(f"bot.py:{name}[a=off,b=No,c=off]", 1)) == [{"got": [False, False, "off"]}]


def test_a_file_that_was_interrupted_while_loading_is_loaded_again():
    Path("bot.py").write_text(
        "import os\nif os.path.exists('stop'): raise KeyboardInterrupt\ndef reply(messages): return 'Hello.'"
    )
    Path("stop").touch()
    with pytest.raises(KeyboardInterrupt):
        played("bot.py:reply")
    Path("stop").unlink()
    assert played("bot.py:reply", 1).record().turns[0].said == {"agent": "Hello."}


async def test_sync_functions_run_side_by_side():
    together = threading.Barrier(4, timeout=20)

    def reply(messages):
        together.wait()
        return ASK

    assert (await poc.compare("sales", [reply], limit=4, max_turns=1)).errors == 0


def test_a_factory_or_a_function_of_three_arguments_is_not_given_the_messages():
    Path("bot.py").write_text(
        "class Bot:\n"
        "    def __init__(self, word): self.word = word\n"
        "    def produce(self, *prompt): return self.word, {}\n"
        "def make(word): return Bot(word)\n"
        "def default(word='Plain.'): return Bot(word)\n"
        "async def three(meta, history=(), rules=''): return meta['company'], {}\n"
    )
    said = [
        played(f"bot.py:{name}", 1).record().turns[0].said["agent"]
        for name in ("make[word=Hi.]", "default", "three")
    ]
    assert said == ["Hi.", "Plain.", poc.make("sales").prompt("agent").opp_meta["company"]]


def test_an_edited_function_is_another_setup():
    Path("bot.py").write_text("def reply(messages): return 'One.'")
    asyncio.run(poc.compare("sales", ["bot.py:reply"], limit=1, out="out"))
    Path("bot.py").write_text("def reply(messages): return 'Two.'")
    with pytest.raises(poc.BadInput, match="the code has changed"):
        asyncio.run(poc.compare("sales", ["bot.py:reply"], limit=1, out="out"))


def test_an_agents_thinking_never_reaches_the_other_seat():
    episode = poc.make("sales", players={"agent": lambda messages: "<think>My floor is low.</think> Hello."})
    episode.step(turns=1)
    assert episode.state.dialog[-1].text == "Hello."
    with pytest.raises(poc.PlayerFailed, match="thinking and nothing else"):
        poc.make("sales", players={"agent": lambda messages: "<think>Hm.</think>"}).step(turns=1)
