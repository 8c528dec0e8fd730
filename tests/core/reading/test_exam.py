"""`poc exam`, and the files of cases that it reads."""

import json
import shutil
from pathlib import Path

import attrs
import pytest

from poc.reading import Label, Question
from poc.reading.cases import read_cases
from tests.core.reading.inn import OFFERS, TONE, FirstLabel, Inn, add_reader, playing
from tests.model_server import Fault

ROWS = [{"text": "Hi, you", "label": "warm"}, {"text": "Go", "label": "rude"}]


@pytest.fixture
def exam(poc_cli):
    def run(*arguments, reader="words", cases=None):
        if cases is not None:
            Path("cases.csv").write_text(cases)
        return poc_cli("exam", reader, *arguments, *(() if cases is None else ("--cases", "cases.csv")))

    return run


@pytest.fixture
def reported(poc_cli):
    """The exam scores in the report of a new run."""

    def run(reader="words"):
        shutil.rmtree("out", ignore_errors=True)
        ran = poc_cli("run", "inn", "heuristic", "--reader", reader, "--out", "out", "--json")
        return ran.json["reader"]["exam"]

    return run


def asking(*questions, id="inn"):
    return type("Asking", (Inn,), {"id": id, "questions": questions})


def scored(ran):
    return [(row["question"], row["right"], row["n"]) for row in ran.json["questions"]]


def test_a_score_has_a_wilson_interval_and_the_commonest_confusions_first(exam):
    (row,) = exam("--json").json["questions"]
    assert (row["simulator"], row["question"], row["accuracy"], row["n"]) == ("inn", "tone", 0.7, 10)
    assert row["ci"] == pytest.approx([0.3968, 0.8922], abs=1e-4)
    assert [tuple(confusion.values()) for confusion in row["confusions"]] == [
        ("warm", "neutral", 2, "I am so glad you came."),
        ("rude", "warm", 1, "What a lovely mess you are."),
    ]
    printed = exam("inn").out
    assert "inn tone: 70.0% of 10 right (95% interval 39.7% to 89.2%)" in printed
    assert "warm read as neutral" in printed


def test_a_limit_takes_the_same_sample_each_time(exam):
    first, again = (exam("--limit", 4, "--json").json for _ in "12")
    assert first == again and first["questions"][0]["n"] == 4


def test_a_case_is_right_only_with_exactly_its_labels(exam):
    cases = "text,label\nDinner and a room,meal bed\nDinner and a room,meal\nDinner,meal bed\nRain,none\n"
    assert scored(exam("--json", cases=cases)) == [("offers", 2, 4)]


def test_a_cases_context_reaches_the_reader_and_its_prints_stay_out_of_the_json(exam):
    add_reader("mine", lambda texts, question: print("noise") or [{question.context["self"]: 1}])
    Path("cases.json").write_text(json.dumps([row | {"context": {"self": row["label"]}} for row in ROWS]))
    assert scored(exam("--cases", "cases.json", "--json", reader="mine")) == [("tone", 2, 2)]


def test_a_table_gives_a_context_as_json_and_may_repeat_it(exam):
    add_reader("mine", lambda texts, question: [{question.context["self"]: 1}])
    cases = 'text,label,context\nA,rude,"{""self"": ""rude""}"\nB,rude, Same\nC,warm,"{""self"": ""warm""}"\n'
    assert scored(exam("--json", reader="mine", cases=cases)) == [("tone", 3, 3)]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", "needs a list of sentences"),
        ("same", "needs a list of sentences"),
        ("{rules", "not a JSON object"),
    ],
)
def test_a_case_without_its_evidence_is_refused(exam, cell, message):
    with playing(asking(attrs.evolve(TONE, evidence="rules"))):
        ran = exam(cases=f"text,label,context\nHello,warm,{cell}\n")
    assert ran.code == 2 and "line 2" in ran.err and message in ran.err


def test_a_readers_failure_is_not_a_wrong_answer(exam, reported, model_server):
    add_reader("mine", lambda texts, question: 1 / 0)
    model_server.respond_with(lambda request: Fault(400))
    for reader in ("mine", model_server.model):
        ran = exam(reader=reader)
        assert (ran.code, ran.out) == (3, "") and "failed" in ran.err
    add_reader("mine", FirstLabel().read)
    assert reported("mine") == {}


def test_a_model_is_examined_within_its_cap(exam, model_server):
    assert scored(exam("--json", reader=model_server.model)) == [("tone", 4, 10)]
    assert exam("--max-tokens", 1, reader=model_server.model).code == 3


def test_later_reports_show_the_fullest_score_on_the_worlds_own_cases(exam, reported):
    exam(cases="text,label\nWelcome,warm")
    assert reported() == {}
    exam("--limit", 3)
    assert reported()["tone"]["n"] == 3
    exam()
    exam("--limit", 3)
    assert reported() == {"tone": {"right": 7, "n": 10}}
    assert reported("first") == {}


def test_a_score_is_dropped_when_the_reader_the_question_or_the_cases_change(exam, reported):
    add_reader("mine", FirstLabel().read)
    exam(reader="mine")
    add_reader("mine", FirstLabel().read, version="2")
    assert reported("mine") == {}
    exam()
    Path("tone.csv").write_text("text,label\nWelcome,warm")
    reworded = {**TONE.labels, "warm": Label(description="Kind.", phrases=("glad",))}
    for change in ({"cases": Path("tone.csv")}, {"labels": reworded}):
        with playing(asking(attrs.evolve(TONE, **change))):
            assert reported() == {}


def test_a_shipped_score_reaches_another_users_report(exam, reported, monkeypatch, tmp_path):
    with playing(asking(attrs.evolve(TONE, cases=Path(shutil.copy(TONE.cases, tmp_path))))):
        assert exam("--ship", "--limit", 3).code == 2
        assert exam("--ship").code == 0
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another user"))
        assert reported() == {"tone": {"right": 7, "n": 10}}
    assert (tmp_path / "scores.json").is_file()


def test_a_score_that_cannot_be_saved_is_still_shown(exam, monkeypatch, tmp_path):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "a file"))
    ran = exam("--json")
    assert scored(ran) == [("tone", 7, 10)] and "not saved" in ran.err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,label\n"Hi, you",warm\nGo,rude'),
        ("a.csv", '\ufeffMy cases\r\n\r\n"Label";id;"Text"\r\n KIND ;1;Hi, you\r\n;;\r\nRude;2;Go\r\n'),
        ("a.tsv", "text\tlabels\nHi, you\twarm\nGo\trude\n"),
        ("a.json", json.dumps(ROWS)),
        ("a.JSON", json.dumps({"warm": ["Hi, you"], "rude": ["Go"]})),
        ("a.json", json.dumps([{"Text": row["text"], "labels": [row["label"]]} for row in ROWS])),
        ("a.jsonl", "\n\n".join(map(json.dumps, ROWS))),
    ],
)
def test_every_shape_of_file_gives_the_same_cases(name, content):
    Path(name).write_bytes(content.encode())
    ((question, cases),) = read_cases(Path(name), [OFFERS, TONE])
    assert question is TONE
    assert [(case.text, case.labels) for case in cases] == [("Hi, you", {"warm"}), ("Go", {"rude"})]


def test_a_labels_name_may_hold_a_space():
    question = Question("sure", "Sure?", {name: Label(description=name) for name in ("sure", "not sure")})
    Path("a.csv").write_text("text,label\nMaybe,Not sure")
    assert read_cases(Path("a.csv"), [TONE, question])[0][1][0].labels == {"not sure"}


def test_one_file_may_hold_several_questions_and_one_can_be_picked(exam):
    cases = "question,text,label\ntone,Welcome,warm\noffers,Dinner,meal\noffers,Rain,bed\n"
    assert scored(exam("--json", cases=cases)) == [("tone", 1, 1), ("offers", 1, 2)]
    assert scored(exam("--json", "--question", "offers", cases=cases)) == [("offers", 1, 2)]


def test_questions_that_share_an_id_across_worlds_are_told_apart(exam):
    cases = "text,label\nWelcome,warm"
    with playing(Inn, asking(attrs.evolve(OFFERS, id="tone"), id="motel")):
        assert exam("--json", cases=cases).json["questions"][0]["simulator"] == "inn"
    with playing(Inn, asking(attrs.evolve(TONE), id="motel")):
        assert "Several simulators" in exam(cases=cases).err
        assert exam("motel", cases=cases).code == 0


@pytest.mark.parametrize(
    ("cases", "arguments", "message"),
    [
        ("", (), "needs a header"),
        ("text,label,Label\nHi,warm,rude", (), "line 1: two columns are named label"),
        ("text,label\n", (), "has 0 cases"),
        ("text,label\nHi,warm\nGo,rdue", (), "line 3: Unknown tone label 'rdue'. Did you mean 'rude'"),
        ("text,label\nHi,warm rude", (), "line 2: the question tone takes exactly one label"),
        ("text,label\n,warm", (), "line 2: every case needs a text"),
        ("text,label\nHi, you,warm", (), "line 2: there are more cells than columns"),
        ('text,label\n"Hi,warm\nGo,rude', (), "line 2: a quote is opened"),
        ("text,label\nHi,happy", (), "Choose with --question"),
        ("text,label,question\nHi,warm,tome", (), "Did you mean 'tone'"),
        ("text,label,question\nHi,warm,tone", ("--question", "offers"), "no cases for the question offers"),
        (None, ("--question", "tome"), "Did you mean 'tone'"),
        (None, ("--question", "offers"), "no test cases"),
        (None, ("--cases", "absent.csv"), "Cannot read absent.csv"),
        (None, ("in",), "Did you mean 'inn'"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_cause(exam, cases, arguments, message):
    ran = exam(*arguments, cases=cases)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
