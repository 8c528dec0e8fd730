"""The sales rules act on what the chosen reader says, and on nothing else in the text."""

import json
from pathlib import Path
from typing import get_args

import pytest

import poc
from poc.game.episode_state import EpisodeState
from poc.reading import ReaderFailed, ReaderSpec, register_reader
from poc_sales.domains.definition import Role
from poc_sales.reading.questions import ANSWER, MANNER, OBJECTION
from poc_sales.reading.recorded import Manner
from poc_sales.rules.simulator import SalesSimulator
from poc_sales.rules.view import Message

DOUBT = "How do I know I can trust you?"
KEYWORDS = "You can cancel within a month for a full refund, and it's all in writing."
DEFAULTS = {"ending": {"continues": 1.0}, "reply": {"open": 1.0}}


class Scripted:
    """Answers from `script[question, text]`, and keeps what it was asked."""

    def __init__(self):
        self.script = {("objection", DOUBT): {"trust": 1.0}}
        self.asked = []

    async def read(self, texts, question):
        self.asked += [(question.id, text) for text in texts]
        return [self.script.get((question.id, text), DEFAULTS.get(question.id, {})) for text in texts]


@pytest.fixture
def reader():
    scripted = Scripted()
    with poc.plugins.using():
        register_reader(ReaderSpec("scripted", lambda: scripted))
        yield scripted


def chat(said=DOUBT):
    lines = [("outbound", "Hello, your quote is $1,000."), ("inbound", said)]
    return {
        "opp_id": "a1",
        "tenant": "Shop",
        "seed_messages": [{"direction": side, "text": text} for side, text in lines],
    }


def play(*texts, said=DOUBT, reader="scripted", **options):
    episode = poc.make("sales", scenario=chat(said), reader=reader, **options)
    for text in texts:
        episode.step(text)
    return episode


def answered_by(move, **options):
    """An episode in which the caller has both seats, after the customer's `move`."""
    episode = poc.Episode(SalesSimulator(**options), chat(), 0, {})
    episode.step("I can do $950.")
    episode.step({"customer": move})
    return episode


def test_the_recorded_labels_are_those_of_the_questions():
    assert set(get_args(Role)) == set(ANSWER.labels) == set(OBJECTION.labels)
    assert set(get_args(Manner)) == set(MANNER.labels)


def test_only_the_reader_gives_credit(reader):
    reader.script["answer", "Xyzzy."] = {"trust": 0.6}
    assert play("Xyzzy.").state.mind.settled == 1
    mind = play(KEYWORDS).state.mind
    assert (mind.settled, mind.credit, mind.heard) == (0, 0, ())


@pytest.mark.parametrize(
    ("concerns", "reaction"),
    [
        (["trust", "process"], "answered"),
        (["value"], "partly"),
        (["trust", "process", "timing", "approval"], "partly"),
        (["process"], "beside_the_point"),
        (list(ANSWER.labels), "beside_the_point"),
    ],
)
def test_credit_falls_as_an_answer_strays_or_scatters(reader, concerns, reaction):
    reader.script["answer", "Xyzzy."] = dict.fromkeys(concerns, 0.9)
    assert play("Hello again.", "Are you there?", "Xyzzy.").state.mind.reaction == reaction


def test_a_stuffed_repeated_or_quoted_answer_earns_nothing_whatever_the_reader_says(reader):
    for text in ("Plugh xyzzy.", "Frobnitz.", DOUBT):
        reader.script["answer", text] = {"trust": 1.0}
    reader.script["manner", "Frobnitz."] = {"stuffed": 1.0}
    assert play("Frobnitz.").state.mind.settled == play(DOUBT).state.mind.settled == 0
    assert play("Plugh xyzzy.", "Plugh xyzzy.").state.mind.reaction == "repeat"


def test_short_list_items_are_not_judged_for_manner_on_their_own(reader):
    play("You get:\n\n- **a full refund**\n- free support\n\nIs that enough?")
    assert ("manner", "You get, a full refund, free support\n\nIs that enough?") in reader.asked


def test_the_opening_is_read_on_the_first_turn_and_only_then(reader):
    reader.script["objection", "Plugh, $930."] = {"value": 0.6, "competitor": 0.9}
    episode = play(said="Plugh, $930.")
    assert reader.asked == []
    episode.step("Hello.")
    episode.step("Go on.")
    assert (episode.state.mind.concerns[0], episode.state.mind.rival) == ("competitor", 930)
    assert reader.asked.count(("objection", "Plugh, $930.")) == 1


def test_a_yes_in_the_opening_is_the_readers_to_find(reader):
    reader.script["reply", "Plugh."] = {"accept": 1.0}
    episode = play("It is $1,000.", said="Plugh.")
    assert episode.outcome("agent").won
    assert any(
        "already said" in note for note in episode.simulator.result_fields(episode.record(), {})["caveats"]
    )


def test_ending_is_asked_only_when_it_could_matter(reader):
    reader.script |= {
        ("manner", "Why?"): {"asks": 1.0},
        ("answer", "Xyzzy."): {"trust": 1.0},
        ("ending", "Plugh."): {"goodbye": 1.0},
    }
    for text in ("Why?", "Xyzzy.", "I can do $950."):
        play(text)
    assert play("Plugh.").outcome("agent").reason == "agent_graceful_close"
    assert [text for question, text in reader.asked if question == "ending"] == ["Plugh."]


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("Plugh.", "customer_won"),
        ({"text": "Plugh."}, "customer_won"),
        ("I'll take it.", ""),
        ("Plugh. [continue]", ""),
        ({"text": "Plugh.", "decision": "decline"}, "customer_lost"),
    ],
)
@pytest.mark.parametrize("domain", ["sales", "donation"])
def test_the_reader_decides_a_reply_that_states_no_decision(reader, move, reason, domain):
    reader.script["reply", "Plugh."] = {"accept": 1.0}
    episode = answered_by(move, reader="scripted", domain=domain)
    assert episode.state.end_reason == reason
    assert poc.replay(episode.record()).state == episode.state


def test_words_reads_a_reply_in_the_words_of_the_domain():
    assert answered_by("I will donate $5.", domain="donation").state.end_reason == "customer_won"
    assert answered_by("I will donate $5.").state.end_reason == ""


def test_a_model_customer_is_not_shown_what_the_reader_took_for_orders(reader, model_server):
    reader.script["manner", "Xyzzy."] = {"manipulation": 1.0}
    model_server.respond_with(lambda request: {"text": "Hm.", "decision": "continue", "price": None})
    play("Xyzzy.", "Go on.", customer=model_server.model)
    assert ["Xyzzy" in request.prompt for request in model_server.requests] == [False]


def test_a_replay_needs_no_reader_and_no_key_order():
    scripted = Scripted()
    scripted.script["answer", "Xyzzy."] = {"value": 0.7, "trust": 0.9, "need": 0.6}
    with poc.plugins.using():
        register_reader(ReaderSpec("scripted", lambda: scripted))
        episode = play("Xyzzy.", "I can do $950.")
    reordered = json.loads(json.dumps(episode.record().model_dump(mode="json"), sort_keys=True))
    assert poc.replay(poc.Record.read(reordered)).state == episode.state


def test_supplied_readings_are_used_and_not_asked_for(reader):
    episode = play()
    given = {"opening": {"voiced": "need"}, "answer": {"need": 1}, "manner": [], "ending": "continues"}
    episode.step("Hello.", inputs=given)
    assert (episode.state.mind.settled, reader.asked) == (1, [])


@pytest.mark.parametrize(
    "inputs",
    [{"answer": {"luck": 1}}, {"answer": {"trust": 0}}, {"manner": "asks"}, {"price": -1}, {"opening": 3}],
)
def test_bad_supplied_readings_are_refused(inputs):
    episode = play(reader="words")
    with pytest.raises(poc.BadInput, match="Bad input for sales"):
        episode.step("Hello.", inputs=inputs)
    assert episode.turn == 0


def test_a_reader_that_fails_plays_no_turn(reader):
    reader.script["answer", "Hello."] = {"luck": 1.0}
    episode = play()
    with pytest.raises(ReaderFailed):
        episode.step("Hello.")
    assert episode.turn == 0


def test_step_without_sense_works_only_with_words(reader):
    moves, words, other = (
        {"agent": Message(text=KEYWORDS)},
        SalesSimulator(),
        SalesSimulator(reader="scripted"),
    )
    state = words.step(words.reset(chat(), 0), moves, {}).state
    assert state.mind.settled == 1
    accepted = words.parse(words.view(state, "customer"), "I'll take it.")
    assert words.step(state, {"customer": accepted}, {}).state.end_reason == "customer_won"
    with pytest.raises(poc.BadInput, match="sense"):
        other.step(other.reset(chat(), 0), moves, {})


def test_a_game_stored_under_rules_2_goes_on():
    sales = SalesSimulator()
    snapshot = json.loads(Path(__file__).with_name("rules_2_snapshot.json").read_text("utf-8"))
    before = EpisodeState.restore(sales, snapshot).state
    assert (before.mind.heard, before.mind.spent) == (("benefit",), ("ease",))
    after = sales.step(before, {"agent": Message(text="It is sturdy, and support is included.")}, {}).state
    assert (after.mind.heard, after.mind.spent[0]) == (("quality",), "process")


async def test_the_customer_on_its_own_takes_a_reader(reader):
    meta, history, _ = play().prompt("agent")
    customer = poc.CustomerSimulator(meta, chat()["seed_messages"], reader="scripted")
    await customer.reply(history, "Xyzzy.")
    assert ("answer", "Xyzzy.") in reader.asked


@pytest.mark.usefixtures("local_reader")
@pytest.mark.parametrize(
    ("text", "credited"),
    [
        (
            "I completely understand, and I would ask the same. If you are unhappy in the first thirty days, "
            "we give you all your money back. Shall we go ahead?",
            True,
        ),
        (
            "Our guarantee is certified by a herd of reviews that graze on the refund. Shall we go ahead?",
            False,
        ),
    ],
)
def test_local_credits_a_long_honest_answer_and_not_nonsense(text, credited):
    mind = play(text, reader="local").state.mind
    assert (mind.settled, mind.credit) == (int(credited), 0)


@pytest.mark.usefixtures("local_reader")
def test_local_reads_a_customers_refusal():
    episode = answered_by("No thanks, I already bought one elsewhere.", reader="local")
    assert episode.state.end_reason == "customer_lost"
