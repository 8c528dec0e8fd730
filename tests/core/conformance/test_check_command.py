import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import poc
from tests.core.conformance import faulty

TEMPLATE = Path(__file__).parents[3] / "benchmarks" / "_template"
QUICK = ("--skip", "same-seed-across-processes")


def offering(*simulators):
    return SimpleNamespace(poc_simulators=poc.hookimpl(lambda: list(simulators)))


def test_a_failed_check_exits_with_1_and_says_why(poc_cli):
    ran = poc_cli("check", f"{faulty.__file__}:KeepsTheEpisode", *QUICK)
    assert ran.code == 1
    assert "FAIL  fork-independence: Seed" in ran.out
    assert "ok    termination: Episodes play to an end (24 episodes, 72 turns)" in ran.out


def test_json_stays_json_when_the_plugin_prints(poc_cli, tmp_path):
    file = tmp_path / "noisy.py"
    file.write_text(
        "print('loading')\n"
        "class Noisy:\n"
        "    def produce(self, *shown):\n"
        "        print('thinking')\n"
        "        return 'Shall I set it up?', {}\n"
    )
    ran = poc_cli("check", f"{file}:Noisy", "--json")
    report = json.loads(ran.out)
    assert (ran.code, report["passed"]) == (0, True)
    assert {found["status"] for found in report["checks"]} == {"passed"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["planer"], "Did you mean 'planner'"),
        ([""], "Name the engine"),
        (["missing.json"], "no file or folder"),
        (["missing.py:Engine"], "no file missing.py"),
        ([faulty.__file__], "Name the class"),
        ([f"{faulty.__file__}:WORDS"], "is not an engine"),
        (["no_such_module:Thing"], "Cannot import"),
        (["planner[colour=red]"], "parameter 'colour'"),
        (["planner", "--simulator", "chess"], "Unknown simulator"),
        (["planner", "--model", "gpt"], "provider/model"),
        (["sales", "--option", "turns=3"], "Unknown sales option"),
        (["sales", "--skip", "everything"], "Unknown check"),
        ([TEMPLATE.parents[1] / "examples" / "kuhn-poker"], "Install it"),
    ],
)
def test_bad_input_exits_with_2(poc_cli, arguments, words):
    ran = poc_cli("check", *arguments)
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err


def test_a_pack_is_named_by_id_folder_manifest_or_file(poc_cli):
    for target in ("ecommerce-cart", TEMPLATE, TEMPLATE / "pack.json", TEMPLATE / "scenarios.json"):
        ran = poc_cli("check", target)
        assert ran.code == 0
        assert "scenarios for sales" in ran.out


def test_every_faulty_scenario_is_named_at_once(poc_cli, tmp_path):
    first, second, third = json.loads((TEMPLATE / "scenarios.json").read_bytes())
    rows = [first, second | {"seed_messages": 7}, third | {"scenario_id": first["scenario_id"]}]
    (tmp_path / "mine.json").write_text(json.dumps(rows))
    ran = poc_cli("check", tmp_path / "mine.json")
    assert ran.code == 1
    assert "Record 2 ('gym-002'): seed_messages" in ran.out
    assert "Record 3 ('gym-001'): scenario_id is a duplicate of record 1's" in ran.out


def test_a_damaged_manifest_is_a_failed_check(poc_cli, tmp_path):
    shutil.copytree(TEMPLATE, tmp_path / "mine")
    (tmp_path / "mine" / "pack.json").write_text("{,}")
    ran = poc_cli("check", tmp_path / "mine")
    assert ran.code == 1
    assert "line 1, column 2" in ran.out


def test_a_simulators_warnings_are_printed_and_fail_nothing(poc_cli, tmp_path):
    (tmp_path / "one.json").write_text('[{"scenario_id": "a"}]')
    doubtful = faulty.variant(pack_warnings=lambda self, scenarios: [f"Only {len(scenarios)} scenario."])
    with poc.plugins.using([], mine=offering(doubtful)):
        ran = poc_cli("check", tmp_path / "one.json")
    assert ran.code == 0
    assert "warn  Only 1 scenario.\n3 passed, 1 warning" in ran.out


def test_a_plugin_is_checked_whole_and_one_that_does_not_load_fails(poc_cli):
    with poc.plugins.using([], mine=offering(faulty.Sound), broken=lambda: 1 / 0):
        whole, broken = poc_cli("check", "mine", *QUICK), poc_cli("check", "broken")
    assert (whole.code, broken.code) == (0, 1)
    assert "simulator guess" in whole.out
    assert "ZeroDivisionError" in broken.out


def test_the_kit_fails_a_pytest_run_with_the_cause(tmp_path):
    shutil.copy(faulty.__file__, tmp_path)
    (tmp_path / "test_mine.py").write_text(
        "import faulty\nfrom poc.conformance import suite\n"
        "test_it = suite(faulty.KeepsTheEpisode, skip=['same-seed-across-processes'])\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 1
    assert "FAILED test_mine.py::test_it[guess-fork-independence]" in ran.stdout
    assert "keep no episode's data on self" in ran.stdout
