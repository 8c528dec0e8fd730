"""Simulators and domain packs that are named as `file.py:Name`."""

import json
import shutil
from pathlib import Path

import pytest

import poc
from tests.core.outside.agents import results
from tests.fixtures import EXAMPLES
from tests.live_server import app_client, begin

GAME, DOMAIN = "game.py:KuhnPoker", "shop.py:Shop"
SHOP = """
import pathlib, poc
pathlib.Path("loaded").touch()
class Shop(poc.DomainPack):
    def detect_close(self, text):
        return True
"""


@pytest.fixture(autouse=True)
def files(in_an_empty_folder):
    shutil.copy(EXAMPLES / "kuhn-poker" / "kuhn_poker.py", "game.py")
    Path("shop.py").write_text(SHOP)


def test_a_simulator_in_a_file_is_run_replayed_exported_and_resumed(poc_cli):
    command = ["run", GAME, "random", "heuristic", "--limit", 2, "--out", "out"]
    assert poc_cli(*command).code == 0
    stored = next(Path("out/random").glob("*.json"))
    with poc.plugins.using():
        assert "file.py:Name" in poc_cli("replay", stored).out
        assert "Verified" in poc_cli("replay", stored, "--simulator", GAME).out
    with poc.plugins.using():
        assert poc_cli("export", "out", "--simulator", GAME).code == 0
    assert poc_cli(*command).code == 0
    Path("game.py").write_text(Path("game.py").read_text().replace("1 / 3", "1 / 2"))
    assert "files.simulator: the code has changed" in poc_cli(*command).err


def test_a_pack_names_files_beside_it():
    for field, name in (("simulator", GAME), ("domain", DOMAIN)):
        shutil.copytree(EXAMPLES.parent / "benchmarks" / "_template", field)
        shutil.move(name.partition(":")[0], field)
        manifest = Path(field, "pack.json")
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {field: name}))
    assert poc.make("simulator").simulator.id == "kuhn"
    assert poc.make("domain").step("Hello.").done


@pytest.mark.parametrize("way", ["option", "variable", "activated"])
def test_a_domain_in_a_file_works_wherever_a_name_does(way, monkeypatch):
    if way == "variable":
        monkeypatch.setenv("POC_DOMAIN", DOMAIN)
    elif way == "activated":
        poc.set_active_domain(DOMAIN)
    episode = poc.make("sales", **({"domain": DOMAIN} if way == "option" else {}))
    episode.step("Hello.")
    assert episode.outcome("agent").won
    Path("shop.py").unlink()
    assert poc.replay(episode.record()).done


def test_workers_get_the_files(poc_cli, warm_python):
    Path("bot.py").write_text("def reply(messages): return 'Hello.'")
    Path("mine.py").write_text(
        "from poc_sales.rules.simulator import SalesSimulator\nclass Mine(SalesSimulator): id = 'mine'"
    )
    settings = ["--option", f"domain={DOMAIN}", "--limit", 2, "--workers", 1, "--out", "out"]
    assert poc_cli("run", "mine.py:Mine", "bot.py:reply", *settings).code == 0
    assert [(result["simulator"], result["outcome"]) for result in results()] == [("mine", "won")] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["game.py"], "game.py:Name"),
        (["game.py:Kuhn"], "Unknown name in game.py"),
        (["game.py:Move"], "is not a simulator"),
        (["sales", "--option", "domain=absent.py:Shop"], "no file absent.py"),
        (["sales", "--option", "domain=game.py:Move"], "is not a domain pack"),
    ],
)
def test_a_wrong_name_is_refused(poc_cli, arguments, cause):
    ran = poc_cli("run", arguments[0], "random", *arguments[1:])
    assert (ran.code, cause in ran.err) == (2, True)


def test_a_request_cannot_name_a_file_a_url_or_a_variable_but_the_operator_can(tmp_path):
    record = poc.make("sales").record().model_dump(mode="json")
    record["options"]["domain"] = DOMAIN
    arms = ["chat[url=http://127.0.0.1:9]", "chat[token_env=HOME]", "http[config=agent]", "bot.py:reply"]
    with app_client(tmp_path) as api:
        replies = [
            api.post("/api/episodes/import", json=record),
            api.post("/api/episodes", json={"simulator": DOMAIN}),
            api.post("/api/episodes", json={"simulator": "sales", "options": {"domain": DOMAIN}}),
            api.post(
                "/api/comparisons",
                json={"simulator": "sales", "arms": ["random"], "options": {"domain": DOMAIN}},
            ),
            api.post("/sales/openenv/reset", json={"options": {"domain": DOMAIN}}),
            *(
                api.post("/api/episodes", json={"simulator": "sales", "players": {"agent": arm}})
                for arm in arms
            ),
        ]
        assert [reply.status_code for reply in replies] == [403] * len(replies)
        assert not Path("loaded").exists()
    with app_client(tmp_path, options={"sales": {"domain": DOMAIN}}) as api:
        assert api.post(f"{begin(api, 'sales')}/step", json={"move": "Hello."}).json()["episode"]["done"]
