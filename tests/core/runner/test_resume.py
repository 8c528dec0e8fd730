import json
import signal
from pathlib import Path

import pytest

import poc
from poc.store.folder import ArmFolder

ENGINE = """
import asyncio, pathlib
from words import WORD

class Engine:
    def __init__(self, pause=0):
        self.pause = pause

    async def produce(self, meta, history, rules):
        with open("asked", "a") as asked:
            asked.write(".")
        await asyncio.sleep(self.pause)
        if pathlib.Path("outage").exists():
            raise ConnectionError("down")
        return WORD, {}
"""
RUN = ["run", "kuhn", "mine.py:Engine", "--out", "out"]


@pytest.fixture(autouse=True)
def engine_file(examples):
    Path("mine.py").write_text(ENGINE)
    Path("words.py").write_text("WORD = 'bet'")


def asked():
    return len(Path("asked").read_text())


def snapshot():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def test_a_second_run_plays_only_what_is_missing(poc_cli):
    poc_cli(*RUN, "--limit", 3)
    assert poc_cli(*RUN, "--limit", 5, "--json").json["scores"]["mine.py:Engine"]["n"] == 5
    assert asked() == 5


def test_errors_are_played_again_and_their_attempts_counted(poc_cli, stored):
    Path("outage").touch()
    assert [poc_cli(*RUN, "--limit", 2).code for _ in range(2)] == [3, 3]
    Path("outage").unlink()
    assert poc_cli(*RUN, "--limit", 2).code == 0
    assert [result["attempts"] for result in stored().values()] == [3, 3]


@pytest.mark.parametrize(
    ("flags", "edit", "said"),
    [
        (["--seed", 1], None, "seed was 0 and is now 1"),
        (["--others", "random"], None, 'others.second.id was "heuristic" and is now "random"'),
        (["--seat", "second"], None, "different setup"),
        (["--model", "ollama/x"], None, 'model was null and is now "ollama/x"'),
        ([], "mine.py", "the code has changed"),
        ([], "words.py", "the code has changed"),
    ],
)
def test_another_setup_is_refused_with_what_differs(poc_cli, flags, edit, said):
    poc_cli(*RUN, "--limit", 2)
    before = snapshot()
    if edit:
        Path(edit).write_text(Path(edit).read_text() + "\nEDITED = 1")
    ran = poc_cli(*RUN, "--limit", 2, *flags)
    assert ran.code == 2
    assert said in ran.err
    assert snapshot() == before
    assert poc_cli(*RUN, "--limit", 2, *flags, "--overwrite").code == 0
    assert asked() == 4


async def test_an_instance_counts_by_its_arguments_but_not_by_its_working_state():
    class Fixed:
        def __init__(self, word, seen, api_key):
            self.word, self.seen, self.api_key = word, seen, api_key

        async def produce(self, meta, history, rules):
            self.seen.append(meta["your_card"])
            return self.word, {}

    await poc.compare("kuhn", [Fixed("bet", [], "s3cret")], limit=2, out="out")
    await poc.compare("kuhn", [Fixed("bet", [], "other")], limit=3, out="out")
    assert not any(b"s3cret" in content for content in snapshot().values())
    with pytest.raises(poc.BadInput, match='word was "bet" and is now "pass"'):
        await poc.compare("kuhn", [Fixed("pass", [], "")], limit=2, out="out")


def test_an_edited_policy_of_the_users_is_another_setup(poc_cli):
    source = "import poc\ndef play(view, luck): return 'bet'\nMINE = poc.Policy(play)"
    command = ["run", "kuhn", "policy.py:MINE", "--limit", 2, "--out", "out"]
    Path("policy.py").write_text(source)
    assert [poc_cli(*command).code for _ in range(2)] == [0, 0]
    Path("policy.py").write_text(source.replace("bet", "pass"))
    assert "the code has changed" in poc_cli(*command).err


class Reads:
    def __init__(self, source):
        self.source = source

    async def produce(self, meta, history, rules):
        return "bet", {}


async def test_an_argument_that_only_looks_like_a_file_counts_in_full():
    await poc.compare("kuhn", [Reads("old/absent.json")], limit=1, out="out")
    with pytest.raises(poc.BadInput, match=r'source was "old/absent\.json" and is now "new/absent\.json"'):
        await poc.compare("kuhn", [Reads("new/absent.json")], limit=1, out="out")


async def test_a_file_under_the_home_folder_counts_by_its_content(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "notes.txt").write_text("one")
    await poc.compare("kuhn", [Reads("~/notes.txt")], limit=1, out="out")
    (tmp_path / "notes.txt").write_text("two")
    with pytest.raises(poc.BadInput, match="different setup"):
        await poc.compare("kuhn", [Reads("~/notes.txt")], limit=1, out="out")


async def test_an_edited_scenario_is_another_setup():
    await poc.compare([{"scenario_id": "a"}], ["random"], simulator="kuhn", limit=1, out="out")
    with pytest.raises(poc.BadInput, match="'a-w0' has changed"):
        await poc.compare([{"scenario_id": "a", "x": 1}], ["random"], simulator="kuhn", limit=1, out="out")


def test_results_without_a_format_version_are_accepted_with_a_warning(poc_cli):
    first = poc.load_pack_scenarios("insurance-renewal")[0]["scenario_id"]
    legacy = Path("out/baseline", f"{first}.json")
    legacy.parent.mkdir(parents=True)
    legacy.write_text(json.dumps({"scenario_id": first, "arm": "baseline", "outcome": "won"}))
    before = legacy.read_bytes()
    ran = poc_cli("run", "insurance-renewal", "baseline", "--limit", 2, "--out", "out")
    assert (ran.code, legacy.read_bytes()) == (0, before)
    assert "used unchecked" in " ".join(ran.out.split())


def test_a_damaged_file_is_kept_and_a_newer_format_is_refused(poc_cli):
    command, path = ["run", "kuhn", "random", "--limit", 1, "--out", "out"], Path("out/random/kuhn-w0.json")
    poc_cli(*command)
    path.write_text('{"outcome": "wo')
    assert poc_cli(*command).code == 0
    assert path.with_suffix(".json.damaged").read_text() == '{"outcome": "wo'
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 2}))
    assert "Upgrade" in poc_cli(*command, "--overwrite").err


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_resumes_to_the_same_results(spawn, poc_cli, stored, wait_until, how, code):
    command = ["run", "kuhn", "mine.py:Engine[pause=0.02]", "--limit", 150, "--out"]
    process = spawn("poc", *command, "out", "--concurrency", 1)
    wait_until(lambda: len(stored()) >= 3)
    process.send_signal(how)
    assert process.wait(60) == code
    assert 3 <= len(stored()) < 150
    assert poc_cli(*command, "out").code == poc_cli(*command, "whole").code == 0
    assert stored() == stored("whole")


def test_two_runs_cannot_write_one_arm(poc_cli):
    with ArmFolder(Path("out/random"), "random").held():
        assert "Another run" in poc_cli("run", "kuhn", "random", "--out", "out").err


async def test_repeats_get_a_suffix_and_the_same_world_with_other_luck(stored):
    await poc.compare("kuhn", ["random"], limit=1, repeats=8, out="out")
    assert set(stored()) == {"random/kuhn-w0.json", *(f"random/kuhn-w0@{n}.json" for n in range(2, 9))}
    episodes = [poc.replay(result) for result in stored().values()]
    assert len({episode.state.cards for episode in episodes}) == 1
    assert len({episode.state.actions for episode in episodes}) > 1


async def test_odd_ids_and_labels_neither_escape_nor_collide(monkeypatch, tmp_path):
    monkeypatch.setattr(type(poc.make("kuhn").simulator), "worlds", 0)
    ids = [
        "../../up",
        "/root",
        "a/b",
        "a_b",
        "a\\b",
        "A",
        "a",
        "a@2",
        ".",
        "..",
        "con",
        "é",
        "e\u0301",
        "x" * 400,
        "\0",
        7,
    ]
    scenarios, arms = (
        [{"scenario_id": id} for id in ids],
        {"../arm": "random", "ARM": "random", "arm": "random"},
    )
    for _ in range(2):
        await poc.compare(scenarios, arms, simulator="kuhn", repeats=2, out="deep/out")
    files = list(tmp_path.rglob("*.json"))
    assert {path.parent.parent for path in files} == {tmp_path / "deep/out"}
    assert len({str(path).casefold() for path in files}) == len(files) == len(ids) * 3 * 2
    scores = poc.load_report("deep/out").to_dict()["scores"]
    assert list(scores) == list(arms)


def test_a_damaged_or_newer_run_file_is_not_passed_over(poc_cli):
    poc_cli(*RUN, "--limit", 3)
    Path("out/.run").write_text("{")
    assert ".run file cannot be read" in poc.load_report("out").to_html()
    poc_cli(*RUN, "--limit", 3)
    assert ".run file cannot be read" not in poc.load_report("out").to_html()
    Path("out/.run").write_text('{"format_version": 2, "arms": {}}')
    before = snapshot()
    assert poc_cli(*RUN, "--limit", 4).code == poc_cli("report", "out").code == 2
    assert snapshot() == before


async def test_a_mistyped_metric_stops_the_run_early_and_leaves_no_temporary_folder(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    monkeypatch.setattr(type(poc.make("kuhn").simulator), "known_metrics", poc.Simulator.known_metrics)
    with pytest.raises(poc.BadInput, match="metric"):
        await poc.compare("kuhn", ["mine.py:Engine"], metric="retrun", limit=200, concurrency=1)
    assert asked() < 30 and not list(temporary.iterdir())
