import pytest

import poc


@pytest.mark.parametrize("form", ["DECISION: {}\nPITCH: Good.", "**Decision:** `{}`\n**Pitch:** Good."])
def test_the_text_layer_reads_what_models_write(form):
    game = poc.make("boardsim", seed=1)
    option = game.state.agenda.offers[1].id
    game.step({"ceo": form.format(option)})
    assert (game.state.history[0].decision, game.state.history[0].pitch) == (option, "Good.")


def decision_in(text):
    game = poc.make("boardsim", opening="new_competitor")
    return game.simulator.parse(game.view("ceo"), text).decision


@pytest.mark.parametrize(
    "text",
    [
        "Cut prices, I think.\nIt wins share.",
        "cut_prices\nIt beats double_down_on_quality.",
        "DECISION: cut_prices, for now\nIt beats double_down_on_quality.",
        "DECISION: double_down_on_quality\nOn second thoughts:\nDECISION: cut_prices\nPITCH: It wins share.",
    ],
)
def test_a_clear_decision_is_read_whatever_is_said_around_it(text):
    assert decision_in(text) == "cut_prices"


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_prose_that_weighs_two_options_is_not_taken_for_the_first(gap):
    with pytest.raises(poc.IllegalMove, match="Write DECISION:"):
        decision_in(f"Cut prices would be a mistake.{gap}I choose double_down_on_quality.")
