import pytest
from pytest import approx

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import FOG, GAZETTE, drought, live, play, pushed, start


def test_when_everyone_holds_in_a_quiet_world_nothing_moves():
    game = start()
    before = game.state.levels
    play(game, 5)
    assert (game.state.levels, game.state.events) == (before, ())


def test_a_move_costs_capacity_which_refills_up_to_a_limit():
    game = start()
    play(game, north="strike south")
    assert game.view("coast").capacity - game.view("north").capacity == approx(TUNING.actions["strike"].cost)
    play(game, 10)
    assert game.view("north").capacity == TUNING.capacity.most


def test_a_habit_shrinks_a_moves_gains_but_not_its_costs():
    game = start()
    first, second = play(game, north="mobilize"), play(game, north="mobilize")
    assert (
        0 < pushed(second, "move:2:north", "north.exports") < pushed(first, "move:1:north", "north.exports")
    )
    assert (
        pushed(second, "move:2:north", "north.unrest") == pushed(first, "move:1:north", "north.unrest") == 1
    )


def test_a_habit_wears_off():
    game = start()
    play(game, north="mobilize")
    formed = game.view("north").habits["mobilize"]
    play(game, 3)
    assert 0 < game.view("north").habits["mobilize"] < formed / 2


def test_a_move_that_cannot_be_paid_for_has_part_of_its_effect():
    game = start()
    play(game, 3, north="strike isle")
    affordable = game.view("north").capacity / TUNING.actions["sanction"].cost
    assert affordable < 1
    assert pushed(play(game, north="sanction south"), "move:4:north", "south.supply") == approx(
        -2 * affordable
    )


@pytest.mark.parametrize(
    ("action", "sign", "wound"),
    [("strike", 1, -3), ("sanction", 1, -2), ("mobilize", 1, 0), ("negotiate", -1, 0)],
)
def test_an_open_move_shifts_tension_wounds_its_target_and_becomes_a_public_event(action, sign, wound):
    game = start()
    step = play(game, north=f"{action} south")
    (event,) = live(game, "action")
    assert (event.author, event.targets, event.direction, event.visibility) == (
        "north",
        ("south",),
        sign,
        "public",
    )
    assert sign * pushed(step, "move:1:north", "tension") > 0
    assert pushed(step, "move:1:north", "south.supply") == wound


def test_a_move_without_a_target_opens_no_event():
    game = start()
    play(game, north="mobilize", south="negotiate")
    assert game.state.events == ()


@pytest.mark.parametrize("cover", [{"south": "defend"}, {"isle": "defend south"}])
def test_defending_oneself_or_another_blunts_a_strike_of_the_same_turn(cover):
    step = play(start(), north="strike south", **cover)
    assert pushed(step, "move:1:north", "south.supply") == approx(-3 * (1 - TUNING.assets.cover))


def test_answering_a_threat_contains_it_and_stops_its_harm():
    ignored, answered = start(drought()), start(drought())
    play(ignored)
    step = play(answered, south="defend")
    (loose,), (contained,) = ignored.state.events, answered.state.events
    assert (contained.status, contained.answered_by) == ("contained", ("south",))
    assert contained.severity < loose.severity
    assert pushed(step, contained.id, "south.supply") == 0
    assert ignored.state.levels["south.supply"] < 60


def test_a_late_answer_wins_back_some_of_the_harm_but_never_profits():
    game = start(drought())
    play(game, 3)
    low = game.state.levels["south.supply"]
    assert pushed(play(game, south="defend"), "move:4:south", "south.supply") > 0
    assert low < game.state.levels["south.supply"] <= 60


@pytest.mark.parametrize(("target", "answered_by"), [("north", ("south",)), ("isle", ())])
def test_talks_answer_a_threat_only_when_held_with_its_author(target, answered_by):
    game = start(drought(topic="trade"))
    play(game, south=f"negotiate {target}")
    assert live(game, "scenario")[0].answered_by == answered_by


def test_a_threat_that_nobody_has_reported_cannot_be_answered():
    game = start(drought(visibility="private"), stage=FOG)
    play(game, south="defend")
    assert game.state.events[0].answered_by == ()


def test_an_idle_seat_holds_whatever_it_sent():
    game = start()
    moves = {seat: {"type": "hold"} for seat in game.to_move} | {
        "north": {"type": "strike", "target": "south"}
    }
    game.step(moves, inputs={"idle": ["north"]})
    assert game.state.events == ()
    assert "north" not in game.state.last_turn.moves


def test_an_answer_before_any_harm_wins_nothing_back():
    assert pushed(play(start(drought()), south="defend"), "move:1:south", "south.supply") == 0


def test_allies_strengthen_an_answer():
    def contained(seat):
        game = start(drought(turn=1, author="isle", targets=[seat]))
        play(game, **{seat: "defend"})  # A habit weakens the answer, which leaves room for help.
        step = play(game, **{seat: "defend"})
        return next(event.data["share"] for event in step.events if event.kind == "containment")

    assert contained("coast") > contained("south")


def test_talks_with_a_wrongly_blamed_party_answer_nothing():
    rumours = GAZETTE | {"lag": 0, "reliability": 0.51}
    games = (start(drought(topic="trade"), seed=seed, stage=FOG, sources=[rumours]) for seed in range(40))
    game = next(game for game in games if game.view("south").beliefs[0].suspect == "isle")
    play(game, south="negotiate isle")
    assert any(belief.answered for belief in game.view("south").beliefs)
    assert live(game, "scenario")[0].answered_by == ()
