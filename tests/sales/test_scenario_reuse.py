import poc


def test_a_scenario_that_was_edited_in_place_is_read_again():
    episode = poc.make("sales")
    game, scenario = episode.simulator, dict(episode.scenario)
    before = game.reset(scenario, 1)

    scenario["anchors"]["current_quoted_price_usd"] = 999

    assert game.reset(scenario, 1).setting.terms.list_price == 999 != before.setting.terms.list_price


def test_changing_what_sense_returned_changes_no_later_episode():
    episode = poc.make("sales")
    game, moves = episode.simulator, {"agent": episode.suggest("agent")}
    first = game.sense(episode.state, moves)["opening"]
    expected = dict(first)

    first.clear()

    assert game.sense(game.reset(episode.scenario, 0), moves)["opening"] == expected != {}
