"""Small, explicit BoardSim situations, so that a test states only what its rule depends on."""

from functools import cache

import attrs

import poc
from poc_boardsim import TOPICS, Claim
from poc_boardsim.events.deck import bundled_deck
from poc_boardsim.rules.company import Company
from poc_boardsim.rules.rounds import opening_state, play_round
from poc_boardsim.state import Agenda, Board, DrawnOption

COMPANY = Company(
    cash=20e6,
    revenue=2.4e6,
    burn_rate=1.2e6,
    product_readiness=0.5,
    market_share=0.1,
    team_morale=0.6,
    investor_confidence=0.5,
    regulatory_risk=0.0,
    ownership=1.0,
)
"""It loses $1M a month, and is never fined."""


def company(**changes):
    return COMPANY._replace(**changes)


def by_topic(**values):
    return [values.get(topic, 0.0) for topic in TOPICS]


def option(id="a", impact=None, **fields):
    plain = DrawnOption(id, "", {}, {}, 2, 1.0, None, None, by_topic(**impact or {}))
    return plain._replace(**fields)


def board(trust=0.5, false_claims=0, **priorities):
    """Four members with the same trust and priorities."""
    return Board((tuple(by_topic(**priorities)),) * 4, (trust,) * 4, false_claims)


def agenda(wants="aaaa", by=1.0, offers=None):
    """Options a, b and c. `wants` has the favourite of the CTO, CFO, Investor Rep and Independent."""
    likings = tuple(tuple(by * (id == wanted) for id in "abc") for wanted in wants)
    return Agenda("test", "Test", "", offers or tuple(map(option, "abc")), likings, ())


def state(a=None, b=None, wants="aaaa", seed=0, **changes):
    """A game whose board, by default, passes option a."""
    offers = (option("a", **a or {}), option("b", **b or {}), option("c"))
    opening = opening_state(bundled_deck("all"), COMPANY, seed, None)
    return attrs.evolve(opening, agenda=agenda(wants, offers=offers), **changes)


def propose_a(before, claims=()):
    """The next state and the reward by term."""
    return play_round(bundled_deck("all"), before, 0, "", claims)


def pass_a_round(before):
    """The next state, after an option that does nothing."""
    return propose_a(attrs.evolve(before, agenda=agenda()))[0]


def family(a=None, **fields):
    """An event family as a file would give it. `a` holds the fields of its first option."""
    options = {"a": {"text": "A."} | (a or {}), "b": {"text": "B."}, "c": {"text": "C."}}
    return {"title": "Test", "text": "A test.", "options": options} | fields


def claims_read(pitch, reader, decision="double_down_on_quality"):
    """The claims that the board hears in a pitch about the competitor event."""
    game = poc.make("boardsim", seed=3, opening="new_competitor", reader=reader)
    game.step({"ceo": {"decision": decision, "coalition_pitch": pitch}})
    return [Claim(ruling.topic, ruling.stance) for ruling in game.state.history[0].claims]


@cache
def games(policy, split="all", count=120):
    played = [poc.make("boardsim", seed=seed, split=split) for seed in range(count)]
    for game in played:
        while not game.done:
            game.step({"ceo": game.suggest("ceo", policy)})
    return played
