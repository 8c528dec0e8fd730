import json

import pytest

from tests.live_server import app_client, ok
from tests.model_server import Answer, Fault, Hang
from tests.trenches.playing import SEATS, news, session


def action(actor="us", **fields):
    return {"actions": {actor: {"actor": actor, "type": "strike", "summary": "Now.", **fields}}}


def test_a_new_session_is_shown_whole_as_it_is_when_read(api):
    begun = ok(api.post("/sessions", json={"seed": 3}))
    assert (begun["world"]["turn"], tuple(begun["observations"])) == (0, SEATS)
    assert ok(api.get(f"/sessions/{begun['session_id']}")) == begun


def test_bad_requests_and_reads_change_nothing(api):
    path = session(api)
    ok(api.post(f"{path}/step", json={"autofill": True}))
    before = ok(api.get(path))
    bad = [
        ("step", action(target="atlantis")),
        ("step", action(target="us")),
        ("step", action("atlantis", target="us")),
        ("news", {"signals": [news("Strike", severity=1.5)]}),
        ("news", {"signals": [news("Strike", severity=float("nan"))]}),
        ("news", {"signals": [news("Strike")], "agent_ids": ["atlantis"]}),
        ("reset", {"scenario_id": "atlantis"}),
    ]
    for route, body in bad:
        refused = api.post(
            f"{path}/{route}", content=json.dumps(body), headers={"content-type": "application/json"}
        )
        assert 400 <= refused.status_code < 500, (route, body)
    for route in (
        "reactions",
        "providers/diagnostics",
        "sources/monitor",
        "history",
        "events",
        "events/export",
    ):
        assert api.get(f"{path}/{route}").status_code == 200
    assert ok(api.get(path)) == before


def test_a_step_after_the_end_is_refused_and_a_reset_starts_again(api):
    path = session(api, max_turns=1)
    assert ok(api.post(f"{path}/step", json=action(target="iran")))["done"]
    assert api.post(f"{path}/step", json={}).status_code == 409
    assert ok(api.post(f"{path}/reset", json={}))["world"]["turn"] == 0


def test_only_the_named_entities_react_to_news(api):
    body = {"signals": [news("Missile strike hits tanker")], "agent_ids": ["us", "gulf"]}
    reaction = ok(api.post(f"{session(api)}/news", json=body))["reaction"]
    assert [outcome["agent_id"] for outcome in reaction["actor_outcomes"]] == ["us", "gulf"]


def test_news_outlasts_the_turn_in_which_everyone_answers_it(api):
    path = session(api, seed=1)
    told = ok(api.post(f"{path}/news", json={"signals": [news("Drone attack on oil tanker")]}))
    [id] = told["reaction"]["latent_event_ids"]
    live = next(event for event in told["session"]["world"]["latent_events"] if event["event_id"] == id)
    archived = next(event for event in ok(api.get(f"{path}/events"))["events"] if event["id"] == id)
    assert (live["topic"], live["status"]) == ("shipping", archived["status"])


def test_history_outlasts_a_restart_and_a_fork_goes_the_same_way(tmp_path):
    with app_client(tmp_path) as api:
        path = session(api)
        worlds = [ok(api.post(f"{path}/step", json={"autofill": True}))["session"]["world"] for _ in range(5)]
    with app_client(tmp_path) as api:
        page = ok(api.get(f"{path}/history", params={"after": 1, "limit": 2}))
        assert ([turn["turn"] for turn in page["turns"]], page["next_after"]) == ([2, 3], 3)
        assert ok(api.get(path, params={"turn": 2}))["world"] == worlds[1]
        fork = ok(api.post(f"{path}/fork", json={"turn": 3}))["session_id"]
        assert (
            ok(api.post(f"/sessions/{fork}/step", json={"autofill": True}))["session"]["world"] == worlds[3]
        )


def test_the_tuple_api_and_the_scorecards(api):
    assert "observations" in ok(api.post("/trenches/reset", json={"seed": 1}))
    stepped = ok(api.post("/trenches/step", json=action(target="iran")))
    assert (set(stepped["rewards"]), stepped["terminated"], stepped["truncated"]) == (
        set(SEATS),
        False,
        False,
    )
    order = {"scenario_ids": ["shipping_crisis"], "seed": 1, "steps_per_scenario": 3}
    [result] = ok(api.post("/benchmarks/run", json=order))["results"]
    assert set(result["scorecards"]) == set(SEATS)


@pytest.fixture
def bound(model_server, monkeypatch):
    for name, value in {"PROVIDER": "custom", "NAME": "test", "BASE_URL": model_server.base_url}.items():
        monkeypatch.setenv(f"TRENCHES_MODEL_{name}", value)
    return model_server


def test_the_six_models_are_asked_at_once(bound, api):
    bound.latency = 0.5
    bound.respond_with(lambda request: {"type": "defend", "summary": "Dig in."})
    moved = ok(api.post(f"{session(api)}/step", json={"autofill": True}))["session"]["world"]["last_actions"]
    assert {(move["type"], move["metadata"]["mode"]) for move in moved} == {("defend", "provider_inference")}
    assert bound.most_in_flight == 6


def test_a_bound_model_hears_a_headline_before_it_moves(bound, api):
    bound.respond_with(lambda request: {"type": "hold"})
    ok(api.post(f"{session(api)}/news", json={"signals": [news("Missile strike hits tanker")]}))
    assert ["Missile strike hits tanker" in json.dumps(one.body) for one in bound.requests] == [True] * 6


@pytest.mark.parametrize(
    ("refusal", "note"),
    [
        ("gemma3 does not support tools", "tools were described in the prompt"),
        (
            "Function tools with reasoning_effort are not supported. Set it to 'none'.",
            "reasoning_effort=none",
        ),
    ],
)
def test_a_model_plays_although_its_server_refuses_tools(bound, api, monkeypatch, refusal, note):
    def respond(request):
        if "tools" not in request.body:
            return {"tool": "emit_action", "arguments": {"type": "defend"}}
        if "reasoning_effort" in refusal and request.body.get("reasoning_effort") == "none":
            return Answer(tool_calls=[("emit_action", {"type": "defend"})])
        return Fault(400, refusal)

    monkeypatch.setenv("TRENCHES_MODEL_NAME", "test[max_tokens=4000]")
    bound.respond_with(respond)
    path = session(api)
    for _ in range(2):
        bound.requests.clear()
        moved = ok(api.post(f"{path}/step", json={"autofill": True}))["session"]["world"]["last_actions"]
        assert {(move["type"], move["metadata"]["mode"]) for move in moved} == {
            ("defend", "provider_inference")
        }
        assert all(note in move["metadata"]["provider_notes"] for move in moved)
    assert [request.body["max_tokens"] for request in bound.requests] == [4000] * 6


def test_a_model_that_hangs_mid_match_is_replaced_for_that_turn_alone(bound, api, monkeypatch):
    path, causes = session(api), []
    for answer in ({"type": "defend"}, Hang(), {"type": "defend"}):
        bound.respond_with(lambda request, answer=answer: answer)
        monkeypatch.setenv("POC_MODEL_TIMEOUT", "0.2" if isinstance(answer, Hang) else "")
        moved = ok(api.post(f"{path}/step", json={"autofill": True}))["session"]["world"]["last_actions"]
        causes.append({move["metadata"].get("error_class") for move in moved})
    assert causes == [{None}, {"read_timeout"}, {None}]


def test_a_failing_model_falls_back_in_the_open(bound, api):
    bound.respond_with(lambda request: Fault(401))
    path = session(api)
    moved = ok(api.post(f"{path}/step", json={"autofill": True}))["session"]["world"]["last_actions"]
    assert all(
        move["metadata"]["mode"] == "heuristic_fallback" and move["metadata"]["fallback_reason"]
        for move in moved
    )
    assert {one["last_error_class"] for one in ok(api.get(f"{path}/providers/diagnostics"))["agents"]} == {
        "auth"
    }


@pytest.mark.parametrize(
    ("provider", "lacking"), [("openai", "OPENAI_API_KEY"), ("custom", "needs a server")]
)
def test_a_model_that_lacks_a_setting_says_which_and_the_heuristic_plays(api, monkeypatch, provider, lacking):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("TRENCHES_MODEL_PROVIDER", provider)
    monkeypatch.setenv("TRENCHES_MODEL_NAME", "test")
    moved = ok(api.post(f"{session(api)}/step", json={}))["session"]["world"]["last_actions"]
    assert [lacking in move["metadata"]["fallback_reason"] for move in moved] == [True] * len(SEATS)


def test_a_session_starts_from_the_operators_options(tmp_path):
    chosen = {"max_turns": 7, "training_stage": "stage_1_dense"}
    with app_client(tmp_path, options={"trenches": chosen}) as api:
        session(api)
        (episode,) = ok(api.get("/api/episodes"))["episodes"]
        assert ok(api.get(f"/api/episodes/{episode['id']}"))["options"].items() >= chosen.items()
