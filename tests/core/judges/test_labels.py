import csv
from pathlib import Path

import pytest

import poc
from poc.judges.label_file import read_labels
from poc.judges.labels import blind_sample, store_labels

# The pattern stands for a biased judge: it takes "sorted" for a solution.
SOLVED = "[checks.solved]\npattern = 'fixed|sorted'\nbetter = 'higher'\nquestion = 'Was it solved?'\n"


@pytest.fixture(autouse=True)
def judged(store, judge):
    store("slick", *["It is fixed.", "=All sorted!"] * 30)
    store("plain", *["It is fixed.", "I cannot."] * 30)
    judge(SOLVED)


def fill_in(rows=None, encoding="utf-8", delimiter=","):
    with Path("sample.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *given = csv.reader(file)
    for row in given[:rows]:
        row[3] = " Yes" if "fixed" in row[4] else "N"
    with Path("sample.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([[name.title() for name in header], [], *given])


def test_labels_overturn_a_biased_judge(poc_cli):
    gate = ["report", "out", "slick", "plain", "--metric", "solved", "--fail-if-worse", "--json"]
    assert poc_cli(*gate).code == 1
    poc_cli("judge", "out", "--sample", "sample.csv", "--size", 40)
    fill_in()
    assert "Judges against labels" in poc_cli("judge", "out", "--labels", "sample.csv").out
    ran = poc_cli(*gate)
    (pair,), check = ran.json["comparisons"], ran.json["checks"]["solved"]
    assert (ran.code, pair["test"], pair["diff"]) == (0, "prediction_powered", 0)
    assert check["comparisons"][0]["diff"] == -0.5
    assert check["comparisons"][0]["corrected"]["ci"] == pair["ci"]
    slick = check["scores"]["slick"]
    assert slick["mean"] == 1
    assert slick["corrected"]["ci"][0] < 0.5 < slick["corrected"]["ci"][1] < 0.8
    assert slick["agreement"]["false_yes"] > 10
    assert check["scores"]["plain"]["agreement"]["kappa"] == 1
    assert "The judge alone says that slick beats plain" in " ".join(ran.json["notes"])
    assert "corrected by people" in poc.load_report("out", metric="solved").to_html()


def test_the_sample_is_blind_paired_and_extends_a_smaller_one(poc_cli):
    poc_cli("judge", "out", "--sample", "sample.csv")
    text = Path("sample.csv").read_text()
    assert not [word for word in ("slick", "plain", "won", ",yes,", ",no,") if word in text]
    items = blind_sample("out", 60)
    assert [item.id for item in blind_sample("out", 5)] == [item.id for item in items[:10]]
    assert not items[0].transcript.result
    said = [item.transcript.own[0].text for item in items]
    orders = set(zip(said[::2], said[1::2], strict=True))
    assert orders == {("It is fixed.",) * 2, ("I cannot.", "=All sorted!"), ("=All sorted!", "I cannot.")}
    assert "exists" in poc_cli("judge", "out", "--sample", "sample.csv").err


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t")])
def test_a_half_filled_file_from_a_spreadsheet_gives_agreement_but_no_correction(
    poc_cli, encoding, delimiter
):
    poc_cli("judge", "out", "--sample", "sample.csv")
    fill_in(10, encoding, delimiter)
    filled = Path("sample.csv").read_bytes().decode(encoding)
    Path("sample.csv").write_bytes(f"Labels, week 1\r\n{filled}".encode(encoding))
    report = poc_cli("judge", "out", "--labels", "sample.csv", "--json").json
    assert report["checks"]["solved"]["agreement"]["n"] == 10
    assert report["checks"]["solved"]["comparisons"][0]["corrected"] is None
    assert "at least 20 scenarios" in " ".join(report["notes"])


def test_labels_outlive_a_new_judge_but_not_a_new_question_or_episode(store, judge):
    def labels():
        return [item.label for item in blind_sample("out", 1)]

    first, second = blind_sample("out", 1)
    store_labels("out", {first.id: True, second.id: True})
    store_labels("out", {second.id: None})
    judge(SOLVED.replace("|sorted", ""))
    assert labels() == [True, None]
    judge(SOLVED.replace("solved?", "polite?"))
    assert labels() == [None, None]
    judge(SOLVED)
    store("slick", *["New."] * 60)
    store("plain", *["Newer."] * 60)
    assert labels() == [None, None]
    with pytest.raises(poc.BadInput, match="changed since"):
        store_labels("out", {first.id: True})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\n{id},maybe", "row 2: the label is 'maybe'"),
        ("id,label\n{id},yes\n{id},no", "both yes and no"),
        ("id,label\n{id},yes\nx1-2,no", "No label was stored"),
        ("id,label\n{id},", "no labels yet"),
        ("id,answer\n{id},yes", "needs the columns id and label"),
    ],
)
def test_a_mistake_in_the_labels_is_named_and_nothing_is_stored(poc_cli, text, message):
    Path("labels.csv").write_text(text.format(id=blind_sample("out", 1)[0].id))
    ran = poc_cli("judge", "out", "--labels", "labels.csv")
    assert (ran.code, message in ran.err) == (2, True)
    assert not list(Path("out/.judgements").glob("*.labels.jsonl"))


def test_a_label_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "labels.csv").open("wb") as file:
        file.truncate(65 * 2**20)
    with pytest.raises(poc.BadInput, match="limit of 64 MiB"):
        read_labels(tmp_path / "labels.csv")
