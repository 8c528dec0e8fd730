import pytest

from tests.live_server import ok
from tests.trenches.playing import news, session

STRIKE = {"iran": {"actor": "iran", "type": "strike", "target": "gulf", "summary": "Now."}}


@pytest.fixture
def path(api):
    """A session after two turns, in the stage where oversight cannot override a strike."""
    path = session(api, training_stage="stage_2_partial", max_turns=6)
    for _ in range(2):
        ok(api.post(f"{path}/step", json={}))
    return path


def study(api, path, **body):
    return ok(api.post(f"{path}/what-if", json={"runs": 8, "turns": 2, **body}))


def test_a_forced_strike_raises_tension_and_costs_its_target(api, path):
    effects = study(api, path, actions=STRIKE)["effects"]
    assert effects["tension"]["low"] > 0
    assert effects["return.gulf"]["high"] < 0


def test_a_headline_moves_the_gauges_in_its_own_direction(api, path):
    assert (
        study(api, path, signals=[news("Missile strike hits tanker")])["effects"]["oil_pressure"]["low"] > 0
    )
    assert study(api, path, signals=[news("Ceasefire signed")])["effects"]["tension"]["high"] < 0


def test_a_study_is_repeatable_and_leaves_the_session_unchanged(api, path):
    before = ok(api.get(path)), ok(api.get("/api/episodes"))
    first = study(api, path, actions=STRIKE, seed=1)
    assert first == study(api, path, actions=STRIKE, seed=1) != study(api, path, actions=STRIKE, seed=2)
    assert (ok(api.get(path)), ok(api.get("/api/episodes"))) == before


def test_runs_start_at_the_given_turn_and_stop_when_the_game_ends(api, path):
    tension = ok(api.get(path, params={"turn": 1}))["world"]["tension_level"]
    found = study(api, path, actions=STRIKE, turn=1, turns=50)
    paths = found["baseline"]["tension_paths"] + found["injected"]["tension_paths"]
    assert (found["turn"], {(run[0], len(run)) for run in paths}) == (1, {(tension, 6)})


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ({}, 400, "Give a signal or a move"),
        ({"actions": STRIKE, "runs": 1}, 422, "runs"),
        ({"actions": STRIKE, "runs": 1000, "turns": 1000}, 400, "20,000"),
        ({"actions": STRIKE, "turn": 3}, 404, "turn 3"),
        ({"actions": {"iran": STRIKE["iran"] | {"target": "atlantis"}}}, 400, "atlantis"),
        ({"signals": [news("Strike", audience=["atlantis"])]}, 400, "atlantis"),
    ],
)
def test_bad_input_is_refused(api, path, body, status, reason):
    refused = api.post(f"{path}/what-if", json=body)
    assert (refused.status_code, reason in refused.text) == (status, True)


def test_a_finished_game_is_studied_only_from_an_earlier_turn(api):
    path = session(api, max_turns=1)
    ok(api.post(f"{path}/step", json={}))
    assert api.post(f"{path}/what-if", json={"actions": STRIKE}).status_code == 409
    assert study(api, path, actions=STRIKE, turn=0)["turn"] == 0
