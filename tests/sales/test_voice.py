"""A model words the rule customer's replies, and decides nothing."""

import pytest

import poc
from poc import BadInput

ROWS = poc.load_scenarios()
GERMAN = {
    "opp_id": "de-1",
    "tenant": "Versicherung",
    "anchors": {"current_quoted_price_usd": 1200, "last_year_price_usd": 1100},
    "seed_messages": [
        {"direction": "outbound", "text": "Guten Tag, Ihre Versicherung kostet dieses Jahr 1.200 €."},
        {"direction": "inbound", "text": "Das ist mir leider zu teuer, ich möchte nicht so viel bezahlen."},
    ],
}


def played(lines, row, **options):
    episode = poc.make("sales", scenario=row, **options)
    for line in lines:
        episode.step(line)
    return episode


def script(row):
    episode, lines = poc.make("sales", scenario=row), []
    while not episode.done:
        lines.append(episode.suggest("agent", "heuristic").text)
        episode.step(lines[-1])
    return lines, episode


@pytest.mark.parametrize("said", ["Hmm, I wonder.", "Deal, I'll take it!", "Can you do $1?", ""])
def test_whatever_the_model_writes_the_rules_decide(model_server, said):
    model_server.respond_with(lambda request: said or " ")
    for row in ROWS[:4]:
        lines, plain = script(row)
        voiced = played(lines, row, voice=model_server.model)
        assert (voiced.state.end_reason, voiced.state.deal) == (plain.state.end_reason, plain.state.deal)
        replies = [line.text for line in voiced.state.dialog[-2 * len(lines) :][1::2]]
        assert all(text.startswith(said) for text in replies[:-1]) == (said in ("Hmm, I wonder.", ""))
        assert not replies[-1].startswith("Hmm")


def test_the_agent_hears_a_bid_that_the_model_left_out_and_the_model_never_hears_the_limit(model_server):
    model_server.respond_with(lambda request: "Hmm, I wonder.")
    row = next(row for row in ROWS if script(row)[1].state.mind.counter)
    episode = poc.make("sales", scenario=row, voice=model_server.model)
    for line in script(row)[0]:
        if not episode.state.mind.counter:
            episode.step(line)
    assert episode.state.dialog[-1].text == f"Hmm, I wonder. ${episode.state.mind.counter:,.0f}?"
    assert not any("at most" in request.prompt for request in model_server.requests)


def test_a_customer_has_one_model():
    with pytest.raises(BadInput, match="not both"):
        poc.make("sales", voice="a/b", customer="a/b")


@pytest.mark.parametrize("option", ["voice", "customer"])
def test_a_german_scenario_gets_german_prompts_in_its_currency(model_server, option):
    episode = poc.make("sales", scenario=GERMAN | {"language": "Deutsch"}, **{option: model_server.model})
    rules = episode.prompt("agent").business_rules
    episode.step("Ich kann Ihnen 1.150 € anbieten.")
    assert episode.state.mind.price == 1150
    for prompt in (rules, model_server.requests[0].prompt):
        assert "Write in German." in prompt
        assert "$" not in prompt
    assert "1.100 €" in " ".join(rules.split())


async def test_a_run_says_before_playing_what_cannot_serve_the_language(caplog):
    notes = (await poc.compare([GERMAN], ["heuristic"])).to_dict()["notes"]
    for advice in ("--reader provider/model", "--voice provider/model"):
        assert advice in caplog.text
        assert any("German" in note and advice in note for note in notes)


def test_the_model_customer_gets_the_facts_and_its_reasons(model_server):
    row = ROWS[0]
    played(["Hello."], row, customer=model_server.model)
    prompt = model_server.requests[0].prompt
    assert row["fact_sheet"]["trust"][0] in prompt
    assert f"Why you are here: {row['attributes']['objection_pattern']}" in prompt


def test_an_import_recognises_the_language(poc_cli, tmp_path):
    rows = [f'1,{m["direction"]},"{m["text"]}"' for m in GERMAN["seed_messages"] * 2]
    (tmp_path / "de.csv").write_text("\n".join(["conversation,role,text", *rows]), "utf-8")
    poc_cli("import", tmp_path / "de.csv", "--out", tmp_path / "pack")
    assert poc.make(tmp_path / "pack").view("agent").language == "de"
