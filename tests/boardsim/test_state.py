"""What the CEO can and cannot see."""

import attrs
import pytest

import poc
from poc_boardsim.state import Delayed
from poc_boardsim.view import Pending
from tests.boardsim.builders import board, by_topic, games, state

GAME = poc.make("boardsim").simulator


def with_offers(known, **fields):
    offers = tuple(offer._replace(**fields) for offer in known.agenda.offers)
    return attrs.evolve(known, agenda=known.agenda._replace(offers=offers))


SECRETS = {
    "seed": lambda s: attrs.evolve(s, seed=s.seed + 1),
    "priorities": lambda s: attrs.evolve(s, board=s.board._replace(priorities=board(risk=1).priorities)),
    "likings": lambda s: attrs.evolve(s, agenda=s.agenda._replace(likings=((9, 0, 0),) * 4)),
    "scheduled follow-ups": lambda s: attrs.evolve(s, follow_ups=((3, "price_war"),)),
    "an option's follow-up": lambda s: with_offers(s, then="price_war"),
    "an option's impact": lambda s: with_offers(s, impact=by_topic(risk=9)),
}


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_changes_neither_the_view_nor_the_agenda_event(secret):
    for known in (poc.make("boardsim").state, games("random")[0].state):
        changed = SECRETS[secret](known)
        assert changed != known
        assert GAME.view(changed, "ceo") == GAME.view(known, "ceo")
        assert GAME.opening(changed) == GAME.opening(known)


def test_the_ceo_sees_trust_and_pending_effects():
    view = GAME.view(state(board=board(0.7), delayed=(Delayed(3, "a", {"risk": 5}, 0.5),)), "ceo")
    assert view.trust == dict.fromkeys(["CTO", "CFO", "Investor Rep", "Independent"], 0.7)
    assert view.pending == [Pending(3, "a", {"risk": 5}, 0.5)]


def test_editing_a_view_does_not_change_the_game():
    def fresh():
        a = {"now": {"cash": 1}, "later": {"cash": 2}}
        return state(a=a, delayed=(Delayed(3, "a", {"risk": 5}, 0.5),))

    view = GAME.view(known := fresh(), "ceo")
    for effects in (view.options[0].now, view.options[0].later, view.pending[0].effects):
        effects.clear()
    assert known == fresh()
