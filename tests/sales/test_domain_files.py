import json

import pytest

import poc
from poc import BadInput

CHATS = (
    "conversation,role,text\n1,agent,A year is €480.\n1,customer,When would I ever go?\n1,agent,Any time.\n"
)


@pytest.fixture
def gym(poc_cli, tmp_path):
    assert poc_cli("new", "domain", tmp_path / "gym").code == 0
    return tmp_path / "gym"


def test_a_new_domain_checks_and_plays_with_no_install(poc_cli, gym, tmp_path):
    assert poc_cli("check", gym).code == 0
    found = poc_cli(
        "run", gym, "random", "heuristic", "--repeats", 10, "--out", tmp_path / "out", "--json"
    ).json
    assert found["scores"]["heuristic"]["mean"] > found["scores"]["random"]["mean"] + 0.25


def test_the_customer_has_the_files_concerns_facts_and_currency(gym):
    episode = poc.make(gym, scenario="gym-002")
    assert "$" not in episode.prompt("agent").business_rules
    episode.step("The gym is open from five in the morning until midnight.")
    mind = episode.state.mind
    assert (mind.settled, len(mind.concerns)) == (1, 2)
    assert set(mind.concerns) < {"contract", "cost", "crowds", "beginner", "parking"}


def test_a_record_replays_without_the_file(gym):
    episode = poc.make(
        "sales", domain=str(gym / "domain.toml"), scenario=poc.load_scenarios()[0] | {"fact_sheet": []}
    )
    while not episode.done:
        episode.step(episode.suggest("agent", "heuristic"))
    stored = json.loads(episode.record().model_dump_json())
    (gym / "domain.toml").unlink()
    assert poc.replay(stored).state.dialog == episode.state.dialog


def test_an_import_copies_the_domain_into_the_pack(poc_cli, gym, tmp_path):
    (tmp_path / "chats.csv").write_text(CHATS)
    poc_cli("import", tmp_path / "chats.csv", "--domain", gym / "domain.toml", "--out", tmp_path / "pack")
    (gym / "domain.toml").unlink()
    assert "swimming pool" in poc.make(tmp_path / "pack").prompt("agent").business_rules


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("concerns_each", "concern_each", "Unknown key 'concern_each'.*concerns_each"),
        ('role = "timing"', 'role = "time"', "concerns.no_time.role: .*'timing'"),
        ('description = "The membership seems expensive."', "", "concerns.cost.description: Field required"),
        ("at {price}.", "at {price.real}.", "phrases.accept.0: .*{price.real} is not known"),
        ("accept = [", "acept = [", "phrases: Unknown phrase 'acept'.*accept"),
        ("accept = [", "counter = [", "phrases.counter: each needs {counter}"),
        ('keywords = ["busy", "opening hours"]', "also = { costs = 1 }", "concerns.no_time.also: .*'costs'"),
        ("[concerns.cost]", "[concerns.Cost]", "concerns.Cost: name a concern in lower"),
        ("format_version = 1", "format_version = 2", "format_version"),
        ("[win]", "[win", r"not valid TOML.*line \d+"),
    ],
)
def test_a_bad_domain_file_gets_the_place_and_the_cause(gym, old, new, message):
    path = gym / "domain.toml"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(BadInput, match=f"domain.toml.*{message}"):
        poc.make(gym)


def test_a_domain_in_another_language_speaks_it_from_its_own_phrases(tmp_path, caplog):
    (tmp_path / "d.toml").write_text(
        'name = "de"\nlanguage = "de"\n[concerns.a]\ndescription = "Zu teuer."\nsays = "Warum {price}?"\n',
        "utf-8",
    )
    row = {"opp_id": "a", "tenant": "Laden", "currency": "EUR", "anchors": {"current_quoted_price_usd": 1200}}
    episode = poc.make("sales", domain=tmp_path / "d.toml", scenario=row)
    episode.step("Guten Tag.")
    assert episode.state.dialog[-1].text.split() == ["Warum", "1.200", "€?"]
    assert "no German phrases for accept" in caplog.text


def test_a_figure_on_file_is_stated_whole_and_a_zero_or_negative_one_is_not():
    anchors = {"points": 1_250_000, "postcode": "01234", "last_year_price_usd": 0, "credit_usd": -5}
    domain = {"name": "club", "facts": ["It is a club."], "anchor_facts": dict.fromkeys(anchors, "It is {}.")}
    row = {"opp_id": "a", "tenant": "Club", "currency": "EUR", "anchors": anchors}
    facts = poc.make("sales", domain=domain, scenario=row).view("agent").facts
    assert [fact.text for fact in facts] == ["It is a club.", "It is 1250000.", "It is 01234."]
