import csv
import io
import json
from dataclasses import dataclass

import openpyxl
import pytest

import poc
from poc.reading import ReaderSpec, register_reader
from poc_sales.domains.sales import reply_of

HEADER = ["conversation_id", "timestamp", "direction", "text", "outcome"]
CHAT = [
    ("outbound", "Your renewal is $500. Any questions?"),
    ("inbound", "That is too expensive. Mail me at pat@example.com or call 415-555-0134."),
    ("outbound", "I can do $470."),
]
ENDS = {"won": "Deal, I'll take it. My card is 4111 1111 1111 1111.", "lost": "No thanks, not interested."}
ROWS = [
    [f"c{number}", f"2025-03-{13 + number} 10:0{minute}", side, text, outcome]
    for number, outcome in enumerate(["won", "lost"] * 2)
    for minute, (side, text) in enumerate([*CHAT, ("inbound", ENDS[outcome])])
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def as_workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


@pytest.fixture
def imported(tmp_path, monkeypatch, poc_cli):
    monkeypatch.chdir(tmp_path)

    def run(name, content, *flags):
        (tmp_path / name).write_bytes(content)
        ran = poc_cli("import", name, "--out", "benchmarks/ours", "--overwrite", *flags)
        assert ran.code == 0, ran.err
        return poc.load_pack_scenarios("ours")

    return run


CLEAN = as_csv([HEADER, *ROWS])
SAVED = {
    "semicolons.csv": b"\xef\xbb\xbf" + as_csv([HEADER, *ROWS], delimiter=";"),
    "tabs.tsv": as_csv([HEADER, *ROWS], delimiter="\t"),
    "titled.csv": as_csv([["Chat export"], [], [name.upper() for name in HEADER], *ROWS[:3], [], *ROWS[3:]]),
    "dates.csv": as_csv([HEADER, *[[a, f"{b[8:10]}/03/2025{b[10:]}", *rest] for a, b, *rest in ROWS]]),
    "newest-first.csv": as_csv([HEADER, *ROWS[::-1]]),
    "book.xlsx": as_workbook([HEADER, *ROWS]),
    "lines.jsonl": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS).encode(),
}


def gist(scenarios):
    return sorted(
        (one["scenario_id"], one["real_outcome"], [m["text"] for m in one["seed_messages"]])
        for one in scenarios
    )


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_the_pack_is_the_same(imported, name):
    assert gist(imported(name, SAVED[name])) == gist(imported("clean.csv", CLEAN))


def test_contact_details_are_masked_and_the_ending_is_kept_from_the_engine(imported):
    scenarios = imported("chats.csv", CLEAN)
    assert not any(secret in json.dumps(scenarios) for secret in ("pat@", "555-0134", "4111"))
    for scenario in scenarios:
        told = json.dumps(poc.make("ours", scenario=scenario["scenario_id"]).prompt("agent").dialog_history)
        assert "too expensive" in told and "take it" not in told and "not interested" not in told


def test_flags_map_odd_columns_and_outcomes_come_from_a_second_file(imported, tmp_path):
    (tmp_path / "ends.csv").write_bytes(as_csv([["k", "paid"], ["c0", 470], ["c1", 0]]))
    odd = as_csv([["k", "w", "s"], *[[row[0], row[2][0], row[3]] for row in ROWS]])
    flags = "--conversation k --role w --text s --agent o --customer i --outcomes ends.csv --outcome paid"
    assert [one["real_outcome"] for one in imported("odd.csv", odd, *flags.split())] == [
        "won",
        "lost",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (CLEAN.replace(b"text", b"blurb"), "--text"),
        (CLEAN.replace(b"Any", b"\xc4ny"), "--encoding"),
        (b"", "no table"),
    ],
)
def test_a_bad_export_says_what_to_do_and_keeps_the_old_pack(imported, poc_cli, tmp_path, content, advice):
    before = imported("chats.csv", CLEAN)
    (tmp_path / "bad.csv").write_bytes(content)
    ran = poc_cli("import", "bad.csv", "--out", "benchmarks/ours", "--overwrite")
    assert ran.code == 2 and advice in ran.err
    assert poc.load_pack_scenarios("ours") == before


def test_import_and_check_give_the_same_warnings(imported, poc_cli):
    imported("chats.csv", CLEAN.replace(b"$500", b"due").replace(b"$470", b"better"))
    warnings = poc_cli("import", "chats.csv", "--out", "benchmarks/ours", "--overwrite", "--json").json[
        "warnings"
    ]
    assert any("price" in warning.lower() for warning in warnings)
    checked = poc_cli("check", "ours", "--json").out
    assert all(json.dumps(warning)[1:-1] in checked for warning in warnings)


def test_calibration_scores_the_detectors_and_shows_in_reports(imported, poc_cli):
    imported("chats.csv", CLEAN)
    assert "balanced accuracy 1.00" in " ".join(poc_cli("calibrate", "ours").out.split())
    notes = poc_cli("run", "ours", "baseline", "planner", "--json").json["notes"]
    assert any(note.startswith("Calibration: on 4 real conversations") for note in notes)


def test_a_calibration_is_tied_to_its_reader(imported, poc_cli):
    class Undecided:
        async def read(self, texts, question):
            return [{} if question.multiple else {list(question.labels)[-1]: 1.0} for _ in texts]

    def notes(*flags):
        return " ".join(poc_cli("run", "ours", "baseline", "planner", "--json", *flags).json["notes"])

    imported("chats.csv", CLEAN)
    with poc.plugins.using():
        register_reader(ReaderSpec("undecided", Undecided))
        found = poc_cli("calibrate", "ours", "--reader", "undecided", "--json").json
        assert (found["setup"]["reader"], found["detectors"]["close"]["recall"]) == ("undecided", 0)
        assert "on 4 real conversations" in notes("--reader", "undecided", "--out", "undecided")
        assert "read by words) has none" in notes("--out", "words")
    assert poc_cli("calibrate", "ours", "--reader", "nobody").code == 2


def test_the_calibrated_customer_never_sees_how_the_chat_ended(imported, poc_cli, model_server):
    imported("chats.csv", CLEAN)
    assert poc_cli("calibrate", "ours", "--customer", model_server.model).code == 0
    asked = json.dumps([request.body for request in model_server.requests])
    assert "Any questions?" in asked
    assert not any(recorded in asked for recorded in ("take it. My card", "No thanks, not interested"))


def test_what_cannot_be_masked_gets_a_warning(imported, poc_cli):
    imported(
        "chats.csv",
        CLEAN.replace(b"That is too", b"My name is Robin. I live at 4 Elm Road. Born 01/02/1980. Too"),
    )
    assert all(
        kind in poc_cli("check", "ours", "--json").out
        for kind in ("names", "street addresses", "dates of birth")
    )


def test_in_another_domain_no_opening_starts_the_customer_as_agreed(imported):
    chats = CLEAN.replace(
        b"That is too expensive. Mail me at pat@example.com or call 415-555-0134.", b"That sounds wonderful!"
    )
    for scenario in imported("chats.csv", chats, "--domain", "donation"):
        assert poc.make("ours", scenario=scenario["scenario_id"]).record().opening[-1].data["decided"] is None


def test_a_birth_date_that_answers_the_message_before_gets_a_warning(imported, poc_cli):
    asked = CLEAN.replace(b"Your renewal is $500. Any questions?", b"Your date of birth please")
    imported("chats.csv", asked.replace(b"That is too", b"01/02/1980. Too"))
    assert "dates of birth" in poc_cli("check", "ours", "--json").out


@pytest.mark.parametrize("ending", ["", ".250", "+02:00", " AM UTC"])
def test_the_day_counts_however_long_the_time_of_day_is_written(imported, ending):
    rows = [
        ["c", "2025-03-02", f"09:00:00{ending}", "inbound", "That is a lot."],
        ["c", "2025-03-01", f"11:00:00{ending}", "outbound", "It is $500."],
        ["c", "2025-03-03", f"10:00:00{ending}", "outbound", "I can do $470."],
    ]
    (scenario,) = imported("days.csv", as_csv([["conversation_id", "date", "time", "role", "text"], *rows]))
    assert [m["text"] for m in scenario["seed_messages"]] == [rows[n][-1] for n in (1, 0, 2)]


def test_an_email_spelled_out_in_capitals_is_masked(imported):
    scenarios = imported("chats.csv", CLEAN.replace(b"pat@example.com", b"pat [AT] example (Dot) com"))
    assert "example" not in json.dumps(scenarios)


def test_a_domain_pack_need_not_be_hashable():
    @dataclass
    class Gym(poc.DomainPack):
        word: str

        def detect_close(self, text):
            return self.word in text

    assert [reply_of(text, Gym("join")) for text in ("I join", "No thanks", "Deal")] == [
        "accept",
        "decline",
        "open",
    ]
