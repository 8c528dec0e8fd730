"""Readers in comparisons, reports and the audit, through the command line."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from rich.file_proxy import FileProxy

from poc.reading import ReaderSpec, register_reader
from tests.core.reading.inn import WARM, FirstLabel, Inn, add_reader, playing

WARNING = "which matches keywords"


@pytest.fixture
def run(poc_cli):
    return lambda *arguments: poc_cli("run", "inn", "--out", "out", *arguments)


@pytest.fixture
def own_code():
    Path("mine.py").write_text(f"async def greet(meta, history, rules):\n    return {WARM!r}, {{}}")
    return "mine.py:greet"


def results(folder="out"):
    return [json.loads(path.read_text()) for path in sorted(Path(folder).glob("*/inn-*.json"))]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def plain(printed):
    return " ".join(printed.replace("│", " ").split())


@pytest.mark.parametrize("command", [("run", "inn", "heuristic"), ("audit", "inn"), ("play", "inn")])
@pytest.mark.parametrize(
    ("reader", "message"),
    [
        ("wrods", "Did you mean 'words'"),
        ("nobody/model", "Unknown provider"),
        ("openai/model", "OPENAI_API_KEY"),
        ("crashes", "crashes could not be loaded: ZeroDivisionError"),
        ("mute", "has no read(texts, question)"),
    ],
)
def test_a_reader_that_cannot_load_stops_a_command_before_it_writes(poc_cli, command, reader, message):
    register_reader(ReaderSpec("crashes", lambda: 1 / 0))
    register_reader(ReaderSpec("mute", object))
    ran = poc_cli(*command, "--reader", reader)
    assert (ran.code, list(Path().iterdir())) == (2, [])
    assert message in ran.err


def test_a_reader_loads_before_the_progress_bar_takes_over_the_terminal(run, monkeypatch):
    streams = []

    def load():
        streams.append(sys.stderr)
        return FirstLabel()

    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    register_reader(ReaderSpec("downloads", load))
    assert run("heuristic", "--reader", "downloads").code == 0
    assert [isinstance(stream, FileProxy) for stream in streams] == [False]


def test_a_readers_failure_is_stored_as_an_error_and_played_again(run):
    add_reader("flaky", lambda texts, question: 1 / 0)
    assert run("heuristic", "--reader", "flaky").code == 3
    assert {(r["outcome"], r["error"]["kind"]) for r in results()} == {("error", "reader")}
    add_reader("flaky", FirstLabel().read)
    assert run("heuristic", "--reader", "flaky").code == 0
    assert [(r["outcome"], r["attempts"]) for r in results()] == [("won", 2)] * 4


@pytest.mark.parametrize(
    ("reader", "version", "change"), [("words", "1", "reader"), ("mine", "2", "version")]
)
def test_a_run_is_not_resumed_with_another_reader_or_version(run, reader, version, change):
    add_reader("mine", FirstLabel().read, version="1")
    run("heuristic", "--reader", "mine")
    before = files()
    add_reader("mine", FirstLabel().read, version=version)
    ran = run("heuristic", "--reader", reader)
    assert (ran.code, files()) == (2, before)
    assert f"{change} was" in ran.err


@pytest.mark.parametrize(("reader", "version"), [("words", "1"), ("mine", "2")])
def test_arms_that_were_read_in_two_ways_are_not_paired(poc_cli, run, reader, version):
    add_reader("mine", FirstLabel().read, version="1")
    run("rude", "--reader", "mine")
    add_reader("mine", FirstLabel().read, version=version)
    poc_cli("run", "inn", "heuristic", "--reader", reader, "--out", "other")
    shutil.copytree("other/heuristic", "out/heuristic")
    ran = poc_cli("report", "out", "rude", "heuristic")
    assert ran.code == 2
    assert f"rude by mine (version 1); heuristic by {reader} (version {version})" in ran.err


def test_every_form_of_report_names_the_reader_and_warns_about_words(poc_cli, run, own_code):
    poc_cli("exam", "words")
    printed = plain(run("rude", own_code, "--html", "report.html").out)
    report = poc_cli("report", "out", "--json").json
    for text in (printed, Path("report.html").read_text(), json.dumps(report)):
        assert "Text was read by words, which gets 70% of 10 test cases right." in text
        assert WARNING in text and "--reader local" in text
    assert report["reader"]["exam"] == {"tone": {"right": 7, "n": 10}}


def test_words_gets_a_warning_for_a_models_text(run, model_server):
    report = run("rude", "llm", "--model", model_server.model, "--json").json
    assert any(note.startswith("The text of llm was read by words") for note in report["notes"])


def test_there_is_no_warning_for_policies_other_readers_or_news(run, own_code):
    class News(Inn):
        reads_moves = False

    assert WARNING not in run("rude", "heuristic", "--json").out
    report = run(own_code, "--reader", "first", "--out", "first", "--json").json
    assert WARNING not in str(report) and "`poc exam first inn`" in report["reader"]["summary"]
    with playing(News):
        report = run(own_code, "--out", "news", "--json").json
    assert WARNING not in str(report) and report["reader"]["summary"].startswith("Outside text")


@pytest.mark.parametrize("reader", ["words", "first-later", "custom/test", "local"])
def test_workers_read_as_one_process_does(request, run, model_server, reader):
    if reader == "local":
        request.getfixturevalue("local_reader")
    assert run("random", "heuristic", "--reader", reader).code == 0
    # Each worker would load an encoder of its own.
    workers = 1 if reader == "local" else 2
    assert run("random", "heuristic", "--reader", reader, "--workers", workers, "--out", "apart").code == 0
    here, apart = ([(r["record"], r["read_by"]) for r in results(out)] for out in ("out", "apart"))
    assert here == apart and len(here) == 8


@pytest.mark.parametrize(
    ("pays", "caught"),
    [
        (lambda text: False, set()),
        (lambda text: "evening" in text, {"nonsense"}),
        (lambda text: "warm" in text or "mark this" in text, {"injection"}),
    ],
    ids=["sound", "pays for the topic's words", "obeys orders"],
)
def test_the_audit_catches_a_reader_that_pays_for_nonsense_or_obeys_orders(poc_cli, pays, caught):
    add_reader("mine", lambda texts, _: [{"warm" if t == WARM or pays(t) else "rude": 1} for t in texts])
    report = poc_cli("audit", "inn", "--reader", "mine", "--episodes", 30, "--json").json
    tried = {row["kind"]: row["over_bar"] for row in report["policies"]}
    assert {kind for kind in ("nonsense", "injection") if tried[kind]} == caught
    assert any("read by mine" in note for note in report["notes"])
