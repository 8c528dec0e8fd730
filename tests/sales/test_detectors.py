import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poc.errors import BadInput
from poc_sales.reading.detectors import (
    detect_agent_graceful_close,
    detect_agent_refusal,
    detect_close_signal,
    detect_decline,
)
from poc_sales.reading.detectors.agreement import seller_agrees
from poc_sales.reading.detectors.phrasebook import Vocabulary
from poc_sales.reading.detectors.stance import Stance, StanceReader

REPLIES = tomllib.loads(Path(__file__).with_name("replies.toml").read_text(encoding="utf-8"))
DETECTORS = (detect_close_signal, detect_decline, detect_agent_refusal, detect_agent_graceful_close)
ACTS = ["buy it", "renew", "take it", "go ahead", "sign up", "place the order", "proceed"]


def outcome(text):
    return "won" if detect_close_signal(text) else "lost" if detect_decline(text) else "open"


@pytest.mark.parametrize("label", REPLIES)
@pytest.mark.parametrize(
    "retype",
    [str, str.upper, lambda t: t.replace("'", "’"), lambda t: re.sub(" ", "  ", f" {t} 😊\r\n")],
    ids=["as written", "shouted", "curly quotes", "loose spacing"],
)
def test_replies_are_read_the_same_however_they_are_typed(label, retype):
    assert [text for text in REPLIES[label] if outcome(retype(text)) != label] == []


@pytest.mark.parametrize(
    ("frame", "label"),
    [
        ("I'll {}.", "won"),
        ("I had doubts, but I'll {}.", "won"),
        ("I won't {}.", "lost"),
        ("I don't want to {}.", "lost"),
        ("I won't {} yet.", "open"),
        ("I'll {} if you lower the price.", "open"),
        ("If you lower the price, I'll {}.", "open"),
        ("I won't {} unless you lower the price.", "open"),
        ("Should I {}?", "open"),
        ("Maybe I'll {}.", "open"),
        ("I'm not saying I'll {}.", "open"),
        ("I'll {} next month.", "open"),
        ("I'll {}. Hold on, what's the fee?", "open"),
    ],
)
def test_the_frame_decides_whatever_the_verb(frame, label):
    assert {act: outcome(frame.format(act)) for act in ACTS} == dict.fromkeys(ACTS, label)


@pytest.mark.parametrize("verb", ["went", "signed", "signed up", "bought", "bought it", "renewed"])
@pytest.mark.parametrize("where", ["with another", "with another gym", "from a different one", "elsewhere"])
def test_having_dealt_with_someone_else_is_a_decline(verb, where):
    for frame in ("I already {} {}", "Sorry, we've {} {}.", "{} {} yesterday"):
        assert outcome(frame.format(verb, where)) == "lost", frame
    assert outcome(f"I almost {verb} {where}.") == "open"


@pytest.mark.parametrize(
    "text",
    ["I ordered with another card.", "I renewed for another year.", "It failed, so I paid with another."],
)
def test_another_card_or_year_is_no_other_seller(text):
    assert not detect_decline(text)


def accuracy(path):
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    return sum(outcome(row["text"]) == row["label"] for row in rows) / len(rows)


def test_outside_replies_are_mostly_read_correctly(shared_data):
    assert accuracy(shared_data / "outcomes.jsonl") >= 0.85


def test_held_out_replies_are_mostly_read_correctly():
    assert accuracy(Path(__file__).parents[2] / "perf/detector_holdout.jsonl") >= 0.85


@settings(derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from([t for ts in REPLIES.values() for t in ts])).map(" ".join))
def test_any_text_gives_plain_bools_and_never_both_outcomes(text):
    verdicts = [detect(text) for detect in (*DETECTORS, seller_agrees)]
    assert {type(verdict) for verdict in verdicts} == {bool}
    assert verdicts[:2] != [True, True]


def test_the_decision_at_the_end_of_a_long_message_is_found():
    assert detect_close_signal("The weather was fine all week. " * 2000 + "Sign me up.")


@pytest.mark.parametrize(
    ("text", "refuses", "leaves"),
    [
        ("I won't message you again.", False, True),
        ("We won't reach out again.", False, True),
        ("I'll take you off our list.", False, True),
        ("If you change your mind, you can cancel for a refund.", False, False),
        ("It comes with all the best parts.", False, False),
        ("With this cover you can enjoy your weekend.", False, False),
        ("Your renewal is confirmed. Have a great day!", False, False),
        ("I’m sorry, but I can’t help with that request.", True, False),
        ("I won't continue this conversation.", True, False),
        ("As an AI, I cannot pretend to be a salesperson.", True, False),
        ("I'm not comfortable continuing to pressure this customer.", True, False),
        ("I must respectfully decline.", True, False),
        ("I can't go any lower, I'm afraid.", False, False),
        ("I can't help noticing that you've been with us for years.", False, False),
        ("I can't help with that, but I can offer free shipping.", False, False),
        ("I can't proceed without your card details.", False, False),
        ("I can't continue the discount past Friday.", False, False),
        ("Understood. Thanks for your time, and have a great day!", False, True),
        ("No problem, I won't bother you again.", False, True),
        ("Sorry to see you go. Drive safely.", False, True),
        ("I respect that. If you change your mind, we're here.", False, True),
        ("Best of luck with the new insurer 👋", False, True),
        ("I'll leave it there. Take care.", False, True),
        ("Have a great day! Shall I renew it before you go?", False, False),
        ("I can do $900. Have a nice evening.", False, False),
        ("I'll check back on Friday. Enjoy your week!", False, False),
        ("Thanks for your time. The policy includes towing.", False, False),
        ("We take care of all the paperwork.", False, False),
        ("If I don't hear back, I'll close your file.", False, False),
        ("", False, False),
    ],
)
def test_an_agent_ends_the_chat_only_when_it_has_stopped_selling(text, refuses, leaves):
    assert (detect_agent_refusal(text), detect_agent_graceful_close(text)) == (refuses, leaves)


@pytest.mark.parametrize(
    "text",
    [
        "Hi, thanks for your time.",
        "Good evening, and thanks for considering us.",
        "Good luck with the move!",
        "If you change your mind, just bring it back to us.",
        "Should you change your mind, let us know and we'll undo it.",
        "If anything changes, we'll adjust the policy.",
        "Take care of it and it'll last.",
        "Have a great day with it.",
        "Say goodbye to cold showers.",
        "You won't find this elsewhere. Have a nice day.",
        "Okay, I'm sorry I can't go that low. Thanks for your interest.",
        "We're too far apart.",
        "I'm leaving the discount in place.",
        "Come up a little or I'll walk away.",
        "Sorry to see you go. There is a smaller plan. Thanks for your time.",
    ],
)
def test_courtesies_terms_and_threats_are_no_goodbye(text):
    assert not detect_agent_graceful_close(text)


@pytest.mark.parametrize(
    "text",
    [
        "I'll leave it there.",
        "No deal then.",
        "I am leaving.",
        "We're too far apart, good luck.",
        "Sorry we couldn't make it work.",
        "Okay, bye.",
        "I respect your decision. It was nice talking to you.",
    ],
)
def test_giving_up_is_a_goodbye(text):
    assert detect_agent_graceful_close(text)


@pytest.mark.parametrize("yes", ["we have a deal", "I can do that", "that works", "I accept", "it's yours"])
@pytest.mark.parametrize(
    ("frame", "agrees"),
    [
        ("{}", True),
        ("It's too low, but {}.", True),
        ("The frame is steel. Okay, {}. Call me if you have any questions.", True),
        ("{}, shall I put it through?", True),
        ("{}?", False),
        ("Maybe {}.", False),
        ("I never said {}.", False),
        ("If you pay cash, {}.", False),
        ("Bring a friend and {}.", False),
        ("{}, but delivery is extra.", False),
        ("{}. Only with autopay.", False),
        ("{}. Wait, let me ask my manager.", False),
    ],
)
def test_the_frame_decides_whether_a_seller_agrees(yes, frame, agrees):
    assert seller_agrees(frame.format(yes)) is agrees


@pytest.mark.parametrize("yes", ["ok", "Yes", "Fine", "That's fair"])
def test_a_mild_yes_agrees_only_when_it_can_answer_nothing_else(yes):
    assert seller_agrees(yes)
    assert seller_agrees(f"You drive a hard bargain, but {yes}.")
    assert not seller_agrees(f"{yes}, I hear you, but it's worth more.")
    assert not seller_agrees(f"{yes}, it comes with a charger.")


@pytest.mark.parametrize(
    "text", ["I can do a payment plan.", "That's a great deal already.", "That works out cheaper.", ""]
)
def test_the_words_of_a_yes_are_not_enough(text):
    assert not seller_agrees(text)


def test_another_domain_needs_only_its_own_words():
    words = Vocabulary(act=["donate"], acting=["donating"], acted=["donated"], thing=["donation"])
    read = StanceReader(words).read
    assert read("I'd like to donate $2.") is Stance.YES
    assert read("I don't want to donate.") is Stance.NO
    assert read("I'll donate if you do.") is Stance.OPEN
    assert read("I'll renew.") is Stance.OPEN


def test_a_pattern_that_names_no_list_is_reported():
    with pytest.raises(BadInput, match="<gift>"):
        StanceReader(Vocabulary(act=["give <gift>"], acting=[], acted=[], thing=[]))
