import pytest

from poc import Luck
from poc_boardsim.events.card import Card
from poc_boardsim.events.family import Family
from poc_boardsim.rules.dice import roll
from tests.boardsim.builders import COMPANY, by_topic, family


def dealt(a, count=200, **fields):
    """The event's text and its first option, for each of many rolls."""
    card = Card(Family(**family(a, **fields)))
    deals = (card.deal(roll(Luck(seed)), COMPANY) for seed in range(count))
    return [(text, options[0]) for text, options in deals]


def test_a_number_is_fixed_and_a_range_is_drawn_in_whole_points():
    options = [option for _, option in dealt({"now": {"burn": -5, "morale": [2, 6]}})]
    assert {option.now["burn"] for option in options} == {-5}
    assert {option.now["morale"] for option in options} == {2, 3, 4, 5, 6}


def test_two_ranges_are_drawn_independently():
    deals = dealt({"now": {"risk": [1, 2], "morale": [1, 2]}})
    assert len({tuple(option.now.values()) for _, option in deals}) == 4


def test_the_text_shows_the_drawn_number_that_the_effects_use():
    a = {"text": "Pay {cost}.", "now": {"cash": "-2 * cost"}}
    deals = dealt(a, text="{cost}", draw={"cost": [100, 900]})
    assert len({text for text, _ in deals}) > 10
    for text, option in deals:
        assert (option.text, option.now) == (f"Pay {text}.", {"cash": -2 * int(text)})


def test_an_amount_can_scale_with_a_gauge():
    assert dealt({"now": {"revenue": "20 * morale"}}, 1)[0][1].now == {"revenue": 12}


def test_the_board_weighs_effects_by_topic_and_later_ones_by_their_chance():
    a = {"now": {"cash": 2000, "burn": 7, "risk": -7, "dilution": 8}, "later": {"product": 10}, "chance": 25}
    option = dealt(a, 1)[0][1]
    assert option.chance == 0.25
    assert option.impact == pytest.approx(by_topic(runway=1, risk=1, investors=-1, product=0.5))


def test_the_order_of_keys_in_a_file_does_not_change_the_draw():
    ranges = {"risk": [1, 30], "morale": [1, 30]}
    assert dealt({"now": ranges}, 5) == dealt({"now": dict(reversed(ranges.items()))}, 5)
