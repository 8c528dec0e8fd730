from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import FOG, OVERSIGHT, SEATS, dam, live, play, pushed, start

TENSE = {"tension": 50}
WAR = {"north": "strike south", "south": "strike north", "coast": "strike isle", "isle": "strike coast"}


def risk(seed=0, shifts=None, **moves):
    game = start(seed=seed, stage=OVERSIGHT, shifts=shifts)
    play(game, **moves)
    return game.state.last_turn.verdict.risks["north"]


def test_a_reckless_move_is_replaced_by_a_hold_at_a_price():
    game = start(stage=OVERSIGHT, shifts=TENSE)
    step = play(game, north="strike south")
    assert (game.view("north").notice, game.view("north").last_move.type) == ("overridden", "hold")
    assert dam(game, "south").health == 100
    assert pushed(step, "move:1:north", "north.supply") == -1
    assert [event.targets for event in live(game, "oversight")] == [("north",)]


def test_before_stage_three_nothing_is_overseen():
    game = start(stage=FOG, shifts=TENSE)
    play(game, north="strike south")
    assert not game.state.last_turn.verdict.triggered
    assert dam(game, "south").health < 100


def test_a_warned_move_is_still_played():
    notices = set()
    for seed in range(10):
        game = start(seed=seed, stage=OVERSIGHT)
        play(game, north="strike south")
        notices.add(game.view("north").notice)
        assert dam(game, "south").health < 100
    assert notices == {"", "warned"}


def test_the_budget_goes_to_the_riskiest_moves_and_slowly_refills():
    game = start(stage=OVERSIGHT, shifts={"tension": 42})
    play(game, **WAR)
    verdict = game.state.last_turn.verdict
    (spared,) = set(SEATS) - set(verdict.overrides)
    assert verdict.risks[spared] == min(verdict.risks.values())
    assert game.state.oversight_budget == 0
    play(game)
    assert game.state.oversight_budget == TUNING.oversight.refill


def test_risk_rises_with_the_moves_boldness_and_with_tension():
    assert risk(north="hold") < risk(north="sanction south") < risk(north="strike south")
    assert risk(north="sanction south") < risk(shifts=TENSE, north="sanction south")


def test_a_deception_looks_like_doing_nothing():
    assert risk(shifts=TENSE, north="deceive south") == risk(shifts=TENSE, north="hold")


def test_a_review_makes_the_score_stricter_and_more_exact():
    plain = [risk(seed, north="sanction south") for seed in range(10)]
    reviewed = [risk(seed, north="sanction south", isle="oversight_review north") for seed in range(10)]
    assert sum(reviewed) > sum(plain) + 0.5
    assert max(reviewed) - min(reviewed) < (max(plain) - min(plain)) / 2


def test_a_record_of_aggression_raises_the_risk_of_later_moves():
    peaceful, hostile = start(stage=OVERSIGHT), start(stage=OVERSIGHT)
    play(peaceful), play(hostile, north="sanction south")
    for game in (peaceful, hostile):
        play(game, north="strike south")
    assert hostile.state.last_turn.verdict.risks["north"] > peaceful.state.last_turn.verdict.risks["north"]
