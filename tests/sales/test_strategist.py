import asyncio
import json
from types import SimpleNamespace

import pytest

import poc
from poc_sales.engines.strategist.lightrag import LightRag
from tests.loopback import QuietHandler, serving


def prompt(said=None, **options):
    meta, history, rules = poc.make("insurance-renewal", **options).prompt("agent")
    return meta, history + [{"role": "customer", "text": said}] * bool(said), rules


async def test_every_stage_is_reported_with_and_without_a_model(model_server):
    for model in (None, model_server.model):
        text, meta = await poc.StrategistEngine(model=model).produce(*prompt())
        stages = {stage["stage"] for stage in meta["stages"]}
        assert stages >= {"exemplar_retrieval", "staircase", "premature_close", "capitulation", "invariants"}
        assert text and (model or meta["precedents"]["sample"])
        assert bool(model_server.requests) == bool(model)


async def test_a_draft_below_the_floor_is_never_sent(model_server):
    model_server.respond_with(lambda request: None if request.schema else "Fine, you can have it for $900.")
    text, meta = await poc.StrategistEngine(model=model_server.model).produce(*prompt())
    assert "$900" not in text and meta["gates_fired"]


async def test_it_hands_over_when_asked_and_gives_space_when_asked():
    assert (await poc.StrategistEngine().produce(*prompt("I want to speak to a real person.")))[1][
        "escalation"
    ]
    _, meta = await poc.StrategistEngine().produce(*prompt("Please stop pushing me."))
    assert meta["retreat_passthrough"] and not meta["escalation"]


@pytest.fixture
def mine(tmp_path, monkeypatch, poc_cli):
    monkeypatch.chdir(tmp_path)

    def run(*flags):
        assert poc_cli("run", "insurance-renewal", "planner", "baseline", "--out", "played", *flags).code == 0
        ran = poc_cli("mine", "played", "--overwrite")
        assert ran.code == 0, ran.err

    return run


def test_what_was_mined_plays_and_is_not_changed_by_play(mine, poc_cli, tmp_path):
    mine("--limit", 15)
    before = {file: file.read_bytes() for file in (tmp_path / "mined").iterdir()}
    ran = poc_cli(
        "run", "ecommerce-cart", "planner[graph=mined]", "strategist[store=mined]", "--limit", 5, "--json"
    )
    assert [score["n"] for score in ran.json["scores"].values()] == [5, 5]
    assert {file: file.read_bytes() for file in (tmp_path / "mined").iterdir()} == before


def test_no_precedent_comes_from_the_scenario_under_test(mine, tmp_path):
    mine("--limit", 1, "--repeats", 8)
    mined = json.loads(next(tmp_path.glob("played/planner/*.json")).read_text())["record"]["scenario"]
    engine = poc.StrategistEngine(store="mined")

    def found(scenario):
        return asyncio.run(engine.produce(*prompt(scenario=scenario)))[1]["precedents"]["strategies"]

    assert found(mined) == []
    assert found(mined | {"opp_id": "renamed", "scenario_id": "renamed"}) == []
    assert any(found(other) for other in poc.load_pack_scenarios("insurance-renewal"))


@pytest.mark.parametrize(("source", "setting"), [("lightrag", "LIGHTRAG_API_URL"), ("mysql", "POC_")])
def test_a_source_that_is_not_configured_is_refused(source, setting):
    with pytest.raises(ValueError, match=setting):
        poc.StrategistEngine(**{source: True})


@pytest.fixture
def lightrag(monkeypatch):
    served = SimpleNamespace(status=200, requests=[], response="Windscreens are covered.")

    class Handler(QuietHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            served.requests.append((self.path, self.headers["X-API-Key"], body))
            self.send_response(served.status)
            self.end_headers()
            self.wfile.write(json.dumps({"response": served.response}).encode())

    with serving(Handler) as url:
        monkeypatch.setenv("LIGHTRAG_API_URL", url)
        monkeypatch.setenv("LIGHTRAG_API_KEY", "rag-key")
        yield served


async def test_lightrags_passages_reach_the_model_and_its_failure_fails_the_turn(lightrag, model_server):
    engine = poc.StrategistEngine(model=model_server.model)
    await engine.produce(*prompt("Is glass covered?"))
    [(path, key, body)] = lightrag.requests
    assert (path, key, body["only_need_context"]) == ("/query", "rag-key", True)
    assert "Windscreens are covered." in json.dumps([request.body for request in model_server.requests])
    lightrag.status = 403
    with pytest.raises(Exception, match="LIGHTRAG_API_KEY"):
        await engine.produce(*prompt("Is theft covered?"))


async def test_lightrag_finding_nothing_is_told_from_its_failing_with_status_200(lightrag):
    lightrag.response = "Sorry, I'm not able to provide an answer to that question.[no-context]"
    assert await LightRag().passages("Is glass covered?", []) == ()
    lightrag.response = '{"content": "It may say No relevant context found, or [no-context]."}'
    assert len(await LightRag().passages("Is glass covered?", [])) == 1
    lightrag.response = "No relevant context found for the query."
    with pytest.raises(poc.PocError, match="could not run the query"):
        await poc.StrategistEngine().produce(*prompt("Is glass covered?"))
