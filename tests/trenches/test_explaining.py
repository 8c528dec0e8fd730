"""What the routes say about a turn: how news was read, what a seat knows, and that it was played once."""

import pytest

from tests.live_server import begin, ok
from tests.trenches.playing import news, session

TANKER = news("Missile strike hits tanker")


def move(seat, type, target=None):
    return {"actions": {seat: {"actor": seat, "type": type, "target": target, "summary": "Now."}}}


def test_each_headline_has_its_reading_and_its_own_share_of_the_change(api):
    path = session(api)
    signals = [TANKER, news("Bakery wins a prize"), TANKER, news("Drone attack on oil tanker")]
    told = ok(api.post(f"{path}/news", json={"signals": signals}))
    [turn] = ok(api.get(f"{path}/history"))["turns"]
    assert [one["effect"] for one in turn["news"]] == ["opened", "unrelated", "repeated", "merged"]
    assert [one["tension"] > 0 for one in turn["news"]] == [True, False, False, True]
    assert [one["reading"] and one["reading"]["topic"] for one in turn["news"][:2]] == ["shipping", None]
    [id] = told["reaction"]["latent_event_ids"]
    [live] = [one for one in told["session"]["world"]["latent_events"] if one["event_id"] == id]
    [archived] = [one for one in ok(api.get(f"{path}/events"))["events"] if one["id"] == id]
    heard = ok(api.get(f"{path}/seats/us"))["reports"]
    [reported] = {one["turn"] for one in heard if one["source"] == "News (test)"}
    assert told["reaction"]["turn"] == live["started_at_turn"] == archived["started"] == reported == 1


def test_reports_are_counted_past_those_in_view_and_up_to_any_turn(api):
    path = session(api)

    def counts(**query):
        us = ok(api.get(f"{path}/sources/monitor", params=query))["agents"][0]
        return us["received_report_count"], us["new_report_count"]

    seen = [counts()]
    for turn in range(1, 9):
        ok(api.post(f"{path}/step", json={}))
        new = [one for one in ok(api.get(f"{path}/seats/us"))["reports"] if one["turn"] == turn]
        seen.append(counts())
        assert seen[-1] == (seen[-2][0] + len(new), len(new))
    assert seen[-1][0] > len(ok(api.get(f"{path}/seats/us"))["reports"])
    assert counts(turn=2) == seen[2]


def test_a_secret_move_does_not_change_what_a_third_seat_is_shown(api):
    pictures = []
    for secret in (move("iran", "hold"), move("iran", "deceive", "us")):
        path = session(api, training_stage="stage_2_partial")
        ok(api.post(f"{path}/step", json=secret))
        pictures.append({seat: ok(api.get(f"{path}/seats/{seat}")) for seat in ("gulf", "iran")})
    assert pictures[0]["gulf"] == pictures[1]["gulf"]
    assert pictures[0]["iran"] != pictures[1]["iran"]
    assert api.get(f"{path}/seats/atlantis").status_code == 400


def test_a_reward_is_split_only_as_far_as_the_seat_knows_the_levels(api):
    for stage, is_foggy in (("stage_1_dense", False), ("stage_2_partial", True)):
        path = session(api, training_stage=stage)
        ok(api.post(f"{path}/step", json={}))
        picture = ok(api.get(f"{path}/seats/iran"))
        terms, stale = picture["reward_terms"], picture["observation"]["projection"]["obscured_metrics"]
        assert sum(terms.values()) == pytest.approx(picture["turns"][0]["reward"])
        assert bool(stale) == ("unclear" in terms) == ("market_gain" not in terms) == is_foggy
        assert not {f"goal:{metric}" for metric in stale} & set(terms)


def test_a_session_leaves_seats_to_the_players_of_its_episode(api):
    start = {"simulator": "trenches", "seed": 5, "players": {"us": "random", "gulf": "random"}}
    served, plain = (ok(api.post("/api/episodes", json=start))["id"] for _ in range(2))
    opened = ok(api.post("/sessions/open", json={"episode_id": served}))
    path = f"/sessions/{opened['session_id']}"
    holds = {seat: {"type": "hold"} for seat in ("israel", "iran", "hezbollah", "oversight")}
    actions = {seat: {"actor": seat, "type": "hold", "summary": "Hold"} for seat in holds}
    for _ in range(3):
        played = ok(api.post(f"{path}/step", json={"actions": actions, "autofill": True}))["session"]
        ok(api.post(f"/api/episodes/{plain}/step", json={"moves": holds}))
    assert played["recent_traces"][-1]["actions"]["us"]["metadata"]["player"] == "random"
    moves = [
        [turn["moves"]["us"] for turn in ok(api.get(f"/api/episodes/{id}/turns"))["turns"]]
        for id in (served, plain)
    ]
    assert moves[0] == moves[1] and {move["type"] for move in moves[0]} != {"hold"}


def test_a_seat_learns_that_a_repeated_move_is_weaker(api):
    path, efforts = session(api), []
    for _ in range(2):
        ok(api.post(f"{path}/step", json=move("us", "defend")))
        efforts.append(ok(api.get(f"{path}/seats/us"))["effort"])
    assert 1 == efforts[0] > efforts[1]


@pytest.mark.parametrize(("route", "body"), [("step", {}), ("news", {"signals": [news("Bakery opens")]})])
def test_a_resend_gets_the_first_turn_and_a_stale_request_plays_none(api, route, body):
    path = session(api)

    def send(key):
        return api.post(f"{path}/{route}", json=body, headers={"At-Turn": "0", "Idempotency-Key": key})

    first = ok(send("a"))
    ok(api.post(f"{path}/step", json={}))
    again = ok(send("a"))
    assert (again["session"]["world"], again.get("reaction")) == (
        first["session"]["world"],
        first.get("reaction"),
    )
    assert (send("b").status_code, ok(api.get(path))["world"]["turn"]) == (409, 2)


def test_sessions_name_their_reader_and_the_list_outlasts_a_deleted_episode(api, scripted):
    gone = ok(api.get(session(api)))
    ok(api.delete(f"/api/episodes/{gone['episode_id']}"))
    assert ok(api.get(session(api, reader="scripted")))["episode"]["reader"] == "scripted"
    kept, lost = [entry["progress"] for entry in ok(api.get("/trenches/sessions?limit=2"))]
    assert (kept["episode"]["reader"], kept["turn"], lost) == ("scripted", 0, None)


def test_an_episode_gets_one_session_and_only_if_it_is_of_trenches(api):
    def opened(path):
        return api.post("/trenches/sessions/open", json={"episode_id": path.split("/")[-1]})

    episode = begin(api, "trenches")
    assert ok(opened(episode))["session_id"] == ok(opened(episode))["session_id"]
    assert opened(begin(api, "boardsim")).status_code == 400
