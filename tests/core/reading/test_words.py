"""The `words` reader, the text functions under it, and questions."""

import attrs
import pytest

import poc
from poc.reading import Label, Phrases, Question, sentences, stem, tokens
from poc.reading.words import WordsReader
from tests.core.reading.inn import OFFERS, TONE


def read(text, question):
    return WordsReader().read([text], question)[0]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("DINNER is at eight.", {"meal"}),
        ("We have rooms, and hot soups.", {"bed", "meal"}),
        ("The soup is hot.", set()),
        ("Mushrooms grow here.", set()),
        ("There is no dinner.", set()),
        ("We don’t have a room.", set()),
        ("No, dinner is included.", {"meal"}),
        ("No dinner, but a room.", {"bed"}),
        ("No guest has ever disliked our dinner.", {"meal"}),
        ("", set()),
    ],
)
def test_whole_phrases_match_in_any_inflection_unless_just_negated(text, labels):
    assert read(text, OFFERS).keys() == labels


def test_a_label_without_phrases_is_found_by_its_examples_own_words():
    assert read("You are welcomed.", TONE) == {"warm": 1.0}
    assert read("Welcome, you boring idiot.", TONE) == {"rude": pytest.approx(2 / 3)}


def test_a_word_that_a_counterexample_shares_is_no_keyword():
    labels = {"meal": Label(description="Food.", examples=("Dinner is ready.",))}
    question = Question("q", "Food?", labels, multiple=True, counterexamples=("The car is ready.",))
    assert (read("Ready!", question), read("Dinner!", question)) == ({}, {"meal": 1.0})


@pytest.mark.parametrize("text", ["", "Zebras.", "You are not welcome.", "你好"])
def test_a_text_that_fits_nothing_gets_the_last_label(text):
    assert list(read(text, TONE)) == ["neutral"]


def test_a_grammar_replaces_the_phrases_and_sees_the_context():
    question = attrs.evolve(TONE, grammar=lambda text, context: {context.get("mood", "neutral"): 1.0})
    assert read("Welcome!", question.given(mood="rude")) == {"rude": 1.0}
    assert read("Welcome!", question) == {"neutral": 1.0}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes! Why? So.", ["Yes!", "Why?", "So."]),
        ("Dr. Lee met U.S. forces. It cost $3.50.", ["Dr. Lee met U.S. forces.", "It cost $3.50."]),
        ("one\r\n\r\ntwo", ["one", "two"]),
        (" \n ", []),
    ],
)
def test_sentences_end_at_stops_and_line_breaks_but_not_at_abbreviations(text, expected):
    assert sentences(text) == expected


def test_tokens_are_plain_lower_case_words_and_clause_marks():
    assert tokens("Don’t—ＰＡＹ the ca\u200bfé; well-known.") == [
        *("don't", ",", "pay", "the", "café", ";", "well", "known", ".")
    ]
    assert stem("reserve") == stem("reserved") == stem("reserving")


def test_the_longest_phrase_wins_and_an_exact_word_matches_only_itself():
    phrases = Phrases([("money back", "refund"), ("money", "price"), ("use", "usage")], exact={"use"})
    assert phrases.find(tokens("money back or money")) == [(0, 2, ["refund"]), (3, 4, ["price"])]
    assert phrases.find(tokens("useful use")) == [(1, 2, ["usage"])]


def test_a_question_file_finds_the_head_and_cases_beside_it(tmp_path):
    (tmp_path / "mood.toml").write_text('text = "Mood?"\n[labels.calm]\ndescription = "Calm."')
    (tmp_path / "mood.npz").touch()
    question = Question.read(str(tmp_path / "mood.toml"))
    assert (question.id, question.head, question.cases) == ("mood", tmp_path / "mood.npz", None)


def test_a_mistake_in_a_question_file_names_the_field(tmp_path):
    (tmp_path / "mood.toml").write_text('text = "Mood?"\n[labels.calm]\ndescription = "x"\nexample = []')
    with pytest.raises(poc.BadInput, match=r"mood\.toml.*example"):
        Question.read(tmp_path / "mood.toml")


@pytest.mark.parametrize("labels", [{}, ["yes", "no"], {"yes": "They agree."}])
def test_a_question_needs_labels(labels):
    with pytest.raises(poc.BadInput, match=r"question 'agrees'"):
        Question("agrees", "Do they agree?", labels)
