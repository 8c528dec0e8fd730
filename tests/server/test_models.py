"""A model that refuses, fails or hangs in a served match, and the settings that a request may name."""

import pytest

from poc.providers import retries
from tests.live_server import app_client, begin, ok
from tests.model_server import Answer, Drop, Fault, Hang
from tests.server.jobs import ended, start_comparison

PLAYER = "llm[model=custom/test]"


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT_S", 0.002)


def sales(api, player=PLAYER):
    return begin(api, "sales", players={"agent": player})


def test_a_failed_turn_changes_nothing_and_the_match_goes_on(tmp_path, model_server, monkeypatch):
    troubles = [
        (Answer("No.", finish="content_filter"), "refusal"),
        (Fault(400, "You have reached your specified API usage limits."), "quota"),
        (Fault(503), "overload"),
        (Drop(), "connection"),
        (Answer("It is", finish="abort"), "aborted"),
        (Answer("<think>My floor is ninety.</think>"), "only thinking"),
        (Hang(), "read timeout"),
    ]
    with app_client(tmp_path, models=("custom/test",)) as api:
        path = sales(api)
        ok(api.post(f"{path}/step", json={"turns": 2}))
        before = api.get(f"{path}/export").text
        for trouble, words in troubles:
            model_server.respond_with(lambda request, trouble=trouble: trouble)
            with monkeypatch.context() as patched:
                patched.setenv("POC_MODEL_TIMEOUT", "0.2" if isinstance(trouble, Hang) else "")
                failed = api.post(f"{path}/step", json={"turns": 1})
            assert failed.status_code == 502 and words in failed.text and "ninety" not in failed.text
            assert api.get(f"{path}/export").text == before
        model_server.respond_with(lambda request: "<thought>My floor is ninety.</thought>How can I help?")
        turn = ok(api.get(path))["turn"]
        ok(api.post(f"{path}/step", json={"turns": 1}))
        assert ok(api.get(path))["turn"] == turn + 1
        shown = api.get(f"{path}/export").text
        assert "How can I help?" in shown and "ninety" not in shown


def test_a_hanging_model_costs_one_move_timeout_and_a_restart_goes_on(tmp_path, model_server):
    model_server.respond_with(lambda request: Hang())
    with app_client(tmp_path, models=("custom/test",), move_timeout=0.3) as api:
        path = sales(api)
        assert "No move within" in api.post(f"{path}/step", json={"turns": 1}).text
    model_server.respond_with(lambda request: None)
    with app_client(tmp_path, models=("custom/test",)) as api:
        ok(api.post(f"{path}/step", json={"turns": 1}))
        assert ok(api.get(path))["turn"] == 1


def test_a_setting_that_is_refused_mid_match_is_dropped_and_recorded(tmp_path, model_server):
    with app_client(tmp_path, models=("custom/test",)) as api:
        path = sales(api, "llm[model=custom/test,temperature=0]")
        ok(api.post(f"{path}/step", json={"turns": 2}))
        model_server.queue(Fault(400, "temperature is not supported"))
        ok(api.post(f"{path}/step", json={"turns": 1}))
        assert "temperature=0 was dropped" in api.get(f"{path}/export").text


def test_a_comparison_stops_when_the_money_runs_out_and_keeps_what_it_played(tmp_path, model_server):
    spent = Fault(400, "You have reached your specified API usage limits.")
    model_server.respond_with(lambda request: spent if len(model_server.requests) > 8 else None)
    order = {"pack": "insurance-renewal", "arms": [PLAYER], "options": {"max_turns": 1}}
    with app_client(tmp_path, models=("custom/test",)) as api:
        path = start_comparison(api, **order)
        job = ended(api, path)
        assert job["status"] == "failed" and "usage limits" in job["error"]
        assert ok(api.get(f"{path}/report"))["scores"][PLAYER]["n"] == 8
    assert len(model_server.requests) < job["planned"] / 2


def test_a_request_gets_only_the_settings_that_the_operator_lists(tmp_path, model_server):
    models = "custom/open-*, custom/capped[max_tokens=500, temperature=0]; custom/low-*[reasoning_effort=low]"
    offered = [
        "custom/open-1",
        "custom/capped[temperature=0.0,max_tokens=500]",
        "custom/low-1[reasoning_effort=low]",
    ]
    refused = [
        "custom/open-1[max_tokens=900000]",
        'custom/open-1[extra_body={"service_tier":"priority"}]',
        "custom/capped",
        "custom/capped0",
        "custom/capped[max_tokens=501,temperature=0]",
        "custom/low-1[reasoning_effort=high]",
    ]

    def statuses(model):
        bodies = [
            {"players": {"agent": f"llm[model={model}]"}},
            {"players": {"agent": f"planner[model={model}]"}},
            {"options": {"customer": model}},
            {"options": {"reader": model}},
        ]
        return {api.post("/api/episodes", json={"simulator": "sales", **body}).status_code for body in bodies}

    with app_client(tmp_path, models=models, arms={"long": "llm[model=custom/a,max_tokens=9000]"}) as api:
        assert [statuses(model) for model in offered] == [{201}] * len(offered)
        assert [statuses(model) for model in refused] == [{403}] * len(refused)
        order = {"simulator": "sales", "arms": ["llm"], "limit": 1, "model": refused[0]}
        assert api.post("/api/comparisons", json=order).status_code == 403
        for setting in ("max_tokens=9000", "reasoning_effort=max", 'extra_body={"a":1}'):
            body = {"simulator": "sales", "players": {"agent": f"llm[model=custom/open-1,{setting}]"}}
            assert api.post("/api/episodes", json=body).status_code == 403
        assert not model_server.requests
        ok(api.post(f"{sales(api, 'long')}/step", json={"turns": 1}))
    assert model_server.requests[0].body["max_tokens"] == 9000


def test_a_wrong_setting_on_offer_stops_the_server_from_starting(poc_cli, monkeypatch):
    monkeypatch.setenv("POC_MODELS", "ollama/*[max_tokens=lots]")
    ran = poc_cli("serve", "--port", "0")
    assert (ran.code, "max_tokens" in ran.err) == (2, True)
