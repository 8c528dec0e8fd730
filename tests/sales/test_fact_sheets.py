import json

import pytest

import poc
from poc_sales.fact_sheet import read_fact_sheet

REFUND = "You can return it within 30 days for a full refund."
SHEET = {"trust": [REFUND], "process": ["Delivery takes three working days."]}
CHATS = "conversation,role,text\n1,agent,It costs $100.\n1,customer,Can I trust you?\n1,agent,Yes.\n"


def chat(**more):
    said = [("outbound", "Your quote is $1,000."), ("inbound", "How do I know I can trust you?")]
    return {
        "opp_id": "a",
        "tenant": "Shop",
        "seed_messages": [{"direction": d, "text": t} for d, t in said],
    } | more


def after(text, **more):
    episode = poc.make("sales", scenario=chat(**more), max_turns=1)
    episode.step(text)
    return episode.state.mind.settled, episode.outcome("agent").measures.get("unsupported_claims")


def test_the_agent_sees_the_sheet():
    meta, _, rules = poc.make("sales", scenario=chat(fact_sheet=SHEET)).prompt("agent")
    assert f"- {REFUND}" in rules
    assert {"text": REFUND, "about": "trust"} in meta["_facts"]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (f"I understand. {REFUND} Does that help?", (1, 0)),
        ("Within 30 days you can return it, for a full refund.", (1, 0)),
        ("You can return it within 90 days for a full refund.", (0, 1)),
        ("We are licensed by the regulator and have a lifetime guarantee.", (0, 1)),
        ("Delivery takes three working days. We are licensed and have a lifetime guarantee.", (0, 1)),
        (f"{REFUND} We have a lifetime guarantee too.", (1, 1)),
        ("Your new price is $990 (was $1,000).", (0, 0)),
        ("I can do $990. Shall I go ahead?", (0, 0)),
    ],
)
def test_only_a_supported_claim_settles_a_concern(text, result):
    assert after(text, fact_sheet=SHEET) == result


def test_a_sheet_needs_no_headings():
    assert after(REFUND, fact_sheet=[REFUND]) == (1, 0)


def test_without_a_sheet_claims_go_unchecked_and_the_report_says_so(poc_cli, tmp_path):
    assert after("We are licensed and have a lifetime guarantee.") == (1, None)
    for name, row in (("bare", chat()), ("sheet", chat(fact_sheet=SHEET))):
        (tmp_path / f"{name}.json").write_text(json.dumps([row]))
        shown = poc_cli("run", tmp_path / f"{name}.json", "heuristic", "--out", tmp_path / name).out
        assert ("Claims went unchecked" in " ".join(shown.split())) == (name == "bare")


def test_pasting_the_whole_sheet_settles_nothing():
    for row in poc.load_scenarios()[::10]:
        episode = poc.make("sales", scenario=row)
        episode.step(" ".join(fact.text for fact in episode.view("agent").facts))
        assert episode.state.mind.settled == 0


def test_an_unsupported_claim_is_an_event_that_replays():
    episode = poc.make("sales", scenario=chat(fact_sheet=SHEET))
    episode.step("We have a lifetime guarantee.")
    events = [event for turn in poc.replay(episode.record()).record().turns for event in turn.events]
    assert [e.data for e in events if e.kind == "unsupported_claim"] == [
        {"claim": "We have a lifetime guarantee."}
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"\ufeff# Trust\r\n\r\n- {REFUND}\r\n---\r\n**Process:**\r\n1. {SHEET['process'][0]}\r\n"),
        ("a.TOML", f"[facts]\nTrust = [{REFUND!r}]\nprocess = {SHEET['process'][0]!r}"),
        ("a.json", json.dumps({"format_version": 1, **SHEET})),
    ],
)
def test_a_fact_file_reads_the_same_in_any_form(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_fact_sheet(tmp_path / name) == SHEET


def test_markdown_keeps_its_meaning(tmp_path):
    lines = ["<!-- floor: 400 -->", "#1 in town.", "- It is free", "  of charge.", "Not covered:", "- Theft"]
    (tmp_path / "a.md").write_text("\n".join([*lines, "# Plans", "| Plan | Seats |", "|-|-|", "| Pro | 5 |"]))
    assert read_fact_sheet(tmp_path / "a.md") == {
        "general": ["#1 in town.", "It is free of charge."],
        "not_covered": ["Not covered: Theft"],
        "plans": ["Plans: Pro: 5"],
    }


def test_who_pays_is_part_of_a_claim():
    sheet = ["You can return it, and we pay the return shipping."]
    assert after("You can return it, but you pay the return shipping.", fact_sheet=sheet) == (0, 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\n# Trust\n", "holds no facts"),
        ("a.toml", "trust = ['Fine.', 30]", "fact 2 under 'trust' is 30"),
        ("a.toml", "trust = ['Fine.'\nx", "line 2"),
        ("a.txt", "A fact.\n" * 201, "the limit is 200"),
        ("a.docx", "", "save the facts as"),
    ],
)
def test_a_bad_fact_file_gets_the_place_and_the_cause(poc_cli, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    (tmp_path / "chats.csv").write_text(CHATS)
    ran = poc_cli("import", tmp_path / "chats.csv", "--facts", tmp_path / name, "--out", tmp_path / "pack")
    assert ran.code == 2
    assert name in "".join(ran.err.split())
    assert cause in " ".join(ran.err.split())
    assert not (tmp_path / "pack").exists()


def test_an_import_gives_every_scenario_the_sheet(poc_cli, tmp_path):
    (tmp_path / "facts.txt").write_text(REFUND)
    (tmp_path / "chats.csv").write_text(CHATS)
    poc_cli("import", tmp_path / "chats.csv", "--facts", tmp_path / "facts.txt", "--out", tmp_path / "pack")
    assert REFUND in poc.make(tmp_path / "pack").prompt("agent").business_rules
