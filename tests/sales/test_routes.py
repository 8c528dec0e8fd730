import json
from types import SimpleNamespace
from typing import get_args

import pytest

import poc
from poc.reading import ReaderSpec, register_reader
from poc_sales.customer.tuning import TUNING
from poc_sales.http.explaining import _WORDS
from poc_sales.http.shapes import PAUSES_S
from poc_sales.reading.recorded import Manner
from tests.live_server import app_client, begin, eventually, live_server, ok
from tests.model_server import Fault


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    """Only `1x` keeps its pauses, so that a test can stop a match."""
    for speed in ("5x", "instant"):
        monkeypatch.setitem(PAUSES_S, speed, 0)
    monkeypatch.setattr("poc_sales.http.app._RESUME_EVERY_S", 0.2)


@pytest.fixture
def api(tmp_path):
    with app_client(tmp_path) as client:
        yield client


def run(api, scenario="ins-001", **body):
    return ok(api.post(f"/api/run/{scenario}", json={"speed": "instant", **body}))


def until(socket, name):
    events = [socket.receive_json()]
    while events[-1]["event"] != name:
        events.append(socket.receive_json())
    return events


def watch(api, session, after=0):
    with api.websocket_connect(f"/ws/{session['session_id']}?after={after}") as socket:
        return until(socket, "session_complete")


def test_the_library_is_listed_as_the_spec_has_it(api):
    engines = {engine["id"]: engine for engine in ok(api.get("/api/engines"))["engines"]}
    assert {"baseline", "planner", "strategist"} <= engines.keys()
    assert engines["planner"].keys() == {"id", "name", "description", "runnable", "requires", "params"}
    assert [d["id"] for d in ok(api.get("/api/domains"))["domains"] if d["active"]] == ["sales"]
    packs = {pack["id"]: pack["n_scenarios"] for pack in ok(api.get("/api/benchmarks"))["benchmarks"]}
    assert packs == {"insurance-renewal": 51, "ecommerce-cart": 61, "retention": 48}
    assert len(ok(api.get("/sales/api/scenarios"))) == 160
    listed = ok(api.get("/api/scenarios", params={"pack": "ecommerce-cart"}))[0]
    detail = ok(api.get(f"/api/scenarios/{listed['opp_id']}"))
    assert "seed_messages" not in detail
    assert detail["n_msgs"] == detail["n_inbound"] + detail["n_outbound"] >= detail["auto_failure_idx"] > 0
    for path in ("/api/scenarios/none", "/api/scenarios?pack=none", "/api/trace/none"):
        assert api.get(path).status_code == 404
    assert api.post("/api/run/none").status_code == 404


def test_a_broken_scenario_of_ones_own_source_is_listed_and_its_fault_is_named(api, monkeypatch):
    source = SimpleNamespace(load_scenarios=lambda: [{"opp_id": "a", "tenant": "x", "seed_messages": "Hi."}])
    monkeypatch.setattr("poc_sales.http.library.get_scenario_source", lambda: source)
    assert [entry["opp_id"] for entry in ok(api.get("/api/scenarios"))] == ["a"]
    for reply in (api.get("/api/scenarios/a"), api.post("/api/run/a")):
        assert (reply.status_code, "seed_messages" in reply.text) == (422, True)


def test_a_match_is_read_by_the_reader_that_it_names(api, model_server):
    class Deaf:
        async def read(self, texts, question):
            last = (
                "stuffed" if question.id == "manner" else not question.multiple and list(question.labels)[-1]
            )
            return [{last: 1.0} if last else {} for _ in texts]

    assert run(api)["reader"] == "words"
    with poc.plugins.using():
        register_reader(ReaderSpec("deaf", Deaf))
        session = run(api, reader="deaf")
        events = watch(api, session)
    assert session["reader"] == events[1]["reader"] == "deaf"
    assert (events[-1]["left_outcome"], events[-1]["right_outcome"]) == ("lost", "lost")
    assert api.post("/api/run/ins-001", json={"reader": "custom/not-on-offer"}).status_code == 403
    assert api.post("/api/run/ins-001", json={"reader": "nobody"}).is_client_error


def test_a_match_streams_both_sides_and_is_kept_as_a_trace(api):
    session = run(api)
    assert (session["engine_left"], session["engine"], session["warning"]) == ("baseline", "strategist", None)
    events = watch(api, session)
    names = [event["event"] for event in events]
    assert names[:2] == ["session_ready", "session_started"]
    assert {"left_msg", "right_score", "seed_complete", "plan_loaded", "stages", "end"} <= set(names)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert watch(api, session, after=5) == events[5:]
    assert ok(api.get(f"/api/trace/{session['session_id']}"))["summary"]["n_events"] == len(events)
    row = ok(api.get("/api/trace/list"))["traces"][0]
    assert (row["L_outcome"], row["R_outcome"]) == (events[-1]["left_outcome"], events[-1]["right_outcome"])


async def test_a_match_is_the_benchmarks_episode(api, tmp_path):
    await poc.compare("insurance-renewal", ["baseline", "planner"], limit=3, out=tmp_path / "out")
    files = sorted((tmp_path / "out" / "planner").glob("*.json"))
    assert len(files) == 3
    for file in files:
        result = json.loads(file.read_text())
        events = watch(api, run(api, result["opp_id"], engine="planner", seed_end_override=None))
        said = [
            e["text"]
            for e in events
            if e["event"] == "right_msg" and e["role"] == "agent" and "seed" not in e
        ]
        assert said == [turn["agent_text"] for turn in result["turns"]]
        assert events[-1]["right_outcome"] == result["outcome"]


def test_an_unknown_engine_falls_back_with_a_warning(api):
    session = run(
        api, engine="planer", engine_left="planner", engine_params_left={"planner_envelope": "auto"}
    )
    assert (session["engine"], session["engine_params_left"]) == ("strategist", {"planner_envelope": "auto"})
    assert "planer" in session["warning"]


def test_the_seed_depth_and_the_hard_customer_are_the_callers(api):
    session = run(api, seed_end_override=2, hard_customer=True)
    assert watch(api, session)[1]["n_seed_msgs"] == 2
    assert ok(api.get(f"/api/episodes/{session['episodes']['left']}"))["options"]["hard_customer"] is True


def test_a_request_names_a_bundled_profile_and_never_a_file(api, tmp_path):
    for entry in ok(api.get("/api/profiles"))["profiles"]:
        assert run(api, "ret-001", profile=entry["id"])["profile"] == entry["id"]
    assert (run(api)["profile"], run(api, "ret-001")["profile"]) == ("default", "custom")
    (file := tmp_path / "mine.toml").write_text("[interest]\nshare = 1")
    assert api.post("/api/run/ins-001", json={"profile": str(file)}).status_code == 403


def test_every_reading_and_ending_is_put_into_words(api):
    assert {*get_args(Manner), "goodbye", "refusal"} == {*_WORDS.welcome, *_WORDS.unwelcome}
    assert {*TUNING.missteps} - {"unheard"} <= {*_WORDS.displeased}
    path = begin(api, "sales", seed=1, options={"max_turns": 2})
    for text in ("Only a fool would turn this down.", "Okay."):
        ok(api.post(f"{path}/step", json={"move": text}))
    said = ok(api.get(path.replace("episodes", "conversations")))
    played = [line for line in said["lines"] if line["role"] == "agent" and not line["seed"]]
    assert "Rude" in [remark["text"] for remark in played[0]["read"]]
    assert played[1]["read"] == [{"text": "No answer, offer or question", "tone": "warn"}]
    assert "Why it was lost" in said["ending"]["text"]
    assert api.get(begin(api, "boardsim").replace("episodes", "conversations")).status_code == 404


def test_the_socket_takes_ping_speed_and_stop(api):
    with api.websocket_connect(f"/ws/{run(api, speed='1x')['session_id']}") as socket:
        socket.send_json({"action": "ping"})
        until(socket, "pong")
        socket.send_json({"action": "speed", "speed": "warp"})
        assert "instant" in until(socket, "error")[-1]["message"]
        socket.send_json({"action": "stop"})
        assert until(socket, "session_complete")[-1]["left_outcome"] == "stopped"
    stopped = ok(api.get("/api/episodes"))["episodes"]
    assert [episode["halted"] for episode in stopped] == ["stopped"] * 2
    played_on = ok(api.post(f"/api/episodes/{stopped[0]['id']}/step", json={"turns": 1}))
    assert played_on["episode"]["halted"] is None
    with api.websocket_connect("/ws/none") as socket:
        assert socket.receive_json()["event"] == "error"


def test_a_provider_fault_is_an_error_and_no_loss(tmp_path, model_server, monkeypatch):
    monkeypatch.setenv("POC_MODEL", model_server.model)
    model_server.respond_with(lambda request: Fault(400))
    with app_client(tmp_path) as api:
        assert watch(api, run(api))[-1]["left_outcome"] == "error"
        assert ok(api.get("/api/episodes"))["episodes"][0]["halted"] == "failed"


def test_a_match_goes_on_after_a_crash_without_repeating_itself(tmp_path, monkeypatch):
    def told(client, session):
        return [(e["event"], e.get("text")) for e in watch(client, session) if e.get("side") == "right"]

    with live_server(tmp_path, env={"POC_LEASE_SECONDS": "1"}) as server:
        session = run(server.http, speed="1x", seed_end_override=1)
        eventually(lambda: ok(server.http.get(f"/api/episodes/{session['episodes']['right']}"))["turn"])
    monkeypatch.setitem(PAUSES_S, "1x", 0)
    with app_client(tmp_path, lease_seconds=1) as api:
        assert told(api, session) == told(api, run(api, seed_end_override=1))
