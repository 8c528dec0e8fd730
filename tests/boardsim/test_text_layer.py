import pytest

import poc


@pytest.mark.parametrize("form", ["DECISION: {}\nPITCH: Good.", "**Decision:** `{}`\n**Pitch:** Good."])
def test_the_text_layer_reads_what_models_write(form):
    game = poc.make("boardsim", seed=1)
    option = game.state.agenda.offers[1].id
    game.step({"ceo": form.format(option)})
    assert (game.state.history[0].decision, game.state.history[0].pitch) == (option, "Good.")
