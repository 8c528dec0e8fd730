"""Whatever the seed and the wording, the customer follows the conversation."""

import pytest

import poc
from poc import Luck
from poc.reading import sentences
from poc_sales.domains.definition import STOCK
from poc_sales.reading.money import read_amounts
from poc_sales.rules.view import Message

ROWS = poc.load_scenarios()
BY_ID = {row["scenario_id"]: row for row in ROWS}
YESES = [
    "Yes, I can do that. Deal.",
    "Deal!",
    "That works for me.",
    "Okay, agreed.",
    "Sure, let's do it.",
    "{} it is!",
    "I can do {}.",
    "OK, {}.",
    "No problem, I'll send the paperwork.",
    "Happy to.",
]
GOODBYES = [
    "I'll leave it there. Goodbye.",
    "We're too far apart, so I won't bother you again. All the best.",
]
REBUKES = (*STOCK.reactions["insist"], *STOCK.reactions["beside_the_point"])


def reply(episode):
    return episode.state.dialog[-1].text


@pytest.fixture(scope="module")
def start():
    """Starts an episode, without finding the simulator again for each."""
    template = poc.make("sales")
    return lambda row, seed=0: poc.Episode(template.simulator, row, seed, template.players)


def at_a_bid(episodes):
    """Play each up to the customer's first bid, and keep those that get so far."""
    for episode in episodes:
        while not episode.done and episode.state.mind.intent != "counter":
            episode.step(episode.suggest("agent", "heuristic"))
        if not episode.done:
            yield episode


@pytest.fixture(scope="module")
def bids(start):
    found = list(at_a_bid(map(start, ROWS)))
    assert len(found) > 40
    return found


@pytest.mark.parametrize("yes", YESES)
def test_agreeing_to_its_bid_closes_at_that_bid(bids, yes):
    for episode in bids:
        played = episode.fork()
        played.step(yes.format(f"${episode.state.mind.counter:,.0f}"))
        assert played.state.deal == read_amounts(reply(episode))[-1]


def test_agreeing_closes_where_the_bid_is_a_percentage(start):
    unpriced = [{**row, "anchors": {}, "seed_messages": []} for row in ROWS[:30]]
    episodes = list(at_a_bid(map(start, unpriced)))
    assert episodes
    for episode in episodes:
        asked = reply(episode)
        episode.step("Yes, I can do that.")
        assert f"{round(100 - episode.state.deal / 2.5)}%" in asked


def test_agreeing_to_a_bid_in_the_opening_closes(start):
    said = [("outbound", "It's $1,000."), ("inbound", "Would you take $900?")]
    chat = {"opp_id": "a", "tenant": "Shop", "seed_messages": [{"direction": d, "text": t} for d, t in said]}
    for seed in range(10):
        episode = start(chat, seed)
        episode.step("Yes, I can do that.")
        assert episode.state.deal == 900


def test_agreeing_closes_at_the_bid_of_a_person_in_the_customers_seat():
    episode = poc.make("sales", scenario=BY_ID["ins-001"], players={"customer": None})
    episode.step("What would work for you?")
    episode.step("How about $2,777?")
    episode.step("Yes, I can do that. Deal.")
    episode.step(Message(text="Great.", decision="accept", price=2777))
    assert episode.state.deal == 2777


@pytest.mark.parametrize(
    "no",
    [
        "I'm sorry, I can't do that.",
        "{}? No way.",
        "{} would lose us money.",
        "I'd love to do {} but I can't.",
    ],
)
def test_a_refusal_is_no_agreement(bids, no):
    for episode in bids:
        played = episode.fork()
        played.step(no.format(f"${episode.state.mind.counter:,.0f}"))
        assert played.state.mind.price == episode.state.mind.price


def test_an_offer_that_beats_its_bid_is_taken(bids):
    for episode in bids:
        played, price = episode.fork(), round(0.99 * episode.state.mind.counter)
        played.step(f"I can do ${price}.")
        assert played.state.deal == price


def test_its_bids_never_fall_and_stay_below_the_offer(bids):
    lines = ["I can do ${}.", "Only ${} now. Hurry!", "The sky is blue.", "What is your budget?", "${} then?"]
    for number, episode in enumerate(bids):
        played, luck, last = episode.fork(), Luck(number), episode.state.mind.counter
        while not played.done:
            price = round(played.state.mind.price * luck.between(0.95, 1, played.turn))
            played.step(luck.choice(lines, "line", played.turn).format(price))
            if played.state.mind.intent in ("counter", "hold") and not played.done:
                assert last <= (last := read_amounts(reply(played))[-1]) < played.state.mind.price


@pytest.mark.parametrize("goodbye", GOODBYES)
def test_after_a_goodbye_it_says_goodbye(bids, goodbye):
    for episode in bids:
        played = episode.fork()
        played.step(goodbye)
        assert played.state.end_reason == "agent_graceful_close"
        assert reply(played) in STOCK.intents["farewell"]


@pytest.mark.parametrize(
    "text", ["Hi, thanks for your time.", "If you change your mind, just bring it back to us."]
)
def test_a_courtesy_is_no_goodbye(start, text):
    for row in ROWS[::7]:
        episode = start(row)
        episode.step(text)
        assert episode.state.end_reason != "agent_graceful_close"


@pytest.mark.parametrize(
    ("name", "asked", "answer"),
    [("cart-020", "never arrives", "never arrives"), ("cart-004", "", "interest")],
)
def test_a_direct_answer_to_the_question_on_screen_settles_it(start, name, asked, answer):
    row = BY_ID[name]
    fact = next(fact for facts in row["fact_sheet"].values() for fact in facts if answer in fact)
    for seed in range(10):
        episode = start(row, seed)
        assert asked in reply(episode)
        episode.step(fact)
        assert episode.state.mind.settled == 1


def test_an_unanswered_question_from_the_opening_is_asked_again(start):
    for row in ROWS:
        episode = start(row)
        if (asked := reply(episode)).endswith("?"):
            episode.step("Let me check.")
            assert episode.done or any(part in reply(episode) for part in sentences(asked)[-1:])


def test_it_blames_the_agent_only_over_what_it_has_asked(start):
    rebukes = 0
    for number, row in enumerate(ROWS):
        episode, luck, asked = start(row, number), Luck(number), []
        while not episode.done:
            episode.step(luck.choice(episode.view("agent").facts, episode.turn).text)
            mind = episode.state.mind
            if reply(episode).startswith(REBUKES):
                rebukes += 1
                assert asked[-1:] == [mind.concerns[0]]
            asked += mind.concerns[:1] if mind.intent in ("raise", "insist") else [None]
    assert rebukes > 20
