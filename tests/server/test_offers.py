"""What the forms offer: metrics, and the operator's named checks and option values. And what lists say."""

import poc
from tests.live_server import app_client, begin, ok

CHECKS = "[checks.promises]\npattern = 'I promise'\nbetter = 'lower'\n"


def test_the_metrics_on_offer_are_those_of_a_played_episode(api):
    for simulator in ("sales", "boardsim", "trenches", "kuhn"):
        rules = poc.make(simulator).simulator
        seat = rules.seats[0]
        players = {one: "heuristic" for one in rules.seats if one not in rules.house_players()}
        path = begin(api, simulator, seed=1, players=players)
        played = ok(api.post(f"{path}/step"))["episode"]["outcomes"][seat]
        has = {"return", *played["measures"], *["wins"] * (played["won"] is not None)}
        offered = ok(api.get(f"/api/simulators/{simulator}/metrics"))["metrics"]
        assert {name.removeprefix("min:") for name in offered} == has


def test_a_request_names_the_operators_checks_and_profiles_and_never_their_files(tmp_path):
    (checks := tmp_path / "checks.toml").write_text(CHECKS)
    (profile := tmp_path / "ours.toml").write_text("[interest]\nshare = 0.5\n")
    named = {"checks": {"policy": str(checks)}, "choices": {"sales": {"profile": {"ours": str(profile)}}}}
    with app_client(tmp_path, **named) as api:
        catalog = api.get("/api/simulators")
        assert str(tmp_path) not in catalog.text and catalog.json()["checks"] == ["policy"]
        assert ok(api.get("/api/simulators/sales/metrics?checks=policy"))["metrics"][-1] == "min:promises"
        assert ok(api.get("/sales/api/profiles"))["profiles"][-1]["id"] == "ours"
        path = begin(api, "sales", options={"profile": "ours"})
        assert ok(api.get(path))["options"]["profile"]["interest"]["share"] == 0.5
        ok(api.post(f"{path}/step", json={"move": "I promise that it helps."}))
        (answer,) = ok(api.post(f"{path}/checks", json={"checks": "policy", "seat": "agent"}))["answers"]
        assert (answer["value"], answer["quotes"][0][1]) == (True, "I promise")

        order = {"simulator": "sales", "arms": ["baseline"]}
        refused = [
            api.post("/api/comparisons", json=order | {"checks": str(checks)}),
            api.post(f"{path}/checks", json={"checks": str(checks), "seat": "agent"}),
            api.post("/api/comparisons", json=order | {"options": {"profile": str(profile)}}),
        ]
        assert [reply.status_code for reply in refused] == [422, 422, 403]


def found(api, searches):
    return {q: ok(api.get("/api/episodes", params={"q": q}))["total"] for q in searches}


def test_search_finds_the_status_that_a_row_shows(tmp_path, database_url):
    with app_client(tmp_path, database_url=database_url) as api:
        scenario = {"opp_id": "o", "tenant": "Shop"}
        lost = begin(api, "sales", scenario=scenario, options={"max_turns": 1})
        assert ok(api.post(f"{lost}/step", json={"move": "Okay."}))["episode"]["done"]
        begin(api, "sales", scenario=scenario)
        stopped = begin(api, "sales", scenario=scenario, players={"agent": "planner"})
        api.portal.call(api.app.services.episodes.halt, stopped.rpartition("/")[2], "stopped")
        totals = {
            "Max turns no close": 1,
            "won": 0,
            "In play": 1,
            "Stopped": 1,
            "finished": 1,
            "unfinished": 2,
        }
        totals |= {"(": 0, "last turn played": 0}
        assert found(api, totals) == totals


def test_search_finds_every_word_in_any_part_and_rows_say_what_was_run(tmp_path, database_url):
    with app_client(tmp_path, database_url=database_url) as api:
        scenario = {
            "scenario_id": "s-1",
            "opp_id": "o",
            "tenant": "Shop",
            "anchors": {"product": "Upright piano"},
            "note": "Café 100%",
        }
        path = begin(api, "sales", scenario=scenario, options={"max_turns": 3}, players={"agent": "planner"})
        begin(api, "sales", pack="retention", label="planner's turn", players={"agent": "baseline"})
        begin(api, "boardsim")
        totals = {
            "PIANO ": 1,
            "sales": 2,
            " retention  baseline": 1,
            "piano boardsim": 0,
            "café 100%": 1,
            "  ": 3,
        }
        assert found(api, totals) == totals

        fork = "/api/episodes/" + ok(api.post(f"{path}/fork", json={"players": {"agent": None}}))["id"]
        about = ok(api.get(f"{fork}/summary"))
        assert (about["seat"], about["settings"], about["has_parent"]) == ("agent", {"max_turns": 3}, True)
        ok(api.delete(path))
        assert not ok(api.get(f"{fork}/summary"))["has_parent"]
        assert 'filename="sales_s-1_person_' in api.get(f"{fork}/export").headers["content-disposition"]
