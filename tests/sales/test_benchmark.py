import json

import pytest

import poc
from poc.providers import ProviderError
from tests.model_server import Fault


class Counter:
    """Says how many messages this instance has written."""

    def __init__(self, word="Message"):
        self.word, self.calls = word, 0

    async def produce(self, opp_meta, dialog_history, business_rules=""):
        self.calls += 1
        return "What matters most to you?", {"said": f"{self.word} {self.calls}"}


@pytest.fixture
def scenarios():
    return poc.load_scenarios()[:4]


@pytest.fixture
def bench(scenarios, tmp_path):
    return poc.Benchmark(scenarios, str(tmp_path), max_turns=2)


async def test_a_second_run_plays_only_what_is_missing_and_reports_every_row(bench, scenarios):
    first = await bench.run_arm("mine", Counter(), scenarios[2:])
    engine, heard = Counter(), []
    results = await bench.run_arm("mine", engine, on_scenario_done=heard.append)
    assert [result["scenario_id"] for result in results] == [s["scenario_id"] for s in scenarios]
    assert results[2:] == heard[:2] == first and all(result in heard for result in results)
    assert engine.calls == sum(result["n_live_turns"] for result in results[:2])


async def test_a_registry_engine_is_built_for_each_scenario(bench, tmp_path):
    poc.register_engine(poc.EngineSpec("counter", "Counter", factory=Counter))
    results = await bench.run_engine("counter", arm_name="label", word="Line")
    assert [result["turns"][0]["agent_meta"]["said"] for result in results] == ["Line 1"] * 4
    assert len(list((tmp_path / "label").glob("*.json"))) == 4


async def test_run_engine_hands_an_engine_to_run_arm(scenarios):
    class Spy(poc.Benchmark):
        async def run_arm(self, arm_name, engine, scenarios=None, on_scenario_done=None):
            return [arm_name, engine.planner_envelope]

    assert await Spy(scenarios).run_engine("planner", planner_envelope="auto") == ["planner", "auto"]


async def test_an_engine_that_cannot_be_built_stores_nothing(bench, tmp_path):
    with pytest.raises(KeyError):
        await bench.run_engine("nope")
    poc.register_engine(poc.EngineSpec("listed", "Listed", runnable=False))
    with pytest.raises(RuntimeError, match="not runnable"):
        await bench.run_engine("listed")
    assert not list(tmp_path.iterdir())


async def test_results_of_another_setup_are_not_resumed(bench, monkeypatch):
    await bench.run_engine("planner")
    with pytest.raises(ValueError, match="planner_envelope"):
        await bench.run_engine("planner", planner_envelope="always")
    monkeypatch.setenv("POC_PLANNER_GATES", "off")
    with pytest.raises(ValueError, match="planner_gates"):
        await bench.run_engine("planner")


async def test_a_file_of_the_earlier_system_is_returned_as_it_is(bench, scenarios, tmp_path):
    old = {"arm": "mine", "scenario_id": scenarios[0]["scenario_id"], "outcome": "won", "turns": []}
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / f"{old['scenario_id']}.json").write_text(json.dumps(old))
    assert (await bench.run_arm("mine", Counter()))[0] == old


async def test_arms_run_one_by_one_make_one_report(bench, tmp_path):
    results = {arm: await bench.run_engine(arm) for arm in ("baseline", "planner")}
    assert sum(poc.paired_summary(results)["pairwise"].values()) == 4
    assert list(poc.load_report(tmp_path).to_dict()["arms"]) == ["baseline", "planner"]


async def test_a_refused_key_ends_the_run(bench, model_server):
    model_server.respond_with(lambda request: Fault(401))
    with pytest.raises(ProviderError) as raised:
        await bench.run_engine("baseline", model=model_server.model)
    assert raised.value.kind == "auth"


async def test_scenarios_are_a_list_which_may_be_empty_or_unnamed(tmp_path):
    bench = poc.Benchmark([{"opp_id": "o", "tenant": "Insurance"}], tmp_path, hard_customer=True)
    assert await bench.run_engine("baseline", []) == []
    (result,) = await bench.run_engine("baseline")
    assert result["config"]["options"]["hard_customer"] and (tmp_path / "baseline" / "idx_0.json").is_file()
    with pytest.raises(TypeError, match="load_pack_scenarios"):
        poc.Benchmark("insurance-renewal")
