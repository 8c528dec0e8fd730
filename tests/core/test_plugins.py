import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import poc
from poc import plugins, providers
from poc.plugins import hookspecs
from poc.reading import ReaderSpec
from poc.scenario_source import SourceSpec
from tests.core.reading import inn

ROOT = Path(__file__).resolve().parents[2]
HOOKS = [name for name in dir(hookspecs) if name.startswith("poc_")]


class Better:
    async def produce(self, opp_meta, dialog_history, business_rules=""):
        return "bet", {}


def spec(id="mine", **fields):
    return poc.EngineSpec(id, id.title(), factory=Better, **fields)


def offering(hook, *items):
    return SimpleNamespace(**{hook: poc.hookimpl(lambda: list(items))})


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a distribution as pip would."""

    def lay_out(name, source, entry=None):
        info = tmp_path / f"{name}-1.2.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[strategist.engines]\n{name} = {entry or name}\n")
        (tmp_path / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, name, raising=False)

    return lay_out


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_has_a_test_and_a_doc_entry(hook):
    assert f"test_{hook}_adds" in Path(__file__).read_text()
    assert f"`{hook}`" in (ROOT / "docs" / "plugins.md").read_text()


def test_poc_engines_adds_an_arm(examples, poc_cli):
    with plugins.using(mine=offering("poc_engines", spec())):
        assert poc_cli("run", "kuhn", "mine", "--limit", 3, "--json").json["scores"]["mine"]["n"] == 3


def test_a_hook_may_return_any_collection():
    by_id = {"one": spec("one"), "two": spec("two")}
    with plugins.using(mine=SimpleNamespace(poc_engines=poc.hookimpl(lambda: by_id.values()))):
        assert poc.has_engine("one")
        assert poc.has_engine("two")


def test_poc_simulators_adds_a_game(examples):
    class Renamed(type(poc.make("kuhn").simulator)):
        id = "renamed"

    with plugins.using(mine=offering("poc_simulators", Renamed)):
        assert poc.make("renamed").record().simulator == "renamed"


def test_poc_benchmark_packs_adds_a_pack(examples, tmp_path):
    (tmp_path / "pack.json").write_text('{"id": "cards", "simulator": "kuhn"}')
    with plugins.using(mine=offering("poc_benchmark_packs", tmp_path)):
        assert poc.make("cards").simulator.id == "kuhn"


def test_poc_domain_packs_adds_a_domain():
    class Charity(poc.DomainPack):
        name = "charity"

    with plugins.using(mine=offering("poc_domain_packs", Charity())):
        assert poc.make("sales", domain="charity").record().options["domain"] == "charity"


def test_poc_scenario_sources_adds_a_target(examples, poc_cli):
    source = SimpleNamespace(load_scenarios=lambda: [{"scenario_id": "from-crm"}])
    with plugins.using(mine=offering("poc_scenario_sources", SourceSpec("crm", lambda: source))):
        poc_cli("run", "crm", "random", "--simulator", "kuhn", "--limit", 1, "--out", "out")
    assert Path("out/random/from-crm-w0.json").is_file()


async def test_poc_providers_adds_a_model():
    class Echo:
        async def chat(self, request):
            return providers.Completion(text=request.messages[-1]["content"].upper())

    with plugins.using(mine=offering("poc_providers", providers.ProviderSpec("echo", lambda _: Echo()))):
        assert (await providers.chat("echo/any", "hi")).text == "HI"


def test_poc_readers_adds_a_reader(poc_cli):
    with plugins.using(
        world=offering("poc_simulators", inn.Inn),
        mine=offering("poc_readers", ReaderSpec("kind", inn.FirstLabel, description="Hears only kindness.")),
    ):
        assert poc.make("inn", reader="kind").step(inn.RUDE).rewards == {"host": 1}
        assert "Hears only kindness." in poc_cli("plugins").out


def test_poc_judges_adds_a_judge(poc_cli, tmp_path):
    spec = poc.judges.JudgeSpec("fixed", lambda score: lambda transcript: score, description="One score.")
    checks = tmp_path / "checks.toml"
    checks.write_text("[checks.mine]\njudge = 'fixed'\noptions = { score = 7 }\nbetter = 'higher'")
    with plugins.using(mine=offering("poc_judges", spec)):
        ran = poc_cli(
            "run", "boardsim", "random", "--limit", 1, "--out", tmp_path, "--checks", checks, "--json"
        )
        assert ran.json["details"]["random"]["measures"]["mine"] == 7
        assert "One score." in poc_cli("plugins").out


def test_poc_commands_adds_a_command(poc_cli):
    def say_hello(name: str):
        print(f"Hello {name}")

    with plugins.using(mine=offering("poc_commands", say_hello)):
        assert poc_cli("say-hello", "you").out == "Hello you\n"


@pytest.mark.parametrize("entry", [spec(), spec, lambda: [spec(), spec("other")]])
def test_an_entry_may_be_a_spec_or_return_one_or_many(entry):
    with plugins.using(mine=entry):
        assert isinstance(poc.create_engine("mine"), Better)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("x = 1", "no poc_* function"),
        ("import poc\n@poc.hookimpl\ndef poc_engine(): pass", "Did you mean 'poc_engines'"),
        ("import poc\n@poc.hookimpl\ndef poc_engines(): 1 / 0", "ZeroDivisionError"),
        ("import poc\n@poc.hookimpl\ndef poc_engines(): return ['text']", "not a valid engine"),
        ("import poc\n@poc.hookimpl\ndef poc_engines(): return [poc.EngineSpec('llm', '')]", "already has"),
        ("import poc\ndef go(x: int | str): ...\n@poc.hookimpl\ndef poc_commands(): return [go]", "Union"),
    ],
)
def test_a_broken_plugin_is_reported_and_breaks_nothing_else(install, poc_cli, source, cause):
    install("broken", source)
    with plugins.using():
        assert poc_cli("--help").code == 0
        (problem,) = poc_cli("plugins", "--json").json["problems"]
        assert problem["plugin"] == "broken"
        assert cause in problem["message"]
        assert poc.get_engine_spec("llm").name == "Model with a prompt"
        assert "poc plugins" in poc_cli("run", "sales", "nobody").err


def test_plugins_can_be_picked(examples, poc_cli):
    def simulators(*flags):
        return [
            id
            for plugin in poc_cli("plugins", "--json", *flags).json["plugins"]
            for id in plugin["simulators"]
        ]

    assert {"kuhn", "sales"} <= set(simulators())
    assert simulators("--plugins", "kuhn") == ["kuhn"]
    assert simulators("--plugins", "none") == []
    assert "Did you mean 'kuhn'" in poc_cli("plugins", "--plugins", "khun").err


def test_core_plays_a_plugin_without_loading_sales(examples, monkeypatch):
    monkeypatch.setenv("POC_PLUGINS", "kuhn")
    script = (
        "import sys, json, poc; light = sorted(sys.modules); poc.make('kuhn').step('bet');"
        "print(json.dumps([light, sorted(sys.modules)]))"
    )
    on_import, after_play = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert not {"pydantic", "numpy", "aiohttp", "pluggy"} & set(on_import)
    assert not {"poc_sales", "numpy", "aiohttp"} & set(after_play)


def test_only_the_facades_name_a_plugins_package():
    core = Path(poc.__file__).parent
    naming = [p.name for p in core.rglob("*.py") if re.search("poc_(sales|boardsim|trenches)", p.read_text())]
    assert naming == ["facades.py"]


def test_a_sales_name_without_the_plugin_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "poc_sales", None)
    with pytest.raises(ImportError, match="packages/plugins-sales"):
        poc.Benchmark([])


def test_the_example_engine_plugin_runs_with_a_parameter(examples, poc_cli):
    ran = poc_cli("run", "insurance-renewal", "listener[questions=0]", "listener", "--limit", 2, "--out", "o")
    assert ran.code == 0
    firsts = [
        json.loads(min(Path("o", arm).glob("*.json")).read_text())
        for arm in ("listener[questions=0]", "listener")
    ]
    assert [r["record"]["turns"][0]["said"]["agent"].endswith("?") for r in firsts] == [False, True]
