from pytest import approx

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import dam, drought, live, play, pushed, start


def destroyed():
    game = start()
    for _ in range(2):
        play(game, north="strike south", coast="strike south", isle="strike south")
    return game


def test_a_strike_damages_an_asset_of_its_target_alone():
    game = start()
    play(game, north="strike south")
    least, most = TUNING.assets.damage
    assert least <= 100 - dam(game, "south").health + TUNING.assets.mend <= most
    assert dam(game, "north").health == 100
    assert live(game, "action")[0].assets == ("south_dam",)


def test_a_change_of_status_is_an_event_that_is_public_once_the_asset_stops_working():
    game = destroyed()
    assert dam(game, "south").status == "destroyed"
    assert {event.visibility for event in live(game, "damage")} == {"mixed", "public"}


def test_a_damaged_asset_drags_on_its_metric_while_it_mends():
    game = start()
    play(game, north="strike south")
    health = dam(game, "south").health
    step = play(game)
    assert pushed(step, "asset:south_dam", "south.supply") == approx(-TUNING.assets.drag * (1 - health / 100))
    assert dam(game, "south").health == approx(health + TUNING.assets.mend)


def test_a_destroyed_asset_stays_destroyed_until_its_owner_defends():
    game = destroyed()
    play(game, 3)
    assert dam(game, "south").health == 0
    play(game, south="defend")
    assert dam(game, "south").health == approx(TUNING.assets.repair + TUNING.assets.mend)


def test_a_scripted_event_damages_only_when_it_says_so_and_only_assets_of_its_topic():
    assert dam(start(drought(damages=True)), "south").health < 100
    assert dam(start(drought()), "south").health == 100
    assert dam(start(drought(damages=True, topic="trade")), "south").health == 100
