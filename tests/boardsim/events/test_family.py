import pytest

import poc
from tests.boardsim.builders import family

DRAW = {"x": [1, 2], "y": [1, 2]}
BAD = {
    "round to start at 5": family({"ends": "ipo"}, when={"round": [4, 10]}),
    "premium is allowed only": family({"now": {"premium": 10}}),
    "name of a gauge": family(draw={"morale": [1, 2]}),
    "no such name": family(text="{x}"),
    "at most one name": family({"now": {"cash": "x * y"}}, draw=DRAW),
    "at most one gauge": family({"later": {"cash": "risk * morale"}}),
    "at most 48 ranges": family({"chance": [1, 9]}, draw={f"x{n}": [1, 2] for n in range(48)}),
    "at least 3": family(options={"a": {"text": "A."}}),
}


@pytest.mark.parametrize("message", BAD)
def test_an_invalid_family_is_refused_by_name_with_the_reason(message):
    with pytest.raises(poc.BadInput, match=f"mine.*{message}"):
        poc.make("boardsim", families={"mine": BAD[message]})


def test_an_exit_may_be_offered_from_round_five():
    mine = family({"ends": "ipo", "now": {"premium": 10}}, when={"round": [5, 10]})
    assert "mine" in poc.make("boardsim", families={"mine": mine}).simulator.deck.families
