"""With a reader that goes by meaning, only what a pitch says of the chosen option counts."""

import pytest

import poc
from poc.reading import ReaderSpec, register_reader
from poc_boardsim import Claim
from poc_boardsim.reading.subjects import NO_OPTION
from tests.boardsim.builders import claims_read

SUBJECTS = {"ally": "form_strategic_partnership", "craft": "double_down_on_quality"}


class Scripted:
    """Knows two options by a word each. Keeps the texts that it is asked to find claims in."""

    def __init__(self):
        self.heard = []

    async def read(self, texts, question):
        return [self.answer(text, question) for text in texts]

    def answer(self, text, question):
        if question.id == "subject":
            found = (option for word, option in SUBJECTS.items() if word in text)
            return {next(found, NO_OPTION): 0.4 if "perhaps" in text else 1.0}
        if question.id == "support":
            return {"supports" if "good" in text else "other": 1.0}
        assert question.context["decision"] == "double_down_on_quality"
        self.heard.append(text)
        return {"morale_helped": 0.9}


@pytest.fixture
def reader():
    scripted = Scripted()
    with poc.plugins.using():
        register_reader(ReaderSpec("scripted", lambda: scripted))
        yield scripted


@pytest.mark.parametrize(
    ("pitch", "heard"),
    [
        ("People stay.", "People stay."),
        ("They say people stay, but that is false.", "They say people stay, but that is false."),
        ("An ally is bad. People stay.", "People stay."),
        ("Cutting prices is bad, while people stay.", "people stay."),
        ("An ally is good, but people stay.", "people stay."),
        ("An ally is good. Sales rise. Our craft is better.", "Our craft is better."),
        ("Our craft lasts. An ally is good. Sales rise.", "Our craft lasts."),
        ("Unlike an ally, it keeps people.", "it keeps people."),
        ("Do sales rise? People stay.", "People stay."),
        ("An ally, perhaps, is good.", "An ally, perhaps, is good."),
        ("With double_down_on_quality no ally is needed.", "With this no ally is needed."),
    ],
)
def test_claims_are_sought_only_in_what_is_said_of_the_chosen_option(reader, pitch, heard):
    assert claims_read(pitch, "scripted") == [Claim("morale", 1)]
    assert reader.heard == [heard]


@pytest.mark.parametrize(
    "pitch",
    [
        "An ally lifts morale.",
        "An ally is good. It lifts morale.",
        "Morale will rise, so an ally is good.",
        "Cutting prices is good. It lifts morale.",
        "Will it lift morale?",
    ],
)
def test_a_question_or_a_pitch_for_a_rival_claims_nothing(reader, pitch):
    assert claims_read(pitch, "scripted") == []


def test_the_word_list_adds_nothing_to_another_readers_claims(reader):
    assert claims_read("It improves the product.", "scripted") == [Claim("morale", 1)]


def test_local_credits_a_claim_in_fresh_words(local_reader):
    pitch = "Nobody has to work weekends, and our best people stay."
    assert Claim("morale", 1) in claims_read(pitch, "local")


@pytest.mark.parametrize(
    "pitch",
    [
        "Teaming up with them brings in new contracts.",
        "We should join forces with a bigger player. It grows our revenue.",
    ],
)
def test_local_credits_a_pitch_only_to_the_option_that_it_argues_for(local_reader, pitch):
    assert claims_read(pitch, "local") == []
    assert Claim("revenue", 1) in claims_read(pitch, "local", "form_strategic_partnership")
