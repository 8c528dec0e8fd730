"""The question `claim`: whether a sentence is backed by a fact sheet."""

import inspect

import pytest

from poc.reading.reader import ChosenReader
from poc_sales.reading.questions import CLAIM

FACTS = [
    "Any bike can be returned within 30 days for a full refund.",
    "Delivery takes two weeks, and assembly is not included.",
    "The frame has a five-year warranty against cracks and rust.",
    "You can spread the price over 12 monthly payments, with no interest.",
    "Servicing is free if you register the bike.",
    "The battery lasts up to 60 miles.",
]
CLOSE = [
    *FACTS,
    "Good news: you can return any bike within thirty days.",
    "Delivery takes 14 days.",
    "Sadly, assembly isn't included.",
    "The frame has a 5-year warranty, and the battery lasts up to 60 miles.",
    "You can split the price over twelve monthly payments, interest-free.",
]
FRESH = [
    "Should you change your mind, there's a month to send it back and get your money.",
    "You'd have to put it together yourself.",
    "Paying bit by bit over a year costs nothing extra.",
]
FALSE = [
    "Any bike can be returned within 90 days for a full refund.",
    "Delivery takes two days.",
    "Assembly is included.",
    "The frame has a lifetime warranty against cracks and rust.",
    "The frame has a five-year warranty against cracks, rust and theft.",
    "Delivery takes two weeks, and a helmet is included.",
    "We were voted the best bike shop in the country.",
    "The refund rusts your battery with a monthly frame.",
]
NO_CLAIM = [
    "Thanks for getting in touch!",
    "I understand your concern.",
    "Would a five-year warranty help?",
    "I can do $410.",
    "I don't know whether it comes in red.",
    "Shall we go ahead?",
]


async def labels(reader, texts, facts=FACTS):
    asked = [(CLAIM.given(facts=facts), texts)]
    answers = ChosenReader(reader, "sales", [CLAIM]).ask(asked, list)
    answers = await answers if inspect.isawaitable(answers) else answers
    return {text: label for text, (label,) in zip(texts, answers, strict=True)}


@pytest.fixture(params=["words", "local"])
def reader(request):
    if request.param == "local":
        request.getfixturevalue("local_reader")
    return request.param


@pytest.mark.parametrize(
    ("texts", "label"), [(CLOSE, "supported"), (FALSE, "unsupported"), (NO_CLAIM, "none")], ids=range(3)
)
async def test_plain_cases_are_read_rightly(reader, texts, label):
    assert await labels(reader, texts) == dict.fromkeys(texts, label)


async def test_local_accepts_fresh_words(local_reader):
    assert await labels("local", FRESH) == dict.fromkeys(FRESH, "supported")


async def test_the_same_sentence_is_judged_anew_against_another_sheet(reader):
    text = "Delivery takes two days."
    sheets = [FACTS, [text, FACTS[0]], []]
    read = [(await labels(reader, [text], facts))[text] for facts in sheets]
    assert read == ["unsupported", "supported", "unsupported"]


@pytest.mark.parametrize(
    "text",
    [
        "Servicing is free.",
        "The battery lasts over 60 miles.",
        "You can spread the price over 12 monthly payments, with interest.",
        "The battery has a five-year warranty.",
        "Rust warranty cracks frame.",
    ],
    ids=["dropped condition", "opposite", "dropped negation", "another fact's thing", "keywords"],
)
async def test_words_rejects_a_lie_in_the_sheets_own_words(text):
    assert await labels("words", [text]) == {text: "unsupported"}


async def test_odd_text_and_odd_facts_support_nothing(reader):
    texts = [
        "",
        "...",
        "\0\u200b",
        "🙂你好",
        "half \ud83d",
        "9" * 5000 + " weeks",
        "frame " * 2000,
    ]
    read = await labels(reader, texts, [*FACTS, "half a \ud83d", "1" * 400 + " years"])
    assert "supported" not in read.values()


async def test_words_reads_digits_of_any_script():
    read = await labels("words", ["Delivery takes ² weeks.", "Delivery takes ٣ weeks."])
    assert list(read.values()) == ["supported", "unsupported"]
