"""The Python API that existing clients rely on: every name, signature, default and error type."""

import dataclasses
import importlib
import inspect
import json
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

import poc
from poc import benchmark_packs, customer_simulator
from poc.benchmark import paired_summary

# By module: `name`, or `name=top_level_alias`. A name with `=` alone has no top-level spelling.
NAMES = {
    "engine": "Engine BaselineEngine PlannerEngine StrategistEngine",
    "benchmark": "Benchmark load_scenarios paired_summary",
    "registry": "EngineSpec ParamSpec register=register_engine get=get_engine_spec has=has_engine "
    "all_specs=all_engine_specs create=create_engine",
    "domain": "DomainPack SalesDomainPack register_domain get_domain all_domains set_active_domain "
    "active_domain",
    "scenario_source": "ScenarioSource JsonScenarioSource get_scenario_source set_scenario_source",
    "benchmark_packs": "all_packs=all_benchmark_packs get_pack=get_benchmark_pack "
    "has_pack=has_benchmark_pack load_pack_scenarios reset_cache=",
    "customer_simulator": "CustomerSimulator detect_close_signal= detect_decline= detect_agent_refusal= "
    "detect_agent_graceful_close=",
}
SIGNATURES = {
    "Engine.produce": "self, opp_meta, dialog_history, business_rules=''",
    "BaselineEngine": "",
    "BaselineEngine.produce": "self, opp_meta, dialog_history, business_rules=''",
    "PlannerEngine": "planner_envelope='off'",
    "PlannerEngine.produce": "self, opp_meta, dialog_history, business_rules=''",
    "StrategistEngine": "",
    "CustomerSimulator": "opp_meta, full_history",
    "Benchmark": "scenarios, results_dir='./benchmark_results', max_turns=12",
    "Benchmark.run_arm": "self, arm_name, engine, scenarios=None, on_scenario_done=None",
    "Benchmark.run_engine": "self, engine_id, scenarios=None, on_scenario_done=None, arm_name=None",
    "load_scenarios": "path=None, source=None",
    "register_engine": "spec",
    "has_engine": "id",
    "get_engine_spec": "id",
    "all_engine_specs": "",
    "create_engine": "id",
    "set_active_domain": "name_or_pack",
    "active_domain": "",
    "register_domain": "pack",
    "DomainPack.describe_tenant": "self, tenant",
    "DomainPack.opp_type_note": "self, opp_type",
    "DomainPack.render_anchor_section": "self, anchors",
    "DomainPack.detect_close": "self, text",
    "DomainPack.detect_decline": "self, text",
    "JsonScenarioSource": "path=None",
    "JsonScenarioSource.load_scenarios": "self",
    "JsonScenarioSource.fetch_opp_meta": "self, opp_id",
    "JsonScenarioSource.fetch_messages": "self, opp_id",
    "JsonScenarioSource.fetch_business_rules": "self, company",
    "JsonScenarioSource.fetch_anchors": "self, opp_id, opp_meta=None",
    "all_benchmark_packs": None,
    "get_benchmark_pack": "id",
    "has_benchmark_pack": "id",
    "load_pack_scenarios": "id",
}
ROW = {"opp_id": "o1", "tenant": "Insurance"}


class Echo:
    def __init__(self, **params):
        self.params = params

    async def produce(self, opp_meta, dialog_history, business_rules=""):
        return "What matters most to you?", {}


class Source:
    def load_scenarios(self):
        return [ROW | {"opp_id": "from the source"}]


@pytest.fixture
def write(tmp_path):
    def as_json(name, value):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value))
        return path

    return as_json


@pytest.mark.parametrize(("module", "entry"), [(m, e) for m, names in NAMES.items() for e in names.split()])
def test_every_spelling_is_one_object(module, entry):
    name, aliased, alias = entry.partition("=")
    found = getattr(importlib.import_module(f"poc.{module}"), name)
    assert callable(found)
    if alias or not aliased:
        assert getattr(poc, alias or name) is found and (alias or name) in poc.__all__


@pytest.mark.parametrize(("path", "expected"), SIGNATURES.items())
def test_signatures_hold_and_additions_are_optional(path, expected):
    owner, _, method = path.partition(".")
    found = getattr(getattr(poc, owner), method) if method else getattr(poc, owner)
    params = inspect.signature(found).parameters.values()
    positional = [p for p in params if p.kind is p.POSITIONAL_OR_KEYWORD]
    shown = ", ".join(p.name + ("" if p.default is p.empty else f"={p.default!r}") for p in positional)
    assert expected in (shown, None)
    added = params if expected is None else [p for p in params if p.kind is p.KEYWORD_ONLY]
    assert all(p.default is not p.empty for p in added)


def test_listing_engines_imports_none_of_them():
    code = "import poc, sys; poc.all_engine_specs(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "poc_sales.engines.specs" in loaded.split()
    assert {"poc_sales.engines.planner", "poc_sales.rules.simulator", "aiohttp"}.isdisjoint(loaded.split())


def test_an_engine_is_anything_with_produce():
    assert all(isinstance(e, poc.Engine) for e in (Echo(), poc.BaselineEngine(), poc.PlannerEngine()))
    assert not isinstance(object(), poc.Engine)


def test_the_strategist_runs_with_nothing_configured():
    spec = poc.get_engine_spec("strategist")
    assert (spec.runnable, spec.requires) == (True, ())
    for build in (poc.StrategistEngine, spec.create, lambda: poc.create_engine("strategist")):
        assert isinstance(build(), poc.Engine)


def test_specs_are_frozen_dataclasses_with_these_fields_and_defaults():
    spec, param = poc.EngineSpec("a", "A"), poc.ParamSpec("p", "P")
    assert list(dataclasses.asdict(spec).items())[:8] == [
        *{"id": "a", "name": "A", "description": "", "runnable": True, "requires": ()}.items(),
        *{"params": (), "live_mode": "produce", "factory": None}.items(),
    ]
    assert dataclasses.astuple(param) == ("p", "P", "enum", None, (), "")
    for frozen in (spec, param):
        with pytest.raises(dataclasses.FrozenInstanceError):
            frozen.name = "other"


def test_the_built_in_engines_describe_themselves():
    public = {spec.id: json.loads(json.dumps(spec.to_public())) for spec in poc.all_engine_specs()}
    assert list(public["baseline"]) == ["id", "name", "description", "runnable", "requires", "params"]
    assert {id: public[id]["name"] for id in ("baseline", "planner", "strategist")} == {
        "baseline": "Baseline (Original agent)",
        "planner": "Planner + Gates",
        "strategist": "Strategist (Supervisor)",
    }
    assert public["baseline"]["params"] == public["strategist"]["params"] == []
    (param,) = public["planner"]["params"]
    assert param.pop("help") and param == {
        "name": "planner_envelope",
        "label": "Econ envelope",
        "type": "enum",
        "default": "off",
        "choices": ["off", "auto", "always"],
    }


def test_the_registry_orders_refuses_and_replaces():
    spec = poc.EngineSpec("zz", "Z", factory=Echo)
    assert poc.register_engine(spec) is spec is poc.get_engine_spec("zz")
    poc.register_engine(poc.EngineSpec("aa", "A", runnable=False))
    order = [(not spec.runnable, spec.id) for spec in poc.all_engine_specs()]
    assert order == sorted(order) and poc.has_engine("zz") and not poc.has_engine("nope")
    with pytest.raises(ValueError, match="already"):
        poc.register_engine(poc.EngineSpec("baseline", "Mine"))
    assert poc.register_engine(poc.EngineSpec("zz", "New"), replace=True) is poc.get_engine_spec("zz")
    with pytest.raises(TypeError):
        poc.register_engine("zz")


def test_creating_applies_defaults_and_built_ins_ignore_unknown_params():
    params = (poc.ParamSpec("mood", "Mood", "string", "calm"),)
    poc.register_engine(poc.EngineSpec("echo", "Echo", params=params, factory=Echo))
    assert poc.create_engine("echo").params == poc.create_engine("echo", mood=None).params == {"mood": "calm"}
    assert isinstance(poc.create_engine("baseline", planner_envelope="auto", x=1), poc.BaselineEngine)
    assert poc.create_engine("planner", planner_envelope=None, x=1).planner_envelope == "off"
    assert poc.create_engine("planner", planner_envelope="always").planner_envelope == "always"
    with pytest.raises(ValueError, match="off, auto, always"):
        poc.PlannerEngine("sometimes")


@pytest.mark.parametrize(
    "lookup",
    [
        "get_engine_spec",
        "create_engine",
        "get_domain",
        "set_active_domain",
        "get_benchmark_pack",
        "load_pack_scenarios",
    ],
)
def test_an_unknown_name_is_a_key_error(lookup):
    with pytest.raises(KeyError):
        getattr(poc, lookup)("nope")


def test_the_base_domain_pack_says_nothing():
    pack = poc.DomainPack()
    assert (pack.name, pack.tenants, pack.describe_tenant("x")) == ("generic", (), "B2C messaging")
    assert (pack.opp_type_note("x"), pack.render_anchor_section({"a": 1})) == ("", "")
    assert pack.detect_close("I'll take it") is pack.detect_decline("No thanks") is False


def test_the_active_domain_decides_an_outcome_and_close_comes_first(monkeypatch):
    class Both(poc.DomainPack):
        name = "both"

        def detect_close(self, text):
            return "!" in text

        def detect_decline(self, text):
            return True

    check = poc.Benchmark._check_customer_outcome
    assert isinstance(poc.active_domain(), poc.SalesDomainPack) and poc.active_domain().name == "sales"
    assert [check(t) for t in ("Deal, I'll take it.", "Not interested.", "How much?")] == [
        "won",
        "lost",
        None,
    ]
    monkeypatch.setenv("POC_DOMAIN", "generic")
    assert poc.active_domain().name == "generic"
    pack = poc.set_active_domain(Both())
    assert pack is poc.get_domain("both") is poc.active_domain()
    assert [check("x!"), check("x")] == ["won", "lost"]
    assert [pack.name for pack in poc.all_domains()] == sorted(pack.name for pack in poc.all_domains())
    with pytest.raises(ValueError, match="already"):
        poc.register_domain(Both())
    poc.register_domain(Both(), replace=True)
    assert poc.get_domain("both") is not pack


@pytest.mark.parametrize(
    ("detector", "text"),
    [
        ("detect_close_signal", "Yes, let's do it."),
        ("detect_decline", "No thanks, not interested."),
        ("detect_agent_refusal", "I cannot continue this conversation."),
        ("detect_agent_graceful_close", "Thanks for your time, have a great day."),
    ],
)
def test_detectors_return_plain_booleans(detector, text):
    detect = getattr(customer_simulator, detector)
    assert detect(text) is True and detect("What does it cost?") is False


async def test_the_customer_replies_with_text_and_a_mode():
    recording = poc.load_scenarios()[0]["seed_messages"]
    customer = poc.CustomerSimulator({"id": "o1", "company": "Insurance"}, recording)
    text, mode = await customer.reply(dialog_history=[], live_agent_msg="Shall we renew?", agent_turn_index=0)
    assert text and mode in ("generate_v2_ref", "generate_v2_no_ref", "generate", "rephrase")


def test_a_source_outranks_a_path_which_outranks_the_active_source(write):
    path = write("own.json", [ROW])
    assert len(poc.load_scenarios()) == 112 and isinstance(poc.get_scenario_source(), poc.JsonScenarioSource)
    assert poc.load_scenarios(path, Source()) == Source().load_scenarios()
    poc.set_scenario_source(source := Source())
    assert poc.get_scenario_source() is source and poc.load_scenarios() == source.load_scenarios()
    assert poc.load_scenarios(str(path)) == [ROW]


@pytest.mark.parametrize("key", ["scenarios", "rows"])
def test_the_data_root_holds_the_default_file(write, tmp_path, monkeypatch, key):
    write("benchmark/v1_scenarios.json", {key: [ROW]})
    monkeypatch.setenv("POC_DATA_ROOT", str(tmp_path))
    assert poc.load_scenarios() == [ROW]


def test_the_json_source_finds_and_misses():
    source = poc.JsonScenarioSource()
    first = source.load_scenarios()[0]
    assert isinstance(source, poc.ScenarioSource)
    assert source.fetch_opp_meta(first["opp_id"])["company"] == first["tenant"]
    assert source.fetch_messages(first["opp_id"]) == first["seed_messages"]
    assert source.fetch_anchors(first["opp_id"]) == first["anchors"]
    assert "%" in source.fetch_business_rules(first["tenant"])
    assert (source.fetch_opp_meta("?"), source.fetch_messages("?"), source.fetch_anchors("?")) == (
        None,
        [],
        {},
    )


def test_the_bundled_packs_split_the_scenarios_by_tenant():
    packs = {"ecommerce-cart": ["Ecommerce"] * 61, "insurance-renewal": ["Insurance"] * 51}
    assert [pack["id"] for pack in poc.all_benchmark_packs()] == [*packs, "retention"]
    for id, tenants in packs.items():
        assert [scenario["tenant"] for scenario in poc.load_pack_scenarios(id)] == tenants
        assert poc.has_benchmark_pack(id) and poc.get_benchmark_pack(id)["goal"]


def test_a_folder_of_packs_replaces_the_bundled_ones(write, tmp_path, monkeypatch):
    write("my-pack/rows.json", [ROW, ROW | {"tenant": "Other"}])
    write("my-pack/pack.json", {"scenario_source": {"path": "rows.json", "filter": {"tenant": "Insurance"}}})
    write("pathless/pack.json", {})
    write("sql/pack.json", {"scenario_source": {"type": "mysql", "path": "x"}})
    write("_template/pack.json", {})
    monkeypatch.setenv("POC_BENCHMARKS_DIR", str(tmp_path))
    benchmark_packs.reset_cache()
    assert [pack["id"] for pack in poc.all_benchmark_packs()] == ["my-pack", "pathless", "sql"]
    defaults = {"name": "My Pack", "description": "", "goal": "", "domain": "sales"}
    assert (
        poc.get_benchmark_pack("my-pack").items() >= (defaults | {"_dir": str(tmp_path / "my-pack")}).items()
    )
    assert poc.load_pack_scenarios("my-pack") == [ROW]
    for broken in ("pathless", "sql"):
        with pytest.raises(ValueError, match="scenario_source"):
            poc.load_pack_scenarios(broken)


def test_the_paired_summary_counts_wins_by_scenario():
    def arm(*outcomes):
        return [{"scenario_id": f"s{n}", "outcome": outcome} for n, outcome in enumerate(outcomes)]

    a, b = arm("won", "lost", "lost"), arm("won", "won", "lost")
    summary = paired_summary({"a": a, "b": b[::-1]})
    assert summary["n_scenarios"] == 3
    assert summary["arms"] == {
        "a": {"n": 3, "won": 1, "win_rate": 0.333},
        "b": {"n": 3, "won": 2, "win_rate": 0.667},
    }
    assert summary["pairwise"] == {"a_better": 0, "b_better": 1, "ties": 2}
    alone = paired_summary({"a": []})
    assert alone["arms"] == {"a": {"n": 0, "won": 0, "win_rate": None}} and not alone.get("pairwise")


async def test_a_result_has_these_keys_at_this_path(tmp_path):
    scenario = poc.load_scenarios()[0]
    (result,) = await poc.Benchmark([scenario], tmp_path, 2).run_engine("planner")
    assert json.loads((tmp_path / "planner" / f"{scenario['scenario_id']}.json").read_text()) == result
    for key in ("scenario_id", "opp_id", "tenant", "real_outcome", "is_sentinel", "rng_seed"):
        assert result[key] == scenario[key]
    assert result["arm"] == "planner" and result["outcome"] in ("won", "lost") and result["elapsed_s"] >= 0
    assert result["end_reason"] in ("customer_won", "customer_lost", "max_turns_no_close")
    assert datetime.fromisoformat(result["ts"]).utcoffset() == timedelta(0)
    assert result["env"] == {"v2_simulator": "on", "planner_gates": "on", "max_live_turns": 2}
    assert [turn["live_turn"] for turn in result["turns"]] == list(range(result["n_live_turns"]))
    first = result["turns"][0]
    assert first.keys() >= {"agent_text", "customer_text", "sim_mode", "outcome_check"}
    assert first["agent_meta"]["arm"] == "planner_gates"


async def test_an_engine_gets_these_arguments(tmp_path):
    class Spy:
        async def produce(self, *arguments):
            seen.append(arguments)
            return "Shall we?", {}

    seen, scenario = [], poc.load_scenarios()[0] | {"voice_profile": {"tone": "warm"}}
    await poc.Benchmark([scenario], tmp_path, 1).run_arm("spy", Spy())
    ((meta, history, rules),) = seen
    assert meta["id"] and meta["company"] == scenario["tenant"] and isinstance(rules, str)
    assert meta.items() >= scenario["attributes"].items()
    assert meta["anchors"] == meta["_anchors"] == scenario["anchors"]
    assert meta["voice_profile"] == {"tone": "warm"}
    assert history == [
        {"role": "agent" if message["direction"] == "outbound" else "customer", "text": message["text"]}
        for message in scenario["seed_messages"][: scenario["seed_dialog_cut_idx"] + 1]
    ]
