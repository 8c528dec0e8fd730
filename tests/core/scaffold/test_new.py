import json
import os
import subprocess
import sys
import tomllib

import pytest

from tests.fixtures import pip_install

NAMES = {"engine": "my-closer", "simulator": "Bet_Game", "pack": "json-2"}


def run(*command, **where):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **where)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("kind", "name"), NAMES.items())
def test_a_new_package_installs_and_passes_its_tests(poc_cli, tmp_path, monkeypatch, warm_python, kind, name):
    package, site = tmp_path / name, tmp_path / "site"
    assert poc_cli("new", kind, package).code == 0
    pip_install(site, package)
    # From here on, only what the wheel holds can be imported.
    (package / "src").rename(tmp_path / "source")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    monkeypatch.setenv("POC_PLUGINS", f"sales,{name}")
    tested = run(sys.executable, "-m", "pytest", "--disable-plugin-autoload", cwd=package)
    assert " passed" in tested
    assert "skipped" not in tested
    listed = json.loads(run(sys.executable, "-m", "poc", "plugins", "--json"))
    assert listed["problems"] == []
    assert next(plugin for plugin in listed["plugins"] if plugin["name"] == name)[f"{kind}s"] == [name]


@pytest.mark.parametrize("kind", NAMES)
def test_it_asks_no_index_for_strategist_and_replaces_no_library(poc_cli, tmp_path, kind):
    poc_cli("new", kind, tmp_path / "numpy")
    project = tomllib.loads((tmp_path / "numpy" / "pyproject.toml").read_text())["project"]
    assert (project["dependencies"], project["optional-dependencies"]) == ([], {"test": ["pytest"]})
    assert project["name"] == f"numpy-{kind}"
    assert (tmp_path / "numpy" / "src" / f"numpy_{kind}").is_dir()


def test_a_pack_for_another_simulator_starts_from_its_scenarios(poc_cli, tmp_path):
    assert poc_cli("new", "pack", tmp_path / "crises", "--simulator", "trenches").code == 0
    checked = poc_cli("check", tmp_path / "crises" / "src" / "crises_pack")
    assert checked.code == 0
    assert "3 scenarios for trenches" in checked.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["engine", "my engine"], "not a valid name"),
        (["engine", "2fast"], "not a valid name"),
        (["engine", 'a"b'], "not a valid name"),
        (["engine", "a" * 41], "not a valid name"),
        (["engine", "."], "not a valid name"),
        (["engine", "planner"], "already"),
        (["engine", "random"], "already"),
        (["engine", "sales"], "already"),
        (["pack", "sales"], "already"),
        (["pack", "mine", "--simulator", "chess"], "Unknown simulator"),
        (["simulator", "mine", "--simulator", "sales"], "is for a pack"),
        (["simulator", "mine", "--seats", "3"], "1 or 2"),
        (["engine", "mine", "--seats", "2"], "is for a simulator"),
        (["widget", "mine"], "engine"),
    ],
)
def test_bad_input_writes_nothing(poc_cli, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    ran = poc_cli("new", *arguments)
    assert ran.code == 2
    assert words in ran.err
    assert not list(tmp_path.iterdir())


def test_existing_work_is_left_alone(poc_cli, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "README.md").write_text("Mine.")
    ran = poc_cli("new", "engine", folder)
    assert (ran.code, [path.read_text() for path in folder.iterdir()]) == (2, ["Mine."])
    assert "exists already" in ran.err
