"""How a world asks a reader during one episode."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import poc
from poc.reading import ReaderFailed, ReaderSpec, register_reader
from tests.core.reading.inn import OFFERS, RUDE, TONE, WARM, FirstLabel, Inn, add_reader, playing

every_kind = pytest.mark.parametrize("reader", ["words", "first", "first-later"])


def inputs_of(episode):
    return [turn.inputs for turn in episode.record().turns]


@every_kind
async def test_sync_and_async_readers_serve_step_and_astep(reader):
    episode = poc.make("inn", reader=reader)
    episode.step(WARM)
    await episode.astep(WARM)
    assert inputs_of(episode) == [{"tone": {"warm": 1.0}}] * 2
    assert (episode.returns["host"], episode.record().options["reader"]) == (2, reader)


@every_kind
def test_an_answer_may_lead_to_further_questions(reader):
    class Curious(Inn):
        def sense(self, state, moves):
            def then(tones, nothing):
                asked = [(OFFERS, [moves["host"].text])]
                return self.read(asked, lambda offers: {"tone": tones[0], "more": [nothing, *offers]})

            return self.read([(TONE, [moves["host"].text]), (OFFERS, [])], then)

    with playing(Curious):
        episode = poc.make("inn", reader=reader)
        episode.step("Welcome to dinner.")
    assert inputs_of(episode) == [{"tone": {"warm": 1.0}, "more": [[], {"meal": 1.0}]}]


def test_sense_sees_the_supplied_inputs_and_both_are_recorded():
    class Gossip(Inn):
        def sense(self, state, moves, inputs):
            return self.read([(TONE, [inputs.get("news", WARM)])], lambda tones: {"tone": tones[0]})

    with playing(Gossip):
        episode = poc.make("inn")
        episode.step("Hello.", inputs={"news": RUDE})
        episode.step("Hello.")
    assert inputs_of(episode) == [{"tone": {"rude": 1.0}, "news": RUDE}, {"tone": {"warm": 1.0}}]


def test_a_sense_with_two_arguments_still_works_when_inputs_are_supplied():
    episode = poc.make("inn")
    episode.step(WARM, inputs={"weather": "rain"})
    assert inputs_of(episode) == [{"tone": {"warm": 1.0}, "weather": "rain"}]


def test_a_bare_text_is_not_read_letter_by_letter():
    with pytest.raises(poc.BadInput, match="a list of texts"):
        Inn().read([(TONE, WARM)], list)


def test_a_record_replays_without_its_reader_but_cannot_go_on():
    episode = poc.make("inn", reader="first")
    episode.step(RUDE)
    with playing(Inn, readers=False):
        again = poc.replay(episode.record())
        assert again.state == episode.state and again.returns["host"] == 1
        with pytest.raises(ReaderFailed, match="Unknown inn reader 'first'"):
            again.step(WARM)


def test_answers_are_rounded_and_a_single_label_question_keeps_the_surest():
    def read(answer, question):
        add_reader("mine", lambda texts, question: (answer,))
        return Inn(reader="mine").read([(question, ["text"])], lambda answers: answers[0])

    assert read({"warm": 0.2, "rude": 0.71234}, TONE) == {"rude": 0.712}
    assert read({"meal": 1, "bed": 0}, OFFERS) == {"meal": 1.0}
    assert read({}, OFFERS) == {}


BAD_REPLIES = [
    None,
    "w",
    {"warm": 1.0},
    [],
    [{"warm": 1.0}] * 2,
    ["warm"],
    [None],
    [{}],
    [{"warm": 0.0}],
    [{"friendly": 1.0}],
    [{"warm": 1.5}],
    [{"warm": -0.1}],
    [{"warm": float("nan")}],
    [{"warm": "1"}],
    [{"warm": None}],
    RuntimeError("out of memory"),
    TimeoutError(),
    poc.IllegalMove("not the player's fault"),
]


@pytest.mark.parametrize("later", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("reply", BAD_REPLIES, ids=repr)
async def test_a_bad_answer_or_a_failure_plays_nothing_and_is_never_a_loss(reply, later):
    def read(texts, question):
        if texts == [RUDE]:
            return [{"rude": 1.0}]
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def read_later(texts, question):
        return read(texts, question)

    add_reader("broken", read_later if later else read)
    episode = poc.make("inn", reader="broken")
    with pytest.raises(ReaderFailed, match="The reader broken"):
        episode.step(WARM)
    assert (episode.turn, episode.record().turns) == (0, [])
    episode.step(RUDE)
    assert episode.state.tones == ("rude",)

    report = await poc.compare("inn", ["heuristic"], limit=1, reader="broken")
    score = report.to_dict()["scores"]["heuristic"]
    assert (score["n"], score["errors"]) == (0, 1)


def test_a_reader_is_built_once_even_when_threads_ask_together():
    built = []

    def slow():
        built.append(time.sleep(0.05))
        return FirstLabel()

    register_reader(ReaderSpec("slow", slow))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: poc.make("inn", reader="slow").step(WARM), range(4)))
    assert len(built) == 1


def test_a_reader_for_other_worlds_is_not_offered():
    register_reader(ReaderSpec("theirs", FirstLabel, simulators=["elsewhere"]))
    with pytest.raises(poc.BadInput, match="Unknown inn reader 'theirs'"):
        poc.make("inn", reader="theirs")


def test_a_reader_that_never_answers_fails_the_turn(monkeypatch):
    async def never(texts, question):
        await asyncio.Event().wait()

    monkeypatch.setattr("poc.reading.reader.TIMEOUT_S", 0.01)
    add_reader("silent", never)
    episode = poc.make("inn", reader="silent")
    with pytest.raises(ReaderFailed, match="no answer within"):
        episode.step("Welcome!")
    assert episode.turn == 0
